"""Vectorised support vector machines that predict what scikit-learn's ``SVC`` and ``SVR`` predict."""

import numpy as np

from .native import kernel
from .rbf import Rbf, fill_row
from .smo import pad, solve


@kernel
def decision_values(
    rbf: Rbf,
    train: np.ndarray,
    edges: np.ndarray,
    test: np.ndarray,
    C: np.ndarray,
    tol: float,
    cache: np.ndarray,
) -> np.ndarray:
    """Fit a classifier to each pair of classes a < b, and return its values on the test rows.

    Class c holds ``train[edges[c]:edges[c + 1]]`` and has the penalty ``C[c]``. A positive value at [a, b] is
    a vote for a. ``cache`` is float32 room for the padded kernel matrix of the two largest classes.
    """
    n_classes = len(edges) - 1
    padded_test = pad(test)
    values = np.zeros((n_classes, n_classes, len(padded_test)))
    coefficients = np.zeros((len(train), n_classes))
    for a in range(n_classes):
        for b in range(a + 1, n_classes):
            first, second = slice(edges[a], edges[a + 1]), slice(edges[b], edges[b + 1])
            size = len(train[first])
            rows = np.concatenate((train[first], train[second]))
            bounds = np.full(len(rows), -C[b])
            bounds[:size] = C[a]
            weights, bias = solve(rbf, rows, np.sign(bounds), bounds, tol, cache)
            coefficients[first, b], coefficients[second, a] = weights[:size], weights[size:]
            values[a, b] = bias
    test_column = rbf.column[padded_test]
    scratch, similarities = np.empty(len(padded_test)), np.empty(len(padded_test))
    for own in range(n_classes):
        for i in range(edges[own], edges[own + 1]):
            filled = False
            for other in range(n_classes):
                weight = coefficients[i, other]
                if weight != 0:
                    if not filled:
                        fill_row(rbf, train[i], padded_test, test_column, scratch, similarities)
                        filled = True
                    a, b = min(own, other), max(own, other)
                    for t in range(len(similarities)):
                        values[a, b, t] += weight * similarities[t]
    return values[:, :, : len(test)]


@kernel
def vote(values: np.ndarray, credit: np.ndarray) -> tuple[float, float]:
    """Return the total ``credit[row, class with most votes]``, and the decision value closest to zero."""
    n_classes, _, n_test = values.shape
    votes = np.zeros((n_test, n_classes), np.intp)
    closest = np.inf
    for a in range(n_classes):
        for b in range(a + 1, n_classes):
            for t in range(n_test):
                votes[t, a if values[a, b, t] > 0 else b] += 1
                closest = min(closest, abs(values[a, b, t]))
    score = 0.0
    for t in range(n_test):
        score += credit[t, votes[t].argmax()]
    return score, closest


@kernel
def predictions(
    rbf: Rbf, train: np.ndarray, y: np.ndarray, test: np.ndarray, epsilon: float, C: float, tol: float
) -> np.ndarray:
    """Fit a regression to the training rows, whose targets are y, and predict the test rows.

    Each row enters the dual problem twice: for the lower and for the upper edge of the tube around it.
    """
    rows, targets = np.concatenate((train, train)), np.concatenate((y - epsilon, y + epsilon))
    cache = np.empty(len(rows) * len(pad(rows)), np.float32)
    weights, bias = solve(rbf, rows, targets, np.repeat(np.array([C, -C]), len(train)), tol, cache)
    padded_test = pad(test)
    values, test_column = np.full(len(padded_test), bias), rbf.column[padded_test]
    scratch, similarities = np.empty(len(values)), np.empty(len(values))
    for i, row in enumerate(train):
        weight = weights[i] + weights[len(train) + i]
        if weight != 0:
            fill_row(rbf, row, padded_test, test_column, scratch, similarities)
            for t in range(len(values)):
                values[t] += weight * similarities[t]
    return values[: len(test)]
