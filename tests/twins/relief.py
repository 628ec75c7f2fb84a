"""The Relief family as it is defined."""

import numpy as np


def neighbourhoods(X, categorical=(), groups=None):
    """Yield each row, its differences to all rows, and the rows of other groups from nearest to farthest."""
    X = np.asarray(X, dtype=float)
    groups = np.arange(len(X)) if groups is None else groups
    missing = np.isnan(X)
    X = np.where(missing, np.nanmedian(X, axis=0), X)
    span = np.ptp(X, axis=0)
    for i in range(len(X)):
        diffs = np.abs(X - X[i]) / np.where(span > 0, span, 1) + (missing != missing[i])
        for j in categorical:
            diffs[:, j] = X[:, j] != X[i, j]
        by_distance = np.argsort(diffs.sum(axis=1).round(11), kind="stable")
        yield i, diffs, by_distance[groups[by_distance] != groups[i]]


def relieff(X, y, n_neighbors=5, **options):
    weights = 0
    for i, diffs, others in neighbourhoods(X, **options):
        for label in np.unique(y[others]):
            diff = diffs[others[y[others] == label][:n_neighbors]].mean(axis=0)
            weights += -diff if label == y[i] else np.mean(y == label) / np.mean(y != y[i]) * diff
    return weights / len(y)


def rrelieff(X, y, n_neighbors=5, **options):
    in_target = in_column = in_both = 0
    for i, diffs, others in neighbourhoods(X, **options):
        nearest = others[:n_neighbors]
        target_diffs = np.abs(y[nearest] - y[i]) / np.ptp(y)
        in_target += target_diffs.mean()
        in_column += diffs[nearest].mean(axis=0)
        in_both += (target_diffs[:, None] * diffs[nearest]).mean(axis=0)
    return in_both / in_target - (in_column - in_both) / (len(y) - in_target)


def multisurf(X, y, **options):
    weights = np.zeros(X.shape[1])
    for i, diffs, others in neighbourhoods(X, **options):
        distances = diffs[others].sum(axis=1)
        near = others[distances < distances.mean() - distances.std() / 2 - 1e-10]
        hit = np.abs(y[near] - y[i]) < y.std(ddof=1) if y.dtype == float else y[near] == y[i]
        for sign, rows in (-1, near[hit]), (1, near[~hit]):
            if len(rows):
                weights += sign * diffs[rows].mean(axis=0)
    return weights / len(y)
