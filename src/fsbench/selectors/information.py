"""Entropies and mutual information of a table's binned columns, in bits."""

from functools import cached_property
from numbers import Integral

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from . import tally
from .base import Selector
from .binning import bin_columns
from .native import map_blocks, threads_for
from .table import Table
from .tally import LANES


class Counts:
    """Each measure is an array with one value per column X. Y is the class, and S one given column."""

    def __init__(self, table: Table, tiles: np.ndarray, n_jobs: int | None) -> None:
        self.tiles = tiles
        self.n_columns = table.X.shape[1]
        self.y = table.y
        self.n_threads = threads_for(table.X.size // 8, n_jobs)
        self.rows = np.arange(len(self.y), dtype=np.uint32)
        self.rows_by_class, self.class_edges = tally.group_rows(self.y, self.rows)

    @cached_property
    def c_log_c(self) -> np.ndarray:
        counts = np.arange(len(self.y) + 1)
        return counts * np.log2(np.maximum(counts, 1))

    @cached_property
    def used(self) -> np.ndarray:
        used = np.zeros(self.tiles.shape[::2], np.int64)
        map_blocks(lambda *block: tally.find_levels(self.tiles, used, *block), len(used), self.n_threads)
        return used

    @cached_property
    def entropy(self) -> np.ndarray:
        """H(X)"""
        return self._entropy_given(self.rows, np.array([0, len(self.y)], np.uint32))

    @cached_property
    def class_entropy(self) -> float:
        """H(Y)"""
        return (self.c_log_c[-1] - self.c_log_c[np.diff(self.class_edges)].sum()) / len(self.y)

    @cached_property
    def relevance(self) -> np.ndarray:
        """I(X;Y)"""
        given_class = self._entropy_given(self.rows_by_class, self.class_edges)
        return np.clip(self.entropy - given_class, 0, np.minimum(self.entropy, self.class_entropy))

    def redundancy(self, column: int) -> np.ndarray:
        """I(X;S)"""
        return self.entropy - self._entropy_given(*tally.group_rows(self.codes(column), self.rows))

    def relevance_given(self, column: int) -> np.ndarray:
        """I(X;Y|S)"""
        rows, edges = tally.group_rows(self.codes(column), self.rows_by_class)
        finer = tally.split_groups(rows, edges, self.y)
        return self._entropy_given(rows, edges) - self._entropy_given(rows, finer)

    def uncertainty(self, column: int | None = None) -> np.ndarray:
        """SU(X,S), or SU(X,Y) without a column."""
        if column is None:
            shared, other = self.relevance, self.class_entropy
        else:
            shared, other = self.redundancy(column), self.entropy[column]
        return 2 * shared / np.maximum(self.entropy + other, np.finfo(float).tiny)

    def codes(self, column: int) -> np.ndarray:
        return self.tiles[column // LANES, :, column % LANES].copy()

    def _entropy_given(self, rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
        out = np.empty(self.used.shape)
        arguments = self.tiles, self.used, rows, edges, self.c_log_c, out
        map_blocks(lambda *block: tally.conditional_entropies(*arguments, *block), len(out), self.n_threads)
        return out.ravel()[: self.n_columns]


class Counting(Selector):
    """Base of the selectors that count binned values.

    Parameters
    ----------
    n_features_to_select : int, default=10
    n_bins : int, default=10
        Bins per column: at most a third of the rows, and at least two. Category columns, and columns of
        whole numbers from 0 to 9, keep their levels.
    strategy : {"uniform", "quantile"}, default="uniform"
        Bins of equal width, or of equal size.
    n_jobs : int, default=None
        Threads, on tables large enough to gain from them. -1 means all cores.
    """

    _parameter_constraints: dict = {
        **Selector._parameter_constraints,
        "n_bins": [Interval(Integral, 2, None, closed="left")],
        "strategy": [StrOptions({"uniform", "quantile"})],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self,
        n_features_to_select: int = 10,
        *,
        n_bins: int = 10,
        strategy: str = "uniform",
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_features_to_select)
        self.n_bins = n_bins
        self.strategy = strategy
        self.n_jobs = n_jobs

    def _count(self, table: Table) -> Counts:
        return Counts(table, bin_columns(table, self.n_bins, self.strategy, self.n_jobs), self.n_jobs)
