"""ReliefF as it is defined."""

import numpy as np


def relieff(X, y, n_neighbors=5, categorical=()):
    X = np.asarray(X, dtype=float)
    n, m = X.shape
    span = np.ptp(X, axis=0)
    weights = np.zeros(m)
    for i in range(n):
        diffs = np.abs(X - X[i]) / np.where(span > 0, span, 1)
        for j in categorical:
            diffs[:, j] = X[:, j] != X[i, j]
        by_distance = np.argsort(diffs.sum(axis=1).round(11), kind="stable")
        others = by_distance[by_distance != i]
        for label in np.unique(y[others]):
            diff = diffs[others[y[others] == label][:n_neighbors]].mean(axis=0)
            weights += -diff if label == y[i] else np.mean(y == label) / np.mean(y != y[i]) * diff
    return weights / n
