"""Entropies and mutual information of a table's binned columns, in bits."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from ._kernels import sparse_tally, tally
from ._kernels.native import map_blocks, threads_for
from ._kernels.tally import NO_BOUND
from ._kernels.tiles import find_levels, reorder_columns
from ._kernels.vectors import LANES
from .base import TIE
from .binning import Entries, bin_columns
from .robust import tame_categories
from .table import Table

UNITS_PER_BIT = 2.0**56  # the core's whole numbers: fine enough to be exact, and 128 bits still fit
PUBLISHED_BINS = 10, "uniform"
ROBUST_BINS = 6, "normal"

# Yields every column's merit, and is then sent the column that was picked.
Merits = Generator[np.ndarray, int, None]


def count(
    table: Table,
    *,
    robust: bool,
    n_bins: int | str = "auto",
    strategy: str = "auto",
    n_jobs: int | None = None,
) -> "Counts":
    """Bin a table's columns, and a numeric target like one of them, for counting.

    Parameters
    ----------
    table : Table
        Dense or sparse, with its missing values filled in or not.
    robust, n_bins, strategy, n_jobs
        As for `MutualInfo`.

    Returns
    -------
    Counts
    """
    usual_bins, usual_strategy = ROBUST_BINS if robust else PUBLISHED_BINS
    rule = usual_bins if n_bins == "auto" else int(n_bins), usual_strategy if strategy == "auto" else strategy
    table = tame_categories(table.unfilled()) if robust else table.unfilled()
    y = table.y
    if table.regression:
        target = Table(y[:, None].copy(), None, np.zeros(1, bool), y.min(keepdims=True), y.max(keepdims=True))
        y = np.asarray(bin_columns(target, *rule, None)).ravel().astype(np.intp)
    codes = bin_columns(table, *rule, n_jobs)
    return (_SparseCounts if isinstance(codes, Entries) else _DenseCounts)(table, codes, y, robust, n_jobs)


class Counts(ABC):
    """Measures of information, each an array with one value per column X. Y is the class, and S a column.

    Parameters
    ----------
    table : Table
        The table as it was binned.
    binned : ndarray or Entries
        Its codes.
    y : ndarray of int or None
        Class codes. Without them, only the measures between columns can be had.
    corrected : bool
        Whether to correct every entropy for chance, by the rule of Miller and Madow. The information between
        unrelated columns is then about 0 on average, and so can be negative.
    n_jobs : int or None
    """

    def __init__(self, table: Table, binned: Any, y: Any, corrected: bool, n_jobs: int | None) -> None:
        self.table, self.binned, self.corrected = table, binned, corrected
        self.n_rows, self.n_columns = table.X.shape
        self.y = np.zeros(self.n_rows, np.intp) if y is None else y
        self.n_threads = threads_for(table.X.size / 8 + 30 * self.n_columns, n_jobs)
        self.c_log_c = _c_log_c(self.n_rows, corrected)
        self.rows = np.arange(self.n_rows, dtype=np.uint32)
        self.rows_by_class, self.class_edges = tally.group_rows(self.y, self.rows)

    @abstractmethod
    def codes(self, column: int) -> np.ndarray:
        """Return the bin of each row in a column."""

    @abstractmethod
    def add_up(self, block: int, weights: np.ndarray | None) -> np.ndarray:
        """Return sums by class, level and column, for a block of LANES columns. None weighs each row as 1.

        They mean nothing for the columns in `has_many_levels`.
        """

    @abstractmethod
    def _entropy_given(self, rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Return H(X | group), where group g is ``rows[edges[g]:edges[g + 1]]``."""

    def _entropies_given(self, *grouping: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return H(X | group) for rows with two sets of edges, the second finer."""
        rows, edges, finer = grouping
        return self._entropy_given(rows, edges), self._entropy_given(rows, finer)

    @cached_property
    def has_many_levels(self) -> np.ndarray:
        """Which columns `add_up` leaves out."""
        return np.zeros(self.n_columns, bool)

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
        shared = self.entropy - self._entropy_given(self.rows_by_class, self.class_edges)
        return np.clip(shared, None if self.corrected else 0, np.minimum(self.entropy, self.class_entropy))

    def redundancy(self, column: int) -> np.ndarray:
        """Return I(X;S)."""
        return self.shared_with(self.codes(column))

    def shared_with(self, codes: np.ndarray) -> np.ndarray:
        """Return the mutual information with any codes of the rows."""
        return self.entropy - self._entropy_given(*tally.group_rows(codes, self.rows))

    def entropies_given(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """Return H(X|S) and H(X|S,Y)."""
        return self._entropies_given(
            *tally.group_rows_and_classes(self.codes(column), self.rows_by_class, self.y)
        )

    def relevance_given(self, column: int) -> np.ndarray:
        """Return I(X;Y|S)."""
        return np.subtract(*self.entropies_given(column))

    def uncertainty(self, column: int | None = None) -> np.ndarray:
        """Return SU(X,S), which is never negative, or SU(X,Y) without a column."""
        if column is None:
            return ratio(2 * self.relevance, self.entropy + self.class_entropy)
        return ratio(2 * np.maximum(self.redundancy(column), 0), self.entropy + self.entropy[column])

    def uncorrected(self) -> Self:
        """Return counts with the same `relevance`, but no correction for chance in the measures given S."""
        plain = copy(self)
        plain.relevance = self.relevance
        plain.c_log_c = _c_log_c(self.n_rows, corrected=False)
        return plain

    def minima(self, joint: bool) -> Merits:
        """Yield I(X;Y), and then the minimum over the picks S so far of a measure.

        It is I(X,S;Y) if ``joint``, and otherwise the lower of I(X;Y) and I(X;Y|S). Only the highest values
        among the varying columns not yet picked need be exact: others may be upper bounds. Ask for no
        other measure afterwards.
        """
        pick = yield self.relevance
        lowest = np.inf if joint else self.relevance
        while True:
            lowest = np.minimum(lowest, self.relevance_given(pick) + joint * self.relevance[pick])
            pick = yield lowest


class _DenseCounts(Counts):
    """`Counts` on tiles of codes."""

    @cached_property
    def used(self) -> np.ndarray:
        """A bit for each code that occurs, by tile and lane."""
        used = np.zeros(self.binned.shape[::2], np.int64)
        map_blocks(lambda *block: find_levels(self.binned, used, *block), len(used), self.n_threads)
        return used

    @cached_property
    def has_many_levels(self) -> np.ndarray:
        return self.used.ravel()[: self.n_columns] < 0

    def codes(self, column: int) -> np.ndarray:
        return self.binned[column // LANES, :, column % LANES].copy()

    def add_up(self, block: int, weights: np.ndarray | None) -> np.ndarray:
        if weights is None:
            return tally.tabulate(self.binned[block], self.used[block], self.rows_by_class, self.class_edges)
        return tally.add_up(self.binned[block], self.used[block], self.y, weights)

    def minima(self, joint: bool) -> Merits:
        pick = yield self.relevance
        relevance = (self.relevance * UNITS_PER_BIT).astype(np.int64)
        bounds = np.full(self.used.size, NO_BOUND)
        bounds[: self.n_columns] = np.where(self.table.varying, relevance, NO_BOUND)
        # Sorting by relevance gathers the hopeless columns in tiles that are never counted again.
        order = np.argsort(-bounds)
        places, bounds = np.argsort(order)[: self.n_columns], bounds[order]
        map_blocks(lambda *block: reorder_columns(self.binned, order, *block), self.n_rows, self.n_threads)
        self.used.flat[:] = self.used.take(order)
        if joint:
            bounds[bounds > NO_BOUND] = -NO_BOUND

        picks, seen = np.empty((self.n_columns, 2), np.int64), np.zeros(len(self.binned), np.intp)
        classes, tie = (self.rows_by_class, self.y), int(TIE * UNITS_PER_BIT)
        # A lazy step counts only a few tiles, so it takes many rows to be worth waking a thread.
        parts, tiled = threads_for(32 * self.n_rows, self.n_threads), bounds.reshape(len(seen), -1)
        memo = tally.empty_memo(self.n_rows, self.n_columns, parts)
        for size in range(self.n_columns):
            picks[size], bounds[places[pick]] = (places[pick], joint * relevance[pick]), NO_BOUND
            self._run(parts, tally.tighten_bounds, classes, picks[: size + 1], seen, tiled, memo, tie)
            pick = yield bounds[places] / UNITS_PER_BIT

    def _entropy_given(self, rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
        return self._entropies_given(rows, edges, edges[:0])[0]

    def _entropies_given(self, *grouping: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        out = np.empty((2, *self.used.shape))
        self._run(self.n_threads, tally.conditional_entropies, grouping, out)
        coarse, fine = out.reshape(2, -1)[:, : self.n_columns] / UNITS_PER_BIT
        return coarse, fine

    def _run(self, parts: int, work: Callable[..., None], *arguments: Any) -> None:
        columns, parts = (self.binned, self.used, self.c_log_c), min(parts, len(self.binned))
        map_blocks(lambda part, _: work(columns, *arguments, part, parts), parts, parts)


class _SparseCounts(Counts):
    """`Counts` on the entries of a sparse table. Each measure takes time in proportion to their number."""

    @cached_property
    def n_levels(self) -> int:
        """One more than the highest code."""
        return int(max(self.binned.codes.max(initial=0), self.binned.usual.max())) + 1

    def codes(self, column: int) -> np.ndarray:
        starts, rows, codes, usual = self.binned
        dense, own = np.full(self.n_rows, usual[column]), slice(starts[column], starts[column + 1])
        dense[rows[own]] = codes[own]
        return dense

    def add_up(self, block: int, weights: np.ndarray | None) -> np.ndarray:
        weights = np.ones(self.n_rows) if weights is None else weights
        totals = np.bincount(self.y, weights)
        sums = np.zeros((len(totals), self.n_levels, LANES))
        sparse_tally.add_up(tuple(self.binned), block * LANES, self.y, weights, totals, sums)
        return sums

    def _entropy_given(self, rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
        groups, out = np.empty(self.n_rows, np.uint32), np.empty(self.n_columns)
        groups[rows] = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
        arguments = tuple(self.binned), self.n_levels, groups, self.c_log_c, out
        map_blocks(
            lambda *block: sparse_tally.conditional_entropies(*arguments, *block), len(out), self.n_threads
        )
        return out / UNITS_PER_BIT


def ratio(information: np.ndarray, entropy: np.ndarray) -> np.ndarray:
    """Divide information by an entropy.

    Parameters
    ----------
    information, entropy : ndarray

    Returns
    -------
    ndarray
        0 where both are 0.
    """
    return information / np.maximum(entropy, np.finfo(float).tiny)


def _c_log_c(n_rows: int, corrected: bool) -> np.ndarray:
    """Return (c / n) log c for every count c. An entropy is its value at n, less its sum over the cells."""
    counts = np.arange(n_rows + 1)
    bits = counts * np.log2(np.maximum(counts, 1))
    if corrected:
        # Half a nat off for each occupied cell. Adding as much for each row cancels out of every entropy,
        # and keeps a single row at 0, so that counting can skip it.
        bits[1:] += (counts[1:] - 1) * (np.log2(np.e) / 2)
    return (bits * (UNITS_PER_BIT / n_rows)).astype(np.int64)
