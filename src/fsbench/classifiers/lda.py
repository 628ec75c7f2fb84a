"""Linear discriminant analysis that overlooks no perfect predictor, and does not copy a tall table."""

from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils import check_array, gen_batches
from sklearn.utils.validation import validate_data

SPREAD = 0.005  # given to a perfect column within each class, as a share of its standard deviation
FIRST_ROWS = 32  # these rule out nearly every column, at next to no cost
TALL, BLOCK_ROWS = 100_000, 4096


class LDA(LinearDiscriminantAnalysis):
    """scikit-learn's ``LinearDiscriminantAnalysis``, which also uses a column that gives the class away.

    scikit-learn drops every direction in which the classes have no spread, and so the best one there can be.
    Such a column, or the adjacent indicators of such a category, get a tiny spread here. On all other data
    the two are equal.

    scikit-learn also copies the table five times. Past 100,000 rows it is given a few rows with the same
    class means and pooled covariance instead, which makes the same model up to rounding.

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
        classes, first_rows, codes = np.unique(labels, return_index=True, return_inverse=True)
        columns = np.union1d(_perfect_columns(values, codes, first_rows), _perfect_indicators(values, codes))
        is_tall = len(values) > max(TALL, values.shape[1])
        if len(columns):
            values = _with_spread(values, codes, columns)
        elif not is_tall:
            return super().fit(X, y)
        with np.errstate(invalid="ignore"):  # constant columns explain 0 of 0
            if is_tall and self.solver == "svd" and not self.store_covariance:
                self._fit_stand_ins(check_array(values, input_name="X"), classes, codes)
            else:
                super().fit(values, y)
        validate_data(self, X, skip_check_array=True)  # records the names of the columns
        return self

    def _fit_stand_ins(self, X: np.ndarray, classes: np.ndarray, codes: np.ndarray) -> None:
        means = _class_means(X, codes)
        root = _covariance_root(X, codes, means)
        # One row at each class's mean, and a pair on either side of the first mean for each direction.
        labels = np.r_[classes, classes[:1].repeat(2 * len(root))]
        offsets = root * np.sqrt(len(labels) / 2)
        given: Any = self.priors  # type: ignore[has-type]
        self.priors = np.bincount(codes) / len(codes) if given is None else given
        try:
            super().fit(np.vstack([means, means[0] + offsets, means[0] - offsets]), labels)
        finally:
            self.priors = given


def _covariance_root(X: np.ndarray, codes: np.ndarray, means: np.ndarray) -> np.ndarray:
    """A square matrix R for which R.T @ R is the pooled covariance within the classes."""
    deviations = (X[rows] - means[codes[rows]] for rows in gen_batches(len(X), BLOCK_ROWS))
    covariance = np.asarray(sum(block.T @ block for block in deviations)) / len(X)
    spreads = np.sqrt(covariance.diagonal())
    units = np.where(spreads > 0, spreads, 1)
    variances, directions = np.linalg.eigh(covariance / np.outer(units, units))
    return (directions * np.sqrt(variances.clip(0))).T * spreads


def _with_spread(X: np.ndarray, codes: np.ndarray, columns: np.ndarray) -> np.ndarray:
    noise = np.random.default_rng(0).normal(scale=SPREAD, size=(len(X), len(columns)))
    noise -= _class_means(noise, codes)[codes]
    X, deviations = X.astype(float), X[:, columns].std(axis=0)
    X[:, columns] += noise * np.where(deviations > 0, deviations, 1)
    return X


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
    members = csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    return members @ X / np.bincount(codes)[:, None]
