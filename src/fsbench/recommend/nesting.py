"""The rows of nested cross-validation: one search within each outer fold, and one on all rows."""

from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fsbench.errors import InputError
from fsbench.evaluation.problem import Problem

# A search trains on a random part of a tall table, and scores and finally ranks on a larger one.
MAX_SEARCH_ROWS, MAX_RANKED_ROWS = 6000, 30_000
MIN_CLASS_ROWS = 200  # that such a part keeps


class TrainingSet(NamedTuple):
    """Rows to train on, and the sets of rows that a model trained on them may be scored on.

    Attributes
    ----------
    train : ndarray of int
    tests : list of ndarray of int
    """

    train: np.ndarray
    tests: list[np.ndarray]


class Nesting:
    """The training sets of all searches.

    The inner folds of an outer fold are the other outer folds. One model that is trained without folds i and
    j so serves both the search for i, tested on j, and that for j, tested on i. The search on all rows uses
    the outer folds themselves. With five folds, that makes 15 training sets instead of 30.

    Parameters
    ----------
    problem : Problem

    Attributes
    ----------
    sets : list of TrainingSet
        The attributes below hold positions in it.
    searches : list of list of (int, int)
        The folds of each search, as a training set and one of its tests. The search on all rows is last.
    outer, outer_in_full : list of int
        The outer folds as that search sees them, and with all their rows.
    whole : int
        The rows on which the recommended columns are chosen.
    """

    def __init__(self, problem: Problem) -> None:
        if problem.n_folds < 2:
            raise InputError("A recommendation needs at least two folds, to tell how certain it is.")
        self._problem, n_rows = problem, len(problem.task.y)
        self._draw = np.random.default_rng(problem.seed).random(n_rows)
        self.sets: list[TrainingSet] = []
        folds = [problem.folds.rows(index, n_rows) for index in range(problem.n_folds)]
        self.outer = self.outer_in_full = [self._add_part(train, [test]) for train, test in folds]
        if any(len(train) > MAX_SEARCH_ROWS for train, _ in folds):
            self.outer_in_full = [self._add(train, [test]) for train, test in folds]
        self.whole = self._add(self._thinned(np.arange(n_rows), MAX_RANKED_ROWS), [])
        self.searches = self._shared_folds() or [self._own_folds(train) for train, _ in folds]
        self.searches.append([(index, 0) for index in self.outer])

    def _shared_folds(self) -> list[list[tuple[int, int]]]:
        folds, y = self._problem.folds, self._problem.task.y
        if folds.trains is not None or len(folds.tests) < 4:
            return []
        trains = {
            (i, j): np.delete(np.arange(len(y)), np.r_[folds.tests[i], folds.tests[j]])
            for i, j in combinations(range(len(folds.tests)), 2)
        }
        if any(np.ptp(y[train]) == 0 for train in trains.values()):
            return []
        searches: list[list[tuple[int, int]]] = [[] for _ in folds.tests]
        for (i, j), train in trains.items():
            index = self._add_part(train, [folds.tests[j], folds.tests[i]])
            searches[i].append((index, 0))
            searches[j].append((index, 1))
        return searches

    def _own_folds(self, rows: np.ndarray) -> list[tuple[int, int]]:
        """None if the rows cannot be split again. That search then has no evidence, and keeps all columns."""
        splitter = self._problem.splitter.take(rows)
        n_folds = min(max(self._problem.n_folds - 1, 3), 5, splitter.max_folds)
        with suppress(InputError):
            folds = splitter.split(max(n_folds, 2), self._problem.seed) if n_folds > 1 else None
            pairs = [folds.rows(index, len(rows)) for index in range(len(folds.tests))] if folds else []
            return [(self._add_part(rows[train], [rows[test]]), 0) for train, test in pairs]
        return []

    def _add(self, train: np.ndarray, tests: list[np.ndarray]) -> int:
        self.sets.append(TrainingSet(train, tests))
        return len(self.sets) - 1

    def _add_part(self, train: np.ndarray, tests: list[np.ndarray]) -> int:
        return self._add(
            self._thinned(train, MAX_SEARCH_ROWS), [self._thinned(t, MAX_SEARCH_ROWS) for t in tests]
        )

    def _thinned(self, rows: np.ndarray, limit: int) -> np.ndarray:
        task, share = self._problem.task, limit / len(rows)
        if task.n_classes:
            share = np.maximum(share, MIN_CLASS_ROWS / np.bincount(task.y[rows])[task.y[rows]])
        return rows[self._draw[rows] < share]
