"""Columns as small whole numbers, laid out for counting."""

import numpy as np
from scipy.stats import rankdata

from ._kernels.native import kernel, map_blocks, require_memory, threads_for
from ._kernels.tally import LANES
from ._kernels.tiles import empty_tiles
from .table import Table

TOP_CODE = 9  # a column of whole numbers from 0 to this is taken as already binned
BATCH_CELLS = 2**18  # NumPy gets X in batches this large, so that its temporaries stay small
BLOCK_ROWS = 256  # a block of a tile that stays in the fastest cache


def bin_count(n_rows: int, n_bins: int) -> int:
    """Return ``n_bins``, or fewer if the average bin would hold under three rows."""
    return max(min(n_rows // 3, n_bins), 2)


def bin_columns(table: Table, n_bins: int, strategy: str, n_jobs: int | None) -> np.ndarray:
    """Return the bin of every value, as tiles."""
    X = table.X
    n_bins = bin_count(len(X), n_bins)
    kept = table.categorical
    if strategy == "quantile" or n_bins <= TOP_CODE:  # otherwise codes get a bin each anyway
        kept = kept | _holds_codes(table)

    # Halving is exact, and keeps the widest range finite.
    low, high = table.low.astype(float) / 2, table.high.astype(float) / 2
    width = np.where(kept, 0.5, (high - low) / n_bins)
    top = 2 * np.where(kept, high - low, table.varying * (n_bins - 1) / 2)
    dtype = np.min_scalar_type(int(top.max()))
    require_memory(X.size * dtype.itemsize, "Binning the table")
    tiles = empty_tiles(len(X), X.shape[1], dtype)
    map_blocks(
        lambda start, stop: _bin_rows(X, low, width, top, start, stop, tiles),
        len(X),
        threads_for(X.size, n_jobs),
    )
    if strategy == "quantile":
        for columns in _batches(table.varying & ~kept, len(X)):
            # Equal values share their mean rank, so even a column that is nearly all zeros gets two bins.
            ranks = rankdata(X[:, columns], axis=0)
            tiles[columns // LANES, :, columns % LANES] = np.ceil(ranks * n_bins / len(X)).T - 1
    return tiles


def _holds_codes(table: Table) -> np.ndarray:
    holds = (table.low >= 0) & (table.high <= TOP_CODE) & (table.high == np.floor(table.high))
    for columns in _batches(holds, len(table.X)):
        values = table.X[:, columns]
        holds[columns] = (values == np.floor(values)).all(axis=0)
    return holds


def _batches(wanted: np.ndarray, n_rows: int) -> list[np.ndarray]:
    columns = np.flatnonzero(wanted)
    size = BATCH_CELLS // n_rows + 1
    return [columns[start : start + size] for start in range(0, len(columns), size)]


@kernel(inline="always")
def _code(value: float, low: float, width: float, per_unit: float, top: float) -> np.int32:
    """Compare with the nearest edge, so that a value on it goes where KBinsDiscretizer puts it."""
    half = value * 0.5
    edge = np.rint((half - low) * per_unit)
    code = edge - 1.0 if half < edge * width + low else edge
    code = code if code > 0.0 else 0.0  # also catches the NaN of a constant column
    return np.int32(code if code < top else top)


@kernel
def _bin_rows(
    X: np.ndarray,
    low: np.ndarray,
    width: np.ndarray,
    top: np.ndarray,
    start: int,
    stop: int,
    tiles: np.ndarray,
) -> None:
    per_unit = 1 / width
    block = np.empty((LANES, BLOCK_ROWS), tiles.dtype)
    for first in range(start, stop, BLOCK_ROWS):
        n_rows = min(BLOCK_ROWS, stop - first)
        for t in range(len(tiles)):
            n_lanes = min(LANES, X.shape[1] - t * LANES)
            # Unsigned indices need no check for wrapping around, which lets the loops use vectors.
            if X.strides[1] <= X.strides[0]:
                for row in range(n_rows):
                    i = np.uintp(first + row)
                    for lane in range(n_lanes):
                        j = np.uintp(t * LANES + lane)
                        tiles[t, i, lane] = _code(X[i, j], low[j], width[j], per_unit[j], top[j])
            else:
                for lane in range(n_lanes):
                    j = np.uintp(t * LANES + lane)
                    rule = low[j], width[j], per_unit[j], top[j]
                    for row in range(n_rows):
                        block[lane, row] = _code(
                            X[np.uintp(first + row), j], rule[0], rule[1], rule[2], rule[3]
                        )
                for row in range(n_rows):
                    for lane in range(n_lanes):
                        tiles[t, np.uintp(first + row), lane] = block[lane, row]
