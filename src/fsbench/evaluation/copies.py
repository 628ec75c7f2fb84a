"""Tells rows that were copied from rows that are equal by coincidence."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from fsbench.datasets import Dataset

from .columns import column_blocks
from .task import Task

# Fewer repeats than this, of the rows or of the average class, cannot move a score by much.
MIN_SHARE, MIN_REPEATS = 0.03, 3
# Related columns make coincidences more common than the estimate says, by up to about this factor.
MAX_COINCIDENCE = 4
MAX_DISAGREEMENT = 0.5
MAX_COLUMNS_TRIED = 200


def find_copies(dataset: Dataset, task: Task) -> np.ndarray | None:
    """Find the rows that are copies of one another.

    Copies share their target. And where rows are equal by coincidence, about as many just miss: they differ
    in a single column. Copying makes equal rows and no such near misses.

    Parameters
    ----------
    dataset : Dataset
    task : Task
        Its target.

    Returns
    -------
    ndarray or None
        A number for each row, which its copies share. None if rows repeat rarely, or by coincidence.
    """
    weights = np.random.default_rng(0).integers(2**64, size=dataset.X.shape[1], dtype=np.uint64) | np.uint64(
        1
    )
    hashes = _row_hashes(dataset, weights)
    is_repeat = pd.Index(hashes).duplicated()
    by_class = np.bincount(task.y, is_repeat) / np.bincount(task.y) if task.n_classes else is_repeat
    if is_repeat.sum() < MIN_REPEATS or max(is_repeat.mean(), by_class.mean()) < MIN_SHARE:
        return None
    copies = pd.factorize(hashes)[0]
    if _disagreement(task, is_repeat, copies) > MAX_DISAGREEMENT:
        return None
    is_coincidence = _equal_pairs(hashes) <= MAX_COINCIDENCE * _pairs_by_coincidence(dataset, hashes, weights)
    return None if is_coincidence else copies


def _disagreement(task: Task, is_repeat: np.ndarray, copies: np.ndarray) -> float:
    """How much the target of a repeat differs from its first row's, as a share of how much any row's does."""
    repeats, firsts = task.y[is_repeat], task.y[~is_repeat][copies[is_repeat]]
    if task.n_classes:
        return np.mean(repeats != firsts) / np.mean(1 - np.bincount(task.y)[firsts] / len(task.y))
    return np.mean((repeats - firsts) ** 2) / (np.mean((firsts - task.y.mean()) ** 2) + task.y.var())


def _row_hashes(dataset: Dataset, weights: np.ndarray) -> np.ndarray:
    """A weighted sum of the hashes of a row's values, so that any one column can be taken out again."""
    X = dataset.X
    if issparse(X):
        return csr_array((_hash(X.data), X.indices, X.indptr), shape=X.shape) @ weights
    hashes = np.zeros(len(X), dtype=np.uint64)
    for part, values in column_blocks(X, dataset.categorical, slice(None), np.arange(X.shape[1])):
        hashes += _hash(values) @ weights[part]
    return hashes


def _pairs_by_coincidence(dataset: Dataset, hashes: np.ndarray, weights: np.ndarray) -> float:
    """Rows that agree in all other columns agree in the last one about as often as any two rows do."""
    X, equal, estimate = dataset.X, _equal_pairs(hashes), 0.0
    filled = np.bincount(X.indices, minlength=X.shape[1]) if issparse(X) else np.zeros(X.shape[1])
    columns = np.sort(np.argsort(-filled, kind="stable")[:MAX_COLUMNS_TRIED])
    all_pairs = len(hashes) * (len(hashes) - 1) / 2
    for part, values in column_blocks(X, dataset.categorical, slice(None), columns):
        for column in (_hash(values) * weights[columns[part]]).T:
            near_misses, agreeing = _equal_pairs(hashes - column) - equal, _equal_pairs(column)
            # Odds above 1 would blow up a few stray rows of a column that is nearly constant.
            estimate = max(estimate, near_misses * agreeing / max(all_pairs - agreeing, agreeing))
    return estimate


def _hash(values: np.ndarray) -> np.ndarray:
    """Zero, of either sign, has the hash 0, so that sparse and dense tables agree."""
    return pd.util.hash_array(values.ravel("F") + 0.0).reshape(values.shape, order="F")


def _equal_pairs(values: np.ndarray) -> float:
    counts = np.bincount(pd.factorize(values)[0])
    return float(counts @ (counts - 1) / 2)
