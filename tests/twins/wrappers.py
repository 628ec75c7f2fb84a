"""The wrappers' searches, over scikit-learn's own cross-validation."""

import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC


def score(X, y, subset, estimator=None, **options):
    return cross_val_score(
        SVC() if estimator is None else estimator, X[:, sorted(subset)], y, **options
    ).mean()


def best_change(X, y, subset, columns, **options):
    columns = sorted(columns)
    scores = [score(X, y, subset ^ {column}, **options) for column in columns]
    return columns[np.argmax(np.round(scores, 10))]


def forward(X, y, k, **options):
    order = []
    while len(order) < k:
        order.append(best_change(X, y, set(order), set(range(X.shape[1])) - set(order), **options))
    return order


def backward(X, y, k, **options):
    kept = set(range(X.shape[1]))
    while len(kept) > k:
        kept.remove(best_change(X, y, kept, kept, **options))
    return sorted(sorted(kept), key=lambda column: round(score(X, y, kept - {column}, **options), 10))
