"""Values into bins, by equal width or by rank.

Ranks are taken of integer keys that sort as the values do. Keys of 32 bits hold a value's first six digits,
and sort twice as fast as the exact ones of 64 bits. The helpers that run several times per column do without
numba's reference counts (``_nrt``), which would double their cost.
"""

from typing import Any

import numpy as np

from .native import kernel
from .vectors import LANES, SIDE, count_reached, prefetch, transpose_square

FEW_LEVELS = 10  # a column of this many codes is taken as already binned
SPARE_EDGES = FEW_LEVELS + 2  # room for the edges around so many values, and one for missing ones
BLOCK_ROWS = 256  # a block of a tile that stays in the fastest cache
ROWS_AHEAD = 8  # the processor does not foresee a walk down a band of columns
LARGEST = 2**63 - 1
KEY_ROWS = 64  # the same for keys, which are wider


@kernel
def _transpose(source: np.ndarray, n_rows: int, n_columns: int, target: np.ndarray, k: int, m: int) -> None:
    """``target[k:, m:] = source[:n_rows, :n_columns].T``, for arrays in C order."""
    if min(n_rows, n_columns) < SIDE:
        for i in range(n_rows):
            for j in range(n_columns):
                target[np.uintp(k + j), np.uintp(m + i)] = source[i, j]
        return
    for column in range(0, n_columns, SIDE):
        for row in range(0, n_rows, SIDE):
            i, j = min(row, n_rows - SIDE), min(column, n_columns - SIDE)  # the last squares overlap
            transpose_square(source, i, j, target, k + j, m + i)


@kernel(inline="always")
def _width_code(value: float, low: float, width: float, per_unit: float, top: float) -> np.int32:
    """Compare with the nearest edge, so that a value on it goes where KBinsDiscretizer puts it."""
    half = value * 0.5
    edge = np.rint((half - low) * per_unit)
    code = edge - 1.0 if half < edge * width + low else edge
    code = code if code > 0.0 else 0.0  # also catches the NaN of a constant column
    code = code if code < top else top
    return np.int32(code if value == value else top + 1.0)


@kernel
def bin_rows_by_width(X: np.ndarray, rule: tuple, start: int, stop: int, tiles: np.ndarray) -> None:
    """Write the codes of a range of rows. ``rule`` has each column's low / 2, width / 2 and top code."""
    low, width, top = rule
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
                        tiles[t, i, lane] = _width_code(X[i, j], low[j], width[j], per_unit[j], top[j])
            else:
                for lane in range(n_lanes):
                    j = np.uintp(t * LANES + lane)
                    a, b, c, d = low[j], width[j], per_unit[j], top[j]
                    for row in range(n_rows):
                        block[lane, row] = _width_code(X[np.uintp(first + row), j], a, b, c, d)
                _transpose(block, n_lanes, n_rows, tiles[t], first, 0)


@kernel
def bin_entries_by_width(values: np.ndarray, starts: np.ndarray, rule: tuple, codes: tuple) -> None:
    """Write the codes of a sparse matrix's entries, given by column, and of each column's zeros."""
    (low, width, top), (of_entries, of_zeros) = rule, codes
    for j in range(len(of_zeros)):
        of_zeros[j] = _width_code(0.0, low[j], width[j], 1 / width[j], top[j])
        for at in range(starts[j], starts[j + 1]):
            of_entries[at] = _width_code(values[at], low[j], width[j], 1 / width[j], top[j])


@kernel(inline="always")
def _key(value: float, origin: float, n_bits: int) -> Any:
    """Return a signed key of so many bits: 0 for the origin, and the largest of all for NaN."""
    bits: Any = np.float64(value - origin + 0.0).view(np.int64)  # adding 0 turns -0.0 into 0.0
    bits = bits ^ (bits >> 63 & LARGEST) if value == value else LARGEST
    return bits >> 64 - n_bits


@kernel
def _key_block(
    X: np.ndarray,
    origins: np.ndarray,
    t: int,
    rows: Any,
    start: int,
    size: int,
    block: np.ndarray,
    spare: np.ndarray,
) -> None:
    """Fill ``block[row, lane]`` with tile t's keys in ``rows[start:start + size]``. None is all rows."""
    n_lanes, n_bits = min(LANES, X.shape[1] - t * LANES), np.iinfo(block.dtype).bits
    if X.strides[1] <= X.strides[0]:
        for row in range(size):
            i = np.uintp(start + row if rows is None else rows[start + row])
            ahead = start + row + ROWS_AHEAD
            prefetch(X, ahead if rows is None else rows[min(ahead, len(rows) - 1)], t * LANES)
            for lane in range(n_lanes):
                j = np.uintp(t * LANES + lane)
                block[row, lane] = _key(X[i, j], origins[j], n_bits)
    else:
        for lane in range(n_lanes):
            j = np.uintp(t * LANES + lane)
            origin = origins[j]
            for row in range(size):
                i = np.uintp(start + row if rows is None else rows[np.uintp(start + row)])
                spare[lane, row] = _key(X[i, j], origin, n_bits)
        _transpose(spare, n_lanes, size, block, 0, 0)


@kernel
def write_keys(X: np.ndarray, origins: np.ndarray, t: int, rows: np.ndarray, keys: np.ndarray) -> None:
    """Write the keys of tile t in some rows to ``keys[lane]``."""
    block, spare = np.empty((KEY_ROWS, LANES), keys.dtype), np.empty((LANES, KEY_ROWS), keys.dtype)
    for start in range(0, len(rows), KEY_ROWS):
        size = min(KEY_ROWS, len(rows) - start)
        _key_block(X, origins, t, rows, start, size, block, spare)
        _transpose(block, size, len(keys), keys, 0, start)


