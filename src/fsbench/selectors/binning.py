"""Columns as small whole numbers, laid out for counting."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from scipy.special import ndtr, ndtri

from ._kernels import bins
from ._kernels.bins import FEW_LEVELS, SPARE_EDGES
from ._kernels.native import map_blocks, threads_for
from ._kernels.tiles import empty_tiles
from ._kernels.vectors import LANES
from .table import Table

TAIL_STRETCH = 1.3  # moves the cuts of "normal" bins outwards from the quantiles, in normal scores
SAMPLE_ROWS = 512  # place those cuts to within about 0.02 of the rows, at a fraction of the cost of all


class Entries(NamedTuple):
    """The codes of a sparse table, by column.

    Attributes
    ----------
    starts : ndarray of shape (n_columns + 1,)
        Column j has the entries from ``starts[j]`` to ``starts[j + 1]``.
    rows, codes : ndarray
        The row and the code of each entry.
    usual : ndarray of shape (n_columns,)
        The code of the column's other rows, which none of its entries has.
    """

    starts: np.ndarray
    rows: np.ndarray
    codes: np.ndarray
    usual: np.ndarray


def bin_columns(table: Table, n_bins: int, strategy: str, n_jobs: int | None) -> np.ndarray | Entries:
    """Find the bin of every value. Categories keep their levels, and missing values get a last bin.

    Parameters
    ----------
    table : Table
        With NaN for missing values.
    n_bins : int
        Lowered if the average bin would hold under three rows.
    strategy : {"uniform", "quantile", "normal"}
    n_jobs : int or None

    Returns
    -------
    ndarray or Entries
        Tiles for a dense table, and entries for a sparse one. They part the rows alike.
    """
    most = max(table.X.shape[0] // 3, 2)
    n_bins = min(n_bins, most)
    if strategy == "uniform":
        # With ten bins or more, codes get one each anyway.
        kept = table.categorical | _holds_codes(table) if n_bins < FEW_LEVELS else table.categorical
        return _bin_by_width(table, n_bins, kept, n_jobs)
    cuts, rows = np.arange(1.0, n_bins), np.arange(table.X.shape[0])
    if strategy == "quantile":
        few = FEW_LEVELS * _holds_codes(table)
        return _bin_by_rank(table, rows, (np.zeros(len(few)), cuts, few), np.int64, n_jobs)
    # Measuring from the end nearest to 0 spends the short keys' six digits on what varies.
    origins = np.clip(0, table.low, table.high).astype(float)
    rule = (
        origins,
        n_bins * ndtr(TAIL_STRETCH * ndtri(cuts / n_bins)),
        np.full(len(origins), min(FEW_LEVELS, most)),
    )
    return _bin_by_rank(table, _sample(len(rows), max(SAMPLE_ROWS, 50 * n_bins)), rule, np.int32, n_jobs)


def _sample(n_rows: int, size: int) -> np.ndarray:
    """Return one row from each of ``size`` equal stretches, at places that follow no short period.

    A table of up to twice that size gives all its rows, so that their order does not matter.
    """
    if n_rows <= 2 * size:
        return np.arange(n_rows)
    bounds = np.arange(size + 1) * n_rows // size
    return bounds[:-1] + (np.arange(size) ** 2 * np.sqrt(2) % 1 * np.diff(bounds)).astype(np.intp)


def _bin_by_width(table: Table, n_bins: int, kept: np.ndarray, n_jobs: int | None) -> np.ndarray | Entries:
    X = table.X
    # Halving is exact, and keeps the widest range finite.
    low, high = table.low.astype(float) / 2, table.high.astype(float) / 2
    top = 2 * np.where(kept, high - low, (table.high > table.low) * (n_bins - 1) / 2)
    rule = low, np.where(kept, 0.5, (high - low) / n_bins), top
    dtype = np.min_scalar_type(int(top.max()) + bool(len(table.incomplete)))
    if issparse(X):
        X, codes = X.tocsc(), (np.empty(X.nnz, dtype), np.empty(len(low), dtype))
        bins.bin_entries_by_width(X.data, X.indptr, rule, codes)
        return _unusual_entries(X.indptr, X.indices, *codes)
    tiles = empty_tiles(len(X), len(low), dtype)
    map_blocks(
        lambda *rows: bins.bin_rows_by_width(X, rule, *rows, tiles), len(X), threads_for(X.size, n_jobs)
    )
    return tiles


def _bin_by_rank(
    table: Table, rows: np.ndarray, rule: tuple, key_type: Any, n_jobs: int | None
) -> np.ndarray | Entries:
    """Find edges on some rows, and bin all by them. ``rule`` has the origins, cuts and few levels."""
    X, (n_rows, n_columns) = table.X, table.X.shape
    origins, cuts, few = rule
    dtype = np.min_scalar_type(int(table.high[table.categorical].max(initial=len(cuts) + SPARE_EDGES)))
    if issparse(X):
        X, codes = X.tocsc(), (np.empty(X.nnz, dtype), np.empty(n_columns, dtype))
        sampled, keys = np.isin(np.arange(n_rows), rows), np.empty(len(rows), key_type)
        bins.bin_entries_by_rank((X.data, X.indices, X.indptr), sampled, rule, keys, codes)
        return _unusual_entries(X.indptr, X.indices, *codes)

    tiles = empty_tiles(n_rows, n_columns, dtype)
    edges = np.full((len(tiles), len(cuts) + SPARE_EDGES, LANES), np.iinfo(key_type).max, key_type)
    n_edges = np.full(len(tiles), int(len(table.incomplete) > 0))  # only a missing value reaches a spare edge

    def find_edges(start: int, stop: int) -> None:
        space = np.empty((tiles.shape[2], len(rows)), key_type)
        for t in range(start, stop):
            keys = space[: n_columns - t * LANES]
            bins.write_keys(X, origins, t, rows, keys)
            keys.sort()
            n_edges[t] += bins.find_edges(keys, cuts, few[t * LANES :], edges[t])

    map_blocks(find_edges, len(tiles), threads_for(len(rows) * n_columns, n_jobs))
    by_edges = origins, edges, n_edges
    map_blocks(
        lambda *block: bins.bin_rows_by_edges(X, by_edges, *block, tiles), n_rows, threads_for(X.size, n_jobs)
    )
    for columns in table.batches(table.categorical):
        tiles[columns // LANES, :, columns % LANES] = X[:, columns].T
    return tiles


def _unusual_entries(starts: np.ndarray, rows: np.ndarray, codes: np.ndarray, usual: np.ndarray) -> Entries:
    unusual = np.flatnonzero(codes != np.repeat(usual, np.diff(starts)))
    return Entries(np.searchsorted(unusual, starts), rows[unusual].astype(np.uint32), codes[unusual], usual)


def _holds_codes(table: Table) -> np.ndarray:
    X, holds = table.X, (table.low >= 0) & (table.high < FEW_LEVELS) & (table.high == np.floor(table.high))
    if issparse(X):
        holds[X.indices[X.data > np.floor(X.data)]] = False
        return holds
    for columns in table.batches(holds):
        values = X[:, columns]
        holds[columns] = ~(values > np.floor(values)).any(axis=0)
    return holds
