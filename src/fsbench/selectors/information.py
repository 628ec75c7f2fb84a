"""Entropies and mutual information of a table's binned columns, in bits."""

from collections.abc import Callable, Iterator
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from ._kernels import tally
from ._kernels.native import map_blocks, threads_for
from ._kernels.tally import LANES
from ._kernels.tiles import find_levels, reorder_columns
from .base import TIE, Selector, take_best
from .binning import bin_columns
from .table import Table

UNITS_PER_BIT = 2.0**56  # the core's whole numbers: fine enough to be exact, and 128 bits still fit


class Counts:
    """Each measure is an array with one value per column X. Y is the class, and S one given column."""

    def __init__(self, table: Table, tiles: np.ndarray, n_jobs: int | None) -> None:
        self.tiles = tiles
        self.n_rows, self.n_columns = table.X.shape
        self.y = table.classes
        self.n_threads = min(threads_for(table.X.size / 8 + 30 * self.n_columns, n_jobs), len(tiles))
        self.rows = np.arange(self.n_rows, dtype=np.uint32)
        self.rows_by_class, self.class_edges = tally.group_rows(self.y, self.rows)

    @cached_property
    def c_log_c(self) -> np.ndarray:
        """(c / n) log c for every count c."""
        counts = np.arange(self.n_rows + 1)
        return (counts * np.log2(np.maximum(counts, 1)) * (UNITS_PER_BIT / self.n_rows)).astype(np.int64)

    @cached_property
    def used(self) -> np.ndarray:
        used = np.zeros(self.tiles.shape[::2], np.int64)
        map_blocks(lambda *block: find_levels(self.tiles, used, *block), len(used), self.n_threads)
        return used

    @cached_property
    def entropy(self) -> np.ndarray:
        """H(X)"""
        return self._entropy_given(self.rows, np.array([0, self.n_rows], np.uint32))

    @cached_property
    def class_entropy(self) -> float:
        """H(Y)"""
        return (self.c_log_c[-1] - self.c_log_c[np.diff(self.class_edges)].sum()) / UNITS_PER_BIT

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
        rows, edges, finer = tally.group_rows_and_classes(self.codes(column), self.rows_by_class, self.y)
        return self._entropy_given(rows, edges) - self._entropy_given(rows, finer)

    def uncertainty(self, column: int | None = None) -> np.ndarray:
        """SU(X,S), or SU(X,Y) without a column."""
        if column is None:
            shared, other = self.relevance, self.class_entropy
        else:
            shared, other = self.redundancy(column), self.entropy[column]
        return 2 * shared / np.maximum(self.entropy + other, np.finfo(float).tiny)

    def maximin_picks(self, free: np.ndarray) -> Iterator[int]:
        """Yield the free columns, best first by the minimum of I(X;Y) and every I(X;Y|S) of those before.

        This reorders the tiles, so ask for no other measure afterwards.
        """
        # Sorting by relevance gathers the hopeless columns in tiles that are never counted again.
        bounds = np.full(self.used.size, -1)
        bounds[: self.n_columns] = np.where(free, self.relevance * UNITS_PER_BIT, -1)
        order = np.argsort(-bounds)
        places = np.argsort(order)[: self.n_columns]
        map_blocks(lambda *block: reorder_columns(self.tiles, order, *block), self.n_rows, self.n_threads)
        self.used.flat[:], bounds = self.used.take(order), bounds[order]

        picks, seen = np.empty(free.sum(), np.intp), np.zeros(len(self.tiles), np.intp)
        classes, tie = (self.rows_by_class, self.y), int(TIE * UNITS_PER_BIT)
        # A lazy step counts only a few tiles, so it takes many rows to be worth waking a thread.
        parts, tiled = threads_for(32 * self.n_rows, self.n_threads), bounds.reshape(len(seen), -1)
        for size in range(len(picks)):
            self._run(parts, tally.tighten_bounds, classes, picks[:size], seen, tiled, tie)
            yield (pick := take_best(bounds[places] / UNITS_PER_BIT, free))
            picks[size], bounds[places[pick]] = places[pick], -1

    def codes(self, column: int) -> np.ndarray:
        return self.tiles[column // LANES, :, column % LANES].copy()

    def _entropy_given(self, rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
        out = np.empty(self.used.shape)
        self._run(self.n_threads, tally.conditional_entropies, rows, edges, out)
        return out.ravel()[: self.n_columns] / UNITS_PER_BIT

    def _run(self, parts: int, count: Callable[..., None], *arguments: Any) -> None:
        columns = self.tiles, self.used, self.c_log_c
        map_blocks(lambda part, _: count(columns, *arguments, part, parts), parts, parts)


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
        robust: bool = True,
        keep: Any = None,
        task: str = "auto",
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.robust = robust
        self.n_bins = n_bins
        self.strategy = strategy
        self.n_jobs = n_jobs

    def _count(self, table: Table) -> Counts:
        return count(
            table, robust=self.robust, n_bins=self.n_bins, strategy=self.strategy, n_jobs=self.n_jobs
        )


def count(
    table: Table, *, robust: bool, n_bins: int = 10, strategy: str = "uniform", n_jobs: int | None = None
) -> Counts:
    """Bin a table for counting."""
    return Counts(table, bin_columns(table, n_bins, strategy, n_jobs), n_jobs)
