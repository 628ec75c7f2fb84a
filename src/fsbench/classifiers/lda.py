"""Linear discriminant analysis that does not overlook a perfect predictor."""

from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils.validation import validate_data

SPREAD = 0.005  # given to a perfect column within each class, as a share of its standard deviation
FIRST_ROWS = 32  # these rule out nearly every column, at next to no cost


class LDA(LinearDiscriminantAnalysis):
    """scikit-learn's ``LinearDiscriminantAnalysis``, which also uses a column that gives the class away.

    scikit-learn drops every direction in which the classes have no spread, and so the best one there can be.
    Such a column, or the adjacent indicators of such a category, get a tiny spread here. On all other data
    the two are equal.

    Parameters
    ----------
    solver, shrinkage, priors, n_components, store_covariance, tol, covariance_estimator
        As in scikit-learn, like the fitted attributes.

    Examples
    --------
    >>> LDA().fit([[0], [0], [1], [1]], ["no", "no", "yes", "yes"]).predict([[1]]).tolist()
    ['yes']
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model to the rows X and their classes y."""
        values, labels = np.asarray(X), np.asarray(y)
        if values.dtype.kind not in "biuf" or values.ndim != 2 or labels.shape != (len(X),) or len(X) < 3:
            return super().fit(X, y)
        _, first_rows, codes = np.unique(labels, return_index=True, return_inverse=True)
        columns = np.union1d(_perfect_columns(values, codes, first_rows), _perfect_indicators(values, codes))
        if not len(columns):
            return super().fit(X, y)
        noise = np.random.default_rng(0).normal(scale=SPREAD, size=(len(values), len(columns)))
        noise -= _class_means(noise, codes)[codes]
        values, deviations = values.astype(float), values[:, columns].std(axis=0)
        values[:, columns] += noise * np.where(deviations > 0, deviations, 1)
        with np.errstate(invalid="ignore"):  # constant columns explain 0 of 0
            super().fit(values, y)
        validate_data(self, X, skip_check_array=True)  # records the names of the columns
        return self


def _perfect_columns(X: np.ndarray, codes: np.ndarray, first_rows: np.ndarray) -> np.ndarray:
    """The columns that are constant within each class, and tell apart classes of more than one row."""
    typical = X[first_rows]
    columns = np.flatnonzero((X[:FIRST_ROWS] == typical[codes[:FIRST_ROWS]]).all(axis=0))
    if len(columns):
        columns = columns[(X[:, columns] == typical[:, columns][codes]).all(axis=0)]
    if len(columns) in (0, X.shape[1]):  # if nothing varies within a class, scikit-learn fails outright
        return columns
    repeated = typical[np.bincount(codes) > 1][:, columns]
    return columns[(repeated != repeated[0]).any(axis=0)]


def _perfect_indicators(X: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Adjacent columns of which each row sets exactly one, and each of which occurs in a single class."""
    is_pure = ((X[:FIRST_ROWS] == 0) | (X[:FIRST_ROWS] == 1)).all(axis=0)
    found: list[int] = []
    if np.count_nonzero(is_pure) > 2:
        is_pure[is_pure] = np.count_nonzero(_class_means(X[:, is_pure], codes), axis=0) == 1
        # Such a category holds one of the first row's ones, and lies between the two next to it.
        ones = [-1, *np.flatnonzero(X[0] == 1), X.shape[1]]
        for (before, one), after in zip(pairwise(ones), ones[2:], strict=False):
            if is_pure[one]:
                start = before + 1 + np.flatnonzero(np.r_[True, ~is_pure[before + 1 : one]])[-1]
                stop = one + np.argmin(np.r_[is_pure[one:after], False])
                found += _covering_columns(X[:, start:stop], start)
    return np.array(found, dtype=np.intp)


def _covering_columns(X: np.ndarray, offset: int) -> list[int]:
    """The first run of columns that sums to 1 in every row, unless most of them mark a single row."""
    totals = np.r_[0, X.sum(axis=0).cumsum()]
    for start, stop in enumerate(np.searchsorted(totals, totals + len(X))):
        if stop < len(totals) and stop - start <= len(X) / 2 and (X[:, start:stop].sum(axis=1) == 1).all():
            return list(range(offset + start, offset + stop))
    return []


def _class_means(X: np.ndarray, codes: np.ndarray) -> np.ndarray:
    members = codes == np.arange(codes.max() + 1)[:, None]
    return members / members.sum(axis=1, keepdims=True) @ X
