"""Standard scores and ranks of columns."""

import numpy as np

from .extremes import column_extremes
from .native import kernel


def standardise(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the columns at mean 0 and variance 1, with each one's kurtosis and largest absolute value."""
    low, high = (extreme.astype(float) / 2 for extreme in column_extremes(X, None)[:2])
    scores = np.multiply(X, 0.5, dtype=float, order="C")  # halved, so that the widest range stays finite
    return scores, *_standardise(scores, low, np.where(high > low, high - low, 1))


@kernel
def _standardise(X: np.ndarray, low: np.ndarray, span: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n_rows, n_columns = X.shape
    mean, second, fourth = np.zeros(n_columns), np.zeros(n_columns), np.zeros(n_columns)
    for i in range(n_rows):
        for j in range(n_columns):
            X[i, j] = (X[i, j] - low[j]) / span[j]  # within 0..1, where no power overflows
            mean[j] += X[i, j]
    mean /= n_rows
    for i in range(n_rows):
        for j in range(n_columns):
            square = (X[i, j] - mean[j]) ** 2
            second[j] += square
            fourth[j] += square * square
    scale = np.where(second > 0, np.sqrt(n_rows / second), 0.0)
    for i in range(n_rows):
        for j in range(n_columns):
            X[i, j] = (X[i, j] - mean[j]) * scale[j]
    return fourth / n_rows * scale**4, np.maximum(mean, 1 - mean) * scale


@kernel
def spread_by_rank(columns: np.ndarray, orders: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Give the values at places first..last of a sorted column, all equal, ``scores[first + last]``."""
    out = np.empty(columns.shape)
    for j in range(len(columns)):
        values, order, first = columns[j], orders[j], 0
        for last in range(len(order)):
            if last + 1 == len(order) or values[order[last + 1]] != values[order[last]]:
                for place in range(first, last + 1):
                    out[j, order[place]] = scores[first + last]
                first = last + 1
    return out
