"""The wrappers' fast route: the fold scores of an RBF ``SVC``, without scikit-learn's overhead."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.svm import SVC

from .._kernels.rbf import Rbf, squared_distances
from .._kernels.smo import LANES
from .._kernels.svm import decision_values, vote
from ..table import Table

MEMORY_LIMIT = 1e9  # bytes of n × n matrices; past it SVC, whose cache is bounded, does the work
TOO_CLOSE = 1e-11  # the sign of a smaller decision value is a matter of rounding
DOMINANT = 0.99  # subtracting a column with a larger share of the variance would cancel too many digits
HUGE = 1e200  # near overflow, which the solver does not watch for


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def has_fast_route(estimator: Any, n_rows: int, n_threads: int) -> bool:
    if type(estimator) is not SVC:
        return False
    estimator._validate_params()
    plain = {"kernel": "rbf", "class_weight": None, "max_iter": -1, "break_ties": False, "shrinking": True}
    return (
        plain.items() <= estimator.get_params().items()
        and np.isfinite(estimator.C)
        and 12 * n_rows**2 * n_threads <= MEMORY_LIMIT
    )


class _Fold:
    """What does not depend on the subset: rows by class, each test row's worth, and the columns' moments."""

    def __init__(self, table: Table, split: Split, balanced: bool) -> None:
        y = table.y
        self.train, self.test = split.train[np.argsort(y[split.train], kind="stable")], split.test
        classes, counts = np.unique(y[self.train], return_counts=True)
        self.edges = np.r_[0, np.cumsum(counts)]
        self.cache_size = (np.sort(counts)[-2:].sum() + LANES) ** 2
        worth = 1 / np.bincount(y[self.test])[y[self.test]] if balanced else np.ones(len(self.test))
        self.credit = (y[self.test, None] == classes) * (worth / worth.sum())[:, None]


class SvmFolds:
    def __init__(self, table: Table, splits: Sequence[Split], svc: SVC, balanced: bool) -> None:
        self.columns = np.array(table.X.T, dtype=np.float64, order="C")
        self.categorical = table.categorical
        self.folds = [_Fold(table, split, balanced) for split in splits]
        self.C, self.tol, self.gamma = float(svc.C), float(svc.tol), svc.gamma
        X, self.owners = table.one_hot()
        self.means = np.array([X[train].mean(axis=0, dtype=np.float64) for train, _ in splits])
        self.variances = np.array([X[train].var(axis=0, dtype=np.float64) for train, _ in splits])
        self.spread = np.bincount(self.owners, X.var(axis=0, dtype=np.float64))

    def around(self, subset: frozenset[int]) -> Callable[[int | None, int], float | None]:
        """Return a function that scores the subset on a fold, with one column or none added or dropped.

        It returns None where only SVC itself can tell what SVC would predict.
        """
        members = np.array(sorted(subset), dtype=np.intp)
        distances = squared_distances(self.columns, self.categorical, members)
        inside, spread = np.isin(self.owners, members), self.spread[members].sum()

        @lru_cache(maxsize=64)
        def gammas(change: int | None) -> np.ndarray:
            return self._gammas(inside ^ (self.owners == change) if change is not None else inside)

        def fold_score(change: int | None, index: int) -> float | None:
            column, sign = (0, 0.0) if change is None else (change, -1.0 if change in subset else 1.0)
            gamma, own = gammas(change)[index], self.spread[column]
            if (sign < 0 and own > DOMINANT * spread) or not gamma + spread + own < HUGE:
                return None
            rbf = Rbf(distances, self.columns[column], self.categorical[column], sign, gamma)
            fold = self.folds[index]
            cache = np.empty(fold.cache_size, np.float32)
            values = decision_values(rbf, fold.train, fold.edges, fold.test, self.C, self.tol, cache)
            score, closest = vote(values, fold.credit)
            return score if closest > TOO_CLOSE else None

        return fold_score

    def _gammas(self, inside: np.ndarray) -> np.ndarray:
        """Return the kernel's gamma in each fold, as SVC sets it from the training rows of these columns."""
        width = np.count_nonzero(inside)
        if self.gamma != "scale":
            return np.full(len(self.folds), 1 / width if self.gamma == "auto" else float(self.gamma))
        means = self.means[:, inside]
        means -= means.sum(axis=1, keepdims=True) / width
        total = (self.variances[:, inside] + means**2).sum(axis=1)
        return 1 / np.where(total > 0, total, 1)
