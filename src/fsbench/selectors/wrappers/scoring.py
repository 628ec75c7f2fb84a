"""The cross-validated score of a subset of columns, which all wrappers search on."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold, check_cv
from sklearn.svm import SVC

from .._kernels.native import map_blocks
from ..base import TIE, rank
from ..table import Table
from .fast_svm import Split, SvmFolds, has_fast_route

Subset = frozenset[int]
SHARES = ("accuracy", "balanced_accuracy")  # scores that are a weighted share of the rows, so at most 1


class SubsetScorer:
    """Scores subsets fold by fold, and drops one as soon as it can no longer reach the score that matters."""

    def __init__(
        self, table: Table, classes: np.ndarray, estimator: Any, cv: Any, scoring: Any, n_jobs: int | None
    ) -> None:
        self.X, self.owners = table.one_hot()
        self.labels = classes[table.y]
        self.estimator = SVC() if estimator is None else estimator
        if scoring is None and type(self.estimator) is SVC:
            scoring = "accuracy"
        self.scorer = check_scoring(self.estimator, scoring)
        self.ceiling = 1.0 if scoring in SHARES else np.inf
        self.splits = _splits(cv, table, self.labels)
        self.n_threads = effective_n_jobs(n_jobs)
        self.svm = None
        if scoring in SHARES and has_fast_route(self.estimator, len(self.X), self.n_threads):
            self.svm = SvmFolds(table, self.splits, self.estimator, balanced=scoring == "balanced_accuracy")
        self.hardest_first = np.arange(len(self.splits))
        self.promise = np.zeros(table.X.shape[1])

    def best_change(self, subset: Subset, columns: Iterable[int]) -> int:
        """Return the column that it is best to add or drop, ties going to the lowest index."""
        fold_scores = self._around(subset)
        scores: dict[int, np.ndarray] = {}

        def try_out(column: int) -> None:
            # An earlier column only has to tie. Other threads add entries, hence the copy.
            bar = max(
                (mean + (TIE if rival < column else -TIE) for rival, mean in leaders.copy().items()),
                default=-np.inf,
            )
            scores[column] = self._until_hopeless(partial(fold_scores, column), bar)
            if (mean := _mean(scores[column])) >= bar:
                leaders[column] = mean

        leaders: dict[int, float] = {}
        self._each(try_out, sorted(columns, key=lambda column: (-self.promise[column], column)))
        top = max(leaders.values())
        best = min(column for column, mean in leaders.items() if mean >= top - TIE)
        self.hardest_first = np.argsort(scores[best], kind="stable")
        for column, by_fold in scores.items():
            self.promise[column] = _mean(np.where(by_fold < self.ceiling, by_fold, scores[best]))
        return best

    def scores(self, subsets: Sequence[Subset], bar: float = -np.inf) -> list[float]:
        """Return each subset's mean score, or minus infinity where it is not above the bar."""
        means: dict[Subset, float] = {}

        def try_out(subset: Subset) -> None:
            mean = _mean(self._until_hopeless(partial(self._around(subset), None), bar + TIE))
            means[subset] = mean if mean >= bar + TIE else -np.inf

        self._each(try_out, subsets)
        return [means[subset] for subset in subsets]

    def ranked(self, subset: Subset) -> list[int]:
        """Order a subset's columns by how far the score falls without each."""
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
        model = clone(self.estimator) if len(np.unique(self.labels[train])) > 1 else DummyClassifier()
        model.fit(self.X[np.ix_(train, columns)], self.labels[train])
        return self.scorer(model, self.X[np.ix_(test, columns)], self.labels[test])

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


def _mean(fold_scores: np.ndarray) -> float:
    """Average the folds on which the score is defined, which some are not where a class is missing."""
    defined = fold_scores[~np.isnan(fold_scores)]
    if not len(defined):
        raise ValueError(
            "The score is NaN on every fold. Use another scoring, or folds that hold every class."
        )
    return float(defined.sum()) / len(defined)


def _splits(cv: Any, table: Table, labels: np.ndarray) -> list[Split]:
    """Store the splits once, with fewer folds than asked where the rows or groups cannot fill them."""
    if isinstance(cv, Integral):
        n_groups = len(labels) if table.groups is None else len(set(table.groups))
        if n_groups < 2:
            raise ValueError("All rows are in one group, so none can be held out. Give two or more groups.")
        n_folds = min(int(cv), n_groups, np.bincount(table.y).max())
        if table.groups is None:
            cv = StratifiedKFold(n_folds) if n_folds > 1 else KFold(2)
        else:
            cv = StratifiedGroupKFold(n_folds) if n_folds > 1 else GroupKFold(2)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        pairs = list(check_cv(cv).split(table.X, labels, table.groups))
    rows = np.arange(len(labels))
    splits = [Split(rows[train], rows[test]) for train, test in pairs if len(train) and len(test)]
    if not splits:
        raise ValueError("cv gave no splits. A generator serves only one fit: pass a list or a splitter.")
    return splits
