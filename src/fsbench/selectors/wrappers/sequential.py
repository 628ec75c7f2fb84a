"""Searches that add or drop one column at a time."""

from collections.abc import Iterator

import numpy as np

from ..base import TIE, Greedy, Selection
from ..table import Table
from .base import Wrapper, as_selection, free_columns
from .scoring import Subset, SubsetScorer


class SFS(Wrapper, Greedy):
    """Sequential forward search: keep adding the column that gives the best cross-validated score.

    On the same values and folds it picks what scikit-learn's ``SequentialFeatureSelector`` picks, with at
    most k m cross-validations.

    Parameters
    ----------
    n_features_to_select : int, float or "auto", default=10
        A count or a share of the columns. "auto" stops when no column raises the score, and selects nothing
        if none beats a constant prediction.
    estimator : classifier or regressor, default=None
        By default ``SVC()``, or ``SVR()`` for a numeric target. An RBF SVM with no or balanced class
        weights, scored by accuracy, balanced accuracy or R², takes a much faster route to the same result
        while its n × n matrices fit in 1 GB.
    cv : int, splitter or iterable of (train, test), default=5
        A number gives folds that are stratified, by class or by fifths of a numeric target, and keep whole
        any ``groups`` passed to ``fit``.
    scoring : str, callable or None, default="auto"
        A scikit-learn scorer, or None for the estimator's own. "auto" is accuracy, or R² for a regressor.
    robust : bool, default=True
        For the default estimator, standardise the columns and tame wild cells, heavy tails and categories of
        many levels. If one class holds over two thirds of the rows, "auto" scoring also weights the classes
        equally. With False, or an estimator of your own, the values are used as they are.
    keep : list of str or int, default=None
        Names or positions of columns that every subset holds. They count towards the size.
    task : {"auto", "classification", "regression"}, default="auto"
        As for `Selector`.
    n_jobs : int, default=None
        Threads; -1 uses every core.

    Attributes
    ----------
    order_ : ndarray of int
        The selected columns, best first.
    scores_ : ndarray of shape (n_features_in_,)
        k, k - 1, ..., 1 for the picks, and 0 for the other columns.
    criterion_ : ndarray of shape (len(order_),)
        The cross-validated score after each pick. NaN for a kept or constant column.

    References
    ----------
    Whitney (1971), A direct method of nonparametric measurement selection.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> SFS(2).fit(*load_iris(return_X_y=True)).order_.tolist()
    [3, 0]
    """

    can_size_itself = True

    def _picks(self, table: Table) -> Iterator[tuple[int, float]]:
        return _forward(self._scorer(table), free_columns(table))

    def _search_auto(self, table: Table) -> Selection:
        scorer, order, scores = self._scorer(table), [], []
        reached = scorer.scores([frozenset()])[0]
        for column, score in _forward(scorer, free_columns(table)):
            if score <= reached + TIE:
                break
            order.append(column)
            scores.append(reached := score)
        self.criterion_ = np.r_[np.full(len(table.keep), np.nan), scores]
        return as_selection(order, len(self.criterion_), table)


class SBS(Wrapper):
    """Sequential backward search: keep dropping the column without which the cross-validated score is best.

    On the same values and folds it keeps what scikit-learn's ``SequentialFeatureSelector`` keeps, with at
    most (m² - k²) / 2 + k cross-validations. Like it, SBS drops the earliest of equally dispensable columns,
    but of identical columns it keeps the first.

    Parameters
    ----------
    n_features_to_select : int, float or "auto", default=10
        A count or a share of the columns. "auto" stops when dropping any column would lower the score.
    estimator, cv, scoring, robust, keep, task, n_jobs
        As for `SFS`.

    Attributes
    ----------
    order_ : ndarray of int
        The selected columns, by how far the score falls without each.
    scores_ : ndarray of shape (n_features_in_,)
        As for `SFS`.

    References
    ----------
    Marill and Green (1963), On the effectiveness of receptors in recognition systems.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> SBS(2).fit(*load_iris(return_X_y=True)).order_.tolist()
    [3, 2]
    """

    can_size_itself = True

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        scorer, subset = self._scorer(table), free_columns(table)
        for size in reversed(sizes):
            while len(subset) > size - len(table.keep):
                subset -= {_last_copy(table, scorer.best_change(subset, subset)[0], subset)}
            yield as_selection(scorer.ranked(subset), size, table)

    def _search_auto(self, table: Table) -> Selection:
        scorer, subset = self._scorer(table), free_columns(table)
        reached = scorer.scores([subset])[0]
        while subset:
            column, score = scorer.best_change(subset, subset)
            if score < reached - TIE:
                break
            subset, reached = subset - {_last_copy(table, column, subset)}, score
        return as_selection(scorer.ranked(subset), len(table.keep) + len(subset), table)


def _forward(scorer: SubsetScorer, free: Subset) -> Iterator[tuple[int, float]]:
    chosen = frozenset[int]()
    while chosen != free:
        column, score = scorer.best_change(chosen, free - chosen)
        yield column, score
        chosen |= {column}


def _last_copy(table: Table, column: int, among: Subset) -> int:
    """Return the last of the columns that equal this one, down to where their values are missing."""
    alike = np.flatnonzero(np.equal(table.X, table.X[:, [column]]).all(axis=0)).tolist()
    own = table.take(np.array([column])).one_hot()[0]
    return max(
        c for c in among.intersection(alike) if np.array_equal(table.take(np.array([c])).one_hot()[0], own)
    )
