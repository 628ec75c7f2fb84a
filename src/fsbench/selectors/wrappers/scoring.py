"""The cross-validated score of a subset of columns, which all wrappers search on."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import clone, is_regressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import check_scoring
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold, check_cv

from .._kernels.native import map_blocks
from ..base import TIE, rank
from ..table import Table
from .fast_svm import Split, SvmFolds, has_fast_route

Subset = frozenset[int]
AT_MOST_ONE = ("accuracy", "balanced_accuracy", "r2")


class SubsetScorer:
    """Scores subsets fold by fold, and drops one as soon as it can no longer reach the score that matters.

    The table's kept columns are added to every subset. No column at all scores as a constant prediction.

    Parameters
    ----------
    table : Table
    estimator : classifier or regressor
    cv, scoring, n_jobs
        As for `SFS`, but with no "auto".
    """

    def __init__(self, table: Table, estimator: Any, cv: Any, scoring: Any, n_jobs: int | None) -> None:
        self.X, self.owners = table.one_hot()
        self.keep = frozenset(table.keep.tolist())
        self.y = _target(table)
        self.estimator = estimator
        self.scorer = check_scoring(estimator, scoring)
        self.ceiling = 1.0 if scoring in AT_MOST_ONE else np.inf
        self.splits = _splits(cv, table, self.y)
        self.n_threads = effective_n_jobs(n_jobs)
        self.svm = None
        if has_fast_route(estimator, scoring, table, self.n_threads):
            self.svm = SvmFolds(table, self.splits, estimator, scoring)
        self.hardest_first = np.arange(len(self.splits))
        self.promise = np.zeros(table.X.shape[1])

    def best_change(self, subset: Subset, columns: Iterable[int]) -> tuple[int, float]:
        """Find the column that it is best to add or drop, ties going to the lowest index.

        Parameters
        ----------
        subset : frozenset of int
        columns : iterable of int
            The candidates. Those in the subset would be dropped, and the others added.

        Returns
        -------
        column : int
        score : float
            The mean score after that change.
        """
        fold_scores = self._around(subset)
        scores: dict[int, np.ndarray] = {}
        leaders: dict[int, float] = {}

        def try_out(column: int) -> None:
            # An earlier column only has to tie. Other threads add entries, hence the copy.
            bar = max(
                (mean + (TIE if rival < column else -TIE) for rival, mean in leaders.copy().items()),
                default=-np.inf,
            )
            scores[column] = self._until_hopeless(partial(fold_scores, column), bar)
            if (mean := _mean(scores[column])) >= bar:
                leaders[column] = mean

        self._each(try_out, sorted(columns, key=lambda column: (-self.promise[column], column)))
        top = max(leaders.values())
        best = min(column for column, mean in leaders.items() if mean >= top - TIE)
        self.hardest_first = np.argsort(scores[best], kind="stable")
        for column, by_fold in scores.items():
            self.promise[column] = _mean(np.where(by_fold < self.ceiling, by_fold, scores[best]))
        return best, leaders[best]

    def scores(self, subsets: Sequence[Subset], bar: float = -np.inf) -> list[float]:
        """Score several subsets.

        Parameters
        ----------
        subsets : sequence of frozenset
        bar : float, default=-inf

        Returns
        -------
        list of float
            Each subset's mean score, or minus infinity where it is not above the bar.
        """
        means: dict[Subset, float] = {}

        def try_out(subset: Subset) -> None:
            mean = _mean(self._until_hopeless(partial(self._around(subset), None), bar + TIE))
            means[subset] = mean if mean >= bar + TIE else -np.inf

        self._each(try_out, subsets)
        return [means[subset] for subset in subsets]

    def ranked(self, subset: Subset) -> list[int]:
        """Order a subset's columns by how far the score falls without each.

        Parameters
        ----------
        subset : frozenset of int

        Returns
        -------
        list of int
        """
        if len(subset) < 2:
            return list(subset)
        fold_scores = self._around(subset)
        without: dict[int, float] = {}

        def try_out(column: int) -> None:
            without[column] = _mean(self._until_hopeless(partial(fold_scores, column), -np.inf))

        self._each(try_out, subset)
        columns = np.array(sorted(subset))
        return columns[rank(-np.array([without[c] for c in columns]), np.ones(len(columns), bool))].tolist()

    def _around(self, subset: Subset) -> Callable[[int | None, int], float]:
        """Return a function that scores the subset on a fold, with one column or none added or dropped."""
        subset |= self.keep
        fast = self.svm and self.svm.around(subset)

        def fold_score(change: int | None, fold: int) -> float:
            score = fast(change, fold) if fast else None
            if score is None:
                return self._fit_and_score(subset if change is None else subset ^ {change}, fold)
            return score

        return fold_score

    def _fit_and_score(self, subset: Subset, fold: int) -> float:
        train, test = self.splits[fold]
        columns = np.flatnonzero(np.isin(self.owners, list(subset)))
        # Holding out a rare class can leave only one, which most classifiers refuse to learn.
        if subset and len(np.unique(self.y[train])) > 1:
            model = clone(self.estimator)
        else:
            model = DummyRegressor() if is_regressor(self.estimator) else DummyClassifier()
        model.fit(self.X[np.ix_(train, columns)], self.y[train])
        return self.scorer(model, self.X[np.ix_(test, columns)], self.y[test])

    def _until_hopeless(self, fold_score: Callable[[int], float], bar: float) -> np.ndarray:
        """Return the scores by fold, with the ceiling for those that could not have changed the verdict."""
        scores = np.full(len(self.splits), self.ceiling)
        for fold in self.hardest_first.tolist():
            if scores.sum() < bar * len(scores):
                break
            scores[fold] = fold_score(fold)
        return scores

    def _each(self, work: Callable[[Any], None], items: Iterable[Any]) -> None:
        """Work through the items in order, each thread taking the next when it is free."""
        queue = iter(list(items))

        def drain(start: int, stop: int) -> None:
            try:
                for item in queue:
                    work(item)
            finally:
                deque(queue, maxlen=0)  # an error in one thread stops the others

        map_blocks(drain, self.n_threads, self.n_threads)


def _target(table: Table) -> np.ndarray:
    """Return the caller's labels, which class weights or a scorer may name, if scikit-learn takes them."""
    if table.labels is None:
        return table.y
    labels = np.array(table.labels.tolist())
    has_fractions = labels.dtype.kind == "f" and (labels % 1).any()
    return table.y if has_fractions else labels[table.y]