@kernel(inline="always")
def _count_below(ordered: np.ndarray, key: int) -> int:
    base, size = 0, len(ordered)
    while size > 1:  # a bisection without branches, which the processor could not predict
        half = size >> 1
        base += half * (ordered[np.uintp(base + half - 1)] < key)
        size -= half
    return base + (size > 0 and ordered[np.uintp(base)] < key)


@kernel(_nrt=False)
def _run(ordered: np.ndarray, n_zeros: int, place: int) -> tuple:
    """Return the key at a place in a sorted column, and the range of places that hold it.

    The column is ``ordered`` with ``n_zeros`` more zeros.
    """
    if not n_zeros:
        key = np.int64(ordered[place])
        if (
            (place == 0 or ordered[place - 1] != key)
            and place + 1 < len(ordered)
            and ordered[place + 1] != key
        ):
            return key, place, place + 1
    else:
        past = place - _count_below(ordered, 0)
        key = np.int64(0 if 0 <= past < n_zeros else ordered[place - n_zeros * (past > 0)])
    start, stop = _count_below(ordered, key), _count_below(ordered, key + 1)
    return key, start + n_zeros * (key > 0), stop + n_zeros * (key >= 0)


@kernel(_nrt=False)
def _edge_before(ordered: np.ndarray, n_zeros: int, place: int) -> int:
    """Part two neighbouring runs, so that a value between them, unseen in the sample, joins the shorter."""
    (below, start, _), (above, _, stop) = _run(ordered, n_zeros, place - 1), _run(ordered, n_zeros, place)
    return below + 1 if place - start > stop - place else above


@kernel(_nrt=False)
def _find_edges(ordered: np.ndarray, n_zeros: int, cuts: np.ndarray, few: int, edges: np.ndarray) -> int:
    """Write the lowest key of each bin but the first, and return their number.

    A column of at most ``few`` values gets a bin for each. In any other, a run of equal values goes above a
    cut if its mean rank exceeds ``cut / n_bins`` of the rows.
    """
    missing = np.iinfo(ordered.dtype).max
    n_stored = _count_below(ordered, missing) if len(ordered) and ordered[-1] == missing else len(ordered)
    n_values, n_bins = n_stored + n_zeros, len(cuts) + 1
    size = place = 0
    while place < n_values and size < few:
        size, place = size + 1, _run(ordered, n_zeros, place)[2]
    if place == n_values:
        place = 0
        for at in range(size):
            key, _, stop = _run(ordered, n_zeros, place)
            edges[at], place = _edge_before(ordered, n_zeros, place) if at else key, stop
            edges[at + 1] = key + 1  # unseen values beyond either end get a bin too
        return size + (size > 0)
    size = place = 0
    for cut in cuts:
        _, start, stop = _run(ordered, n_zeros, min(int(n_values * cut / n_bins), n_values - 1))
        start = start if (start + stop + 1) * n_bins > 2 * n_values * cut else stop
        if place < start < n_values:
            edges[size], place = _edge_before(ordered, n_zeros, start), start
            size += 1
    return size


@kernel
def find_edges(ordered: np.ndarray, cuts: np.ndarray, few: np.ndarray, edges: np.ndarray) -> int:
    """Write ``edges[:, lane]`` for each row of sorted keys, and return the most that any has."""
    most = 0
    for lane in range(len(ordered)):
        most = max(most, _find_edges(ordered[lane], 0, cuts, few[lane], edges[:, lane]))
    return most


@kernel
def bin_rows_by_edges(X: np.ndarray, rule: tuple, start: int, stop: int, tiles: np.ndarray) -> None:
    """Write the codes of a range of rows: how many of ``edges[t, :n_edges[t], lane]`` a key reaches."""
    origins, edges, n_edges = rule
    block, spare = np.zeros((KEY_ROWS, LANES), edges.dtype), np.empty((LANES, KEY_ROWS), edges.dtype)
    codes, narrow = np.empty((KEY_ROWS, LANES), tiles.dtype), tiles.shape[2] < LANES
    for first in range(start, stop, KEY_ROWS):
        size = min(KEY_ROWS, stop - first)
        for t in range(len(tiles)):
            _key_block(X, origins, t, None, first, size, block, spare)
            own, target = edges[t], codes if narrow else tiles[t, first:]
            for row in range(size):
                count_reached(block, row, own, n_edges[t], target)
            for row in range(size if narrow else 0):
                for lane in range(tiles.shape[2]):
                    tiles[t, np.uintp(first + row), lane] = codes[row, lane]


@kernel
def bin_entries_by_rank(
    columns: tuple, sampled: np.ndarray, rule: tuple, keys: np.ndarray, codes: tuple
) -> None:
    """As `bin_entries_by_width`, with edges from the ``sampled`` rows. ``keys`` has room for those."""
    (values, rows, starts), (origins, cuts, few), (of_entries, of_zeros) = columns, rule, codes
    edges, limits = np.empty(len(cuts) + SPARE_EDGES, keys.dtype), np.iinfo(keys.dtype)
    for j in range(len(of_zeros)):
        size = 0
        for at in range(starts[j], starts[j + 1]):
            if sampled[rows[at]]:
                keys[size] = _key(values[at], origins[j], limits.bits)
                size += 1
        n_edges = _find_edges(np.sort(keys[:size]), len(keys) - size, cuts, few[j], edges)
        own = edges[:n_edges]
        of_zeros[j] = _count_below(own, 1)
        for at in range(starts[j], starts[j + 1]):
            of_entries[at] = (
                n_edges + 1
                if np.isnan(values[at])
                else _count_below(own, _key(values[at], origins[j], limits.bits) + 1)
            )
