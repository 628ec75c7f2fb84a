"""The wrappers' fast route: the fold scores of an RBF SVM, without scikit-learn's overhead."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.svm import SVC, SVR

from .._kernels.rbf import Rbf, squared_distances
from .._kernels.smo import LANES
from .._kernels.svm import decision_values, predictions, vote
from ..table import Table

MEMORY_LIMIT = 1e9  # bytes of n × n matrices; past it libsvm, whose cache is bounded, does the work
TOO_CLOSE = 1e-11  # the sign of a smaller decision value is a matter of rounding
DOMINANT = 0.99  # subtracting a column with a larger share of the variance would cancel too many digits
HUGE = 1e200  # near overflow, which the solver does not watch for


class Split(NamedTuple):
    """One fold of a cross-validation.

    Attributes
    ----------
    train, test : ndarray of int
        Row numbers.
    """

    train: np.ndarray
    test: np.ndarray


def has_fast_route(estimator: Any, scoring: Any, table: Table, n_threads: int) -> bool:
    """Tell whether `SvmFolds` gives this estimator's scores, and within the memory limit.

    Parameters
    ----------
    estimator : classifier or regressor
    scoring : str, callable or None
    table : Table
    n_threads : int

    Returns
    -------
    bool
    """
    kind, scorings = (SVR, ["r2"]) if table.regression else (SVC, ["accuracy", "balanced_accuracy"])
    if type(estimator) is not kind or scoring not in scorings:
        return False
    estimator._validate_params()
    plain = {"kernel": "rbf", "max_iter": -1, "break_ties": False, "shrinking": True}
    options = estimator.get_params()
    return (
        all(options.get(name, value) == value for name, value in plain.items())
        and options.get("class_weight") in (None, "balanced")
        and np.isfinite(estimator.C)
        and (24 if table.regression else 12) * len(table.y) ** 2 * n_threads <= MEMORY_LIMIT
    )


class _ClassificationFold:
    """What does not depend on the subset: rows by class, and what each test row's prediction is worth."""

    def __init__(self, y: np.ndarray, split: Split, scoring: str) -> None:
        self.train, self.test = split.train[np.argsort(y[split.train], kind="stable")], split.test
        classes, counts = np.unique(y[self.train], return_counts=True)
        self.edges = np.r_[0, np.cumsum(counts)]
        self.balancing = len(self.train) / (len(counts) * counts)
        self.cache_size = (np.sort(counts)[-2:].sum() + LANES) ** 2
        y = y[self.test]
        worth = 1 / np.bincount(y)[y] if scoring == "balanced_accuracy" else np.ones(len(y))
        self.credit = (y[:, None] == classes) * (worth / worth.sum())[:, None]

    def score(self, rbf: Rbf, svm: SVC) -> float | None:
        cache = np.empty(self.cache_size, np.float32)
        C = svm.C * (self.balancing if svm.class_weight else np.ones(len(self.balancing)))
        values = decision_values(rbf, self.train, self.edges, self.test, C, float(svm.tol), cache)
        score, closest = vote(values, self.credit)
        return score if closest > TOO_CLOSE else None


class _RegressionFold:
    def __init__(self, y: np.ndarray, split: Split, scoring: str) -> None:
        self.split, self.y_train, self.y_test = split, y[split.train], y[split.test]
        self.total = len(self.y_test) * self.y_test.var()

    def score(self, rbf: Rbf, svm: SVR) -> float | None:
        if not np.ptp(self.y_test):  # R² has rules of its own for that
            return None
        options = float(svm.epsilon), float(svm.C), float(svm.tol)
        errors = predictions(rbf, self.split.train, self.y_train, self.split.test, *options) - self.y_test
        return 1 - errors @ errors / self.total


class SvmFolds:
    """The fold scores of an RBF SVM on any subset of a table's columns.

    Parameters
    ----------
    table : Table
    splits : sequence of Split
    svm : SVC or SVR
    scoring : {"accuracy", "balanced_accuracy", "r2"}
    """

    def __init__(self, table: Table, splits: Sequence[Split], svm: SVC | SVR, scoring: str) -> None:
        self.columns = np.array(table.X.T, dtype=np.float64, order="C")
        if table.missing is not None:
            for column, missing in zip(table.incomplete, table.missing.T, strict=True):
                values = self.columns[column]
                values[:] = np.where(missing, np.nan, values - values[missing.argmax()])
        self.categorical = table.categorical
        fold = _RegressionFold if table.regression else _ClassificationFold
        self.folds = [fold(table.y, split, scoring) for split in splits]
        self.svm = svm
        X, self.owners = table.one_hot()
        self.means = np.array([X[train].mean(axis=0, dtype=np.float64) for train, _ in splits])
        self.variances = np.array([X[train].var(axis=0, dtype=np.float64) for train, _ in splits])
        self.spread = np.bincount(self.owners, X.var(axis=0, dtype=np.float64))

    def around(self, subset: frozenset[int]) -> Callable[[int | None, int], float | None]:
        """Prepare to score a subset and those that differ from it by one column.

        Parameters
        ----------
        subset : frozenset of int

        Returns
        -------
        callable
            Takes the column to add or drop, or None, and the fold's number. Returns the score, or None where
            only scikit-learn itself can tell what it would be.
        """
        members = np.array(sorted(subset), dtype=np.intp)
        distances = squared_distances(self.columns, self.categorical, members)
        inside, spread = np.isin(self.owners, members), self.spread[members].sum()

        @lru_cache(maxsize=64)
        def gammas(change: int | None) -> np.ndarray:
            return self._gammas(inside ^ (self.owners == change) if change is not None else inside)

        def fold_score(change: int | None, index: int) -> float | None:
            if subset == ({change} - {None}):  # no column is left
                return None
            column, sign = (0, 0.0) if change is None else (change, -1.0 if change in subset else 1.0)
            gamma, own = gammas(change)[index], self.spread[column]
            if (sign < 0 and own > DOMINANT * spread) or not gamma + spread + own < HUGE:
                return None
            rbf = Rbf(distances, self.columns[column], self.categorical[column], sign, gamma)
            return self.folds[index].score(rbf, self.svm)

        return fold_score

    def _gammas(self, inside: np.ndarray) -> np.ndarray:
        """Return the kernel's gamma in each fold, as scikit-learn sets it from these columns."""
        width = np.count_nonzero(inside)
        if self.svm.gamma != "scale":
            return np.full(len(self.folds), 1 / width if self.svm.gamma == "auto" else float(self.svm.gamma))
        means = self.means[:, inside]
        means -= means.sum(axis=1, keepdims=True) / width
        total = (self.variances[:, inside] + means**2).sum(axis=1)
        return 1 / np.where(total > 0, total, 1)