def _mean(fold_scores: np.ndarray) -> float:
    """Average the folds on which the score is defined, which some are not where a class is missing."""
    defined = fold_scores[~np.isnan(fold_scores)]
    if not len(defined):
        raise ValueError(
            "The score is NaN on every fold. Use another scoring, or folds that hold every class."
        )
    return float(defined.sum()) / len(defined)


def _splits(cv: Any, table: Table, y: np.ndarray) -> list[Split]:
    """Store the splits once, with fewer folds than asked where the rows or groups cannot fill them."""
    if isinstance(cv, Integral):
        n_groups = len(y) if table.groups is None else len(set(table.groups))
        if n_groups < 2:
            raise ValueError("All rows are in one group, so none can be held out. Give two or more groups.")
        n_folds = min(int(cv), n_groups, np.bincount(table.classes).max())
        y = table.classes
        if table.groups is None:
            cv = StratifiedKFold(n_folds) if n_folds > 1 else KFold(2)
        else:
            cv = StratifiedGroupKFold(n_folds) if n_folds > 1 else GroupKFold(2)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        pairs = list(check_cv(cv).split(table.X, y, table.groups))
    rows = np.arange(len(y))
    splits = [Split(rows[train], rows[test]) for train, test in pairs if len(train) and len(test)]
    if not splits:
        raise ValueError("cv gave no splits. A generator serves only one fit: pass a list or a splitter.")
    return splits
