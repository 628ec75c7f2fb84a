"""Finds the columns that give the target away by themselves."""

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from scipy.special import gammaln
from scipy.stats import rankdata

from fsbench.datasets import Dataset

from .columns import column_blocks
from .task import Task

MAX_ROWS = 2000  # a sample shows a leak as well as the whole table does
MAX_MIXING = 0.025  # the share of a class's rows that, sorted by the column, follow a row of another class
MIN_CORRELATION = 0.995  # of ranks, with a numeric target
MAX_CHANCE = 1e-3  # that any column of the table does so well by chance


def find_leaks(dataset: Dataset, task: Task) -> list[int]:
    """Find the columns that predict the target almost perfectly alone.

    Parameters
    ----------
    dataset : Dataset
    task : Task
        Its target.

    Returns
    -------
    list of int
        Their positions.
    """
    X, rows = dataset.X, _sample(dataset, task)
    y, columns, leaks = task.y[rows], np.arange(X.shape[1]), []
    if issparse(X):  # the zeros can stand for one value of the target at most
        filled = np.bincount(X[rows].indices, minlength=X.shape[1])
        columns = columns[filled >= (len(y) - np.unique_counts(y).counts.max()) / 2]
    for part, values in column_blocks(X, dataset.categorical, rows, columns):
        n_levels = np.zeros(values.shape[1])
        for position in np.flatnonzero(dataset.categorical[columns[part]]):
            by_level = pd.Series(y).groupby(values[:, position])
            values[:, position], n_levels[position] = by_level.transform("median"), by_level.ngroups
        test = _sorts_classes if task.n_classes else _sorts_numbers
        is_close, log_chance = test(values, y, n_levels)
        leaks += columns[part][is_close & (log_chance < np.log(MAX_CHANCE / X.shape[1]))].tolist()
    return leaks


def _sample(dataset: Dataset, task: Task) -> np.ndarray:
    """Rows in random order, one for each subject and class, and with rare classes kept whole."""
    rows = np.random.default_rng(0).permutation(len(task.y))
    strata = pd.Series(task.y[rows] if task.n_classes else np.zeros(len(rows)), index=rows)
    if dataset.groups is not None:
        subjects = pd.DataFrame({"subject": dataset.groups[rows], "stratum": strata})
        strata = strata[~subjects.duplicated()]
    return strata.groupby(strata).head(max(MAX_ROWS // max(task.n_classes, 1), 50)).index.to_numpy()


def _sorts_classes(values: np.ndarray, y: np.ndarray, n_levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sorted by a leak, the rows of each class form one run, or few."""
    sizes = np.bincount(y)
    ordered = y[np.argsort(values.T, axis=1, kind="stable")]
    starts_run = np.diff(ordered, axis=1, prepend=-1) != 0
    mixing = ((starts_run / sizes[ordered]).sum(axis=1) - (1 / sizes).sum()) / len(sizes)
    n, runs = len(y), starts_run.sum(axis=1)
    # The logarithms of the number of orders with so few runs, and of all orders. A category, whose levels
    # were sorted by class, may also be lucky in any of its levels.
    lucky = gammaln(n) - gammaln(runs) - gammaln(n - runs + 1) + (runs + n_levels) * np.log(len(sizes))
    return mixing <= MAX_MIXING, lucky - gammaln(n + 1) + gammaln(sizes + 1).sum()


def _sorts_numbers(values: np.ndarray, y: np.ndarray, n_levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    middle = (len(y) + 1) / 2
    ranks, target = rankdata(np.nan_to_num(values, nan=np.inf), axis=0) - middle, rankdata(y) - middle
    explained = (target @ ranks) ** 2 / np.maximum((ranks**2).sum(axis=0) * (target @ target), 1)
    log_chance = (len(y) - 2 - 2 * n_levels) / 2 * np.log(np.maximum(1 - explained, 1e-6))
    return explained >= MIN_CORRELATION**2, log_chance
