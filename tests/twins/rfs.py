"""The RFS problem solved without reweighting, by the alternating direction method of multipliers."""

import numpy as np


def targets(y):
    return y[:, None] if y.dtype == float else (y[:, None] == np.unique(y)).astype(float)


def objective(X, y, W, gamma):
    residuals = np.c_[X, np.ones(len(X))] @ W - targets(y)
    return np.linalg.norm(residuals, axis=1).sum() + gamma * np.linalg.norm(W, axis=1).sum()


def minimum(X, y, gamma, gap=3e-4):
    """Return a lower bound on the objective that is within ``gap`` of a value that some W reaches."""
    design = np.c_[X, np.ones(len(X))].astype(float)
    Y = targets(y)
    # The objective is the sum of the row norms of A W - B.
    A = np.r_[design, gamma * np.eye(design.shape[1])]
    B = np.r_[Y, np.zeros((design.shape[1], Y.shape[1]))]
    inverse = np.linalg.pinv(A)
    Z, U = np.zeros_like(B), np.zeros_like(B)
    lower, upper, rho = 0.0, np.inf, 10.0
    for iteration in range(1, 100_000):
        terms = A @ (inverse @ (B + Z - U / rho)) - B
        shifted = rho * terms + U
        U = shifted / np.maximum(np.linalg.norm(shifted, axis=1, keepdims=True), 1)
        Z = (shifted - U) / rho
        if iteration % 25 == 0:
            dual = U - A @ (inverse @ U)  # scaled into the unit balls, it is feasible
            lower = max(lower, -np.sum(dual * B) / np.linalg.norm(dual, axis=1).max())
            upper = min(upper, np.linalg.norm(terms, axis=1).sum())
            if upper <= lower * (1 + gap):
                return lower
        if iteration.bit_count() == 1 and iteration > 100:  # no one step size suits every problem
            rho = [10.0, 100.0, 1.0][iteration.bit_length() % 3]
    raise RuntimeError(f"The minimum lies between {lower} and {upper}")
