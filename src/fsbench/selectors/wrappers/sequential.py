"""Selectors that search for the subset on which a classifier scores best."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer_names
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions

from ..base import Greedy, Selection, Selector
from ..table import Table
from .scoring import SubsetScorer


class Wrapper(Selector):
    """Base of the selectors that judge a subset by cross-validating an estimator on it."""

    _parameter_constraints = Selector._parameter_constraints | {
        "estimator": [HasMethods(["fit"]), None],
        "cv": [Interval(Integral, 2, None, closed="left"), HasMethods(["split", "get_n_splits"]), Iterable],
        "scoring": [StrOptions(set(get_scorer_names())), callable, None],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self,
        n_features_to_select: int = 10,
        *,
        estimator: Any = None,
        cv: Any = 5,
        scoring: Any = "accuracy",
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_features_to_select)
        self.estimator = estimator
        self.cv = cv
        self.scoring = scoring
        self.n_jobs = n_jobs

    def _read(self, X: Any, y: Any, groups: Any) -> Table:
        table = super()._read(X, y, groups)
        # The estimator gets the caller's own labels, which its class weights or the scorer may name.
        self.classes_ = np.array(np.asarray(y).ravel()[np.unique(table.y, return_index=True)[1]].tolist())
        return table

    def _scorer(self, table: Table) -> SubsetScorer:
        return SubsetScorer(table, self.classes_, self.estimator, self.cv, self.scoring, self.n_jobs)

    @staticmethod
    def _selection(order: list[int], size: int, table: Table) -> Selection:
        """Fill up with constant columns, if there are too few others."""
        return Selection.from_order([*order, *np.flatnonzero(~table.varying)][:size], len(table.varying))


class SFS(Wrapper, Greedy):
    """Sequential forward search: keep adding the column that gives the best cross-validated score.

    Picks what scikit-learn's ``SequentialFeatureSelector`` picks, with at most k m cross-validations.
    The default SVM depends on the columns' units, so scale them first.

    Parameters
    ----------
    n_features_to_select : int, default=10
    estimator : classifier, default=None
        By default ``SVC(kernel="rbf")``. An RBF SVC without class weights, scored by accuracy or balanced
        accuracy, takes a much faster route to the same result while its n × n matrices fit in 1 GB.
    cv : int, splitter or iterable of (train, test), default=5
        A number gives stratified folds, which keep whole any ``groups`` passed to ``fit``.
    scoring : str or callable, default="accuracy"
    n_jobs : int, default=None
        Threads; -1 uses every core.

    References
    ----------
    Whitney (1971), A direct method of nonparametric measurement selection.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> SFS(2).fit(*load_iris(return_X_y=True)).order_.tolist()
    [3, 1]
    """

    def _picks(self, table: Table) -> Iterator[int]:
        scorer = self._scorer(table)
        chosen, free = frozenset[int](), set(np.flatnonzero(table.varying).tolist())
        while free:
            column = scorer.best_change(chosen, free)
            yield column
            chosen |= {column}
            free.remove(column)


class SBS(Wrapper):
    """Sequential backward search: keep dropping the column without which the cross-validated score is best.

    Keeps what scikit-learn's ``SequentialFeatureSelector`` keeps, with at most (m² - k²) / 2 + k
    cross-validations. Like it, SBS drops the earliest of equally dispensable columns, but of identical
    columns it keeps the first. ``order_`` ranks the kept columns by how far the score falls without each.

    Parameters
    ----------
    n_features_to_select : int, default=10
    estimator, cv, scoring, n_jobs
        As for :class:`SFS`.

    References
    ----------
    Marill and Green (1963), On the effectiveness of receptors in recognition systems.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> SBS(2).fit(*load_iris(return_X_y=True)).order_.tolist()
    [3, 2]
    """

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        scorer = self._scorer(table)
        kept = frozenset(np.flatnonzero(table.varying).tolist())
        for size in reversed(sizes):
            while len(kept) > size:
                kept -= {_last_copy(table, scorer.best_change(kept, kept), kept)}
            yield self._selection(scorer.ranked(kept), size, table)


def _last_copy(table: Table, column: int, among: frozenset[int]) -> int:
    same = np.equal(table.X, table.X[:, [column]]).all(axis=0) & (
        table.categorical == table.categorical[column]
    )
    return max(among.intersection(np.flatnonzero(same).tolist()))
