"""Nested cross-validation: a whole search within each outer fold, and one more on all rows."""

from collections.abc import Callable
from contextlib import closing
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import optuna

from fsbench.errors import InputError
from fsbench.evaluation.problem import Problem
from fsbench.execution.workers import Context, WorkerPool

from .scorer import FoldScorer
from .search import Budget, Trial, choose, search
from .space import KEEP_ALL, Space

MAX_SEARCH_ROWS = 10_000  # for comparing candidates; the winner then selects on all its training rows
MIN_CLASS_ROWS = 200


class Searched(NamedTuple):
    trials: list[Trial]
    columns: list[int]
    held_out: tuple[float, float] | None  # of the choice and of all features; None for the search on all rows


def search_nested(
    problem: Problem,
    space: Space,
    budget: Budget,
    n_workers: int,
    journals: Path | None,
    progress: Callable[[float], None],
) -> list[Searched]:
    """One result per outer fold, then the one for all rows. ``budget.seconds`` is for all together."""
    # No row is tested in fold n_folds, so that one trains on all rows.
    inner = [_inner_folds(problem, outer) for outer in range(problem.n_folds + 1)]
    n_workers = min(n_workers, len(inner))
    each = Budget(budget.trials, budget.seconds and budget.seconds / ceil(len(inner) / n_workers))
    crew, shares = WorkerPool(n_workers), [0.0] * len(inner)
    results: dict[int, Searched] = {}

    def tend(outer: int) -> None:
        def receive(message: float | Searched) -> None:
            if isinstance(message, Searched):
                results[outer] = message
            else:
                shares[outer] = message
                progress(sum(shares) / len(shares))

        journal = journals and journals / f"search-{outer}.log"
        if failure := crew.worker().run(
            receive, _search_fold, problem, space, outer, inner[outer], each, journal
        ):
            raise InputError(failure.summary.removeprefix("InputError: "))

    with closing(crew.map(tend, [(outer,) for outer in range(len(inner))])) as running:
        list(running)
    return [results[outer] for outer in range(len(inner))]


def _outer_rows(problem: Problem, outer: int) -> tuple[np.ndarray, np.ndarray]:
    rows = np.arange(len(problem.task.y))
    return problem.folds.rows(outer, len(rows)) if outer < problem.n_folds else (rows, rows[:0])


def _inner_folds(problem: Problem, outer: int) -> np.ndarray:
    """The inner fold of each row, and -1 for the rows that the search does not see."""
    rows = np.flatnonzero(_search_rows(problem, outer))
    splitter, folds = problem.splitter.take(rows), np.full(len(problem.task.y), -1)
    n_folds = max(min(problem.n_folds, splitter.max_folds), 2)
    for fold, test in enumerate(splitter.split(n_folds, (problem.seed + outer + 1) % 2**32).tests):
        folds[rows[test]] = fold
    return folds


def _search_rows(problem: Problem, outer: int) -> np.ndarray:
    """The outer fold's training rows, thinned out on a tall table in a way that spares rare classes."""
    y = problem.task.y
    rows = np.isin(np.arange(len(y)), _outer_rows(problem, outer)[0])
    kept = np.maximum(MAX_SEARCH_ROWS / rows.sum(), MIN_CLASS_ROWS / np.bincount(y))
    return rows & (np.random.default_rng([problem.seed, outer]).random(len(y)) < kept[y])


def _search_fold(
    context: Context,
    problem: Problem,
    space: Space,
    outer: int,
    inner: np.ndarray,
    budget: Budget,
    journal: Path | None,
) -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    send = context.send
    scorers = [
        FoldScorer(
            problem.fold_of(*map(np.flatnonzero, ((inner >= 0) & (inner != fold), inner == fold))), space
        )
        for fold in range(inner.max() + 1)
    ]
    trials = search(
        space,
        lambda candidate: [each.accuracy(candidate) for each in scorers],
        budget,
        problem.seed,
        journal,
        send,
    )
    scorers.clear()
    final, chosen = FoldScorer(problem.fold_of(*_outer_rows(problem, outer)), space), choose(trials).candidate
    baseline = choose([trial for trial in trials if trial.candidate.fs == KEEP_ALL]).candidate
    held_out = (final.accuracy(chosen), final.accuracy(baseline)) if outer < problem.n_folds else None
    send(Searched(trials, final.columns(chosen), held_out))
