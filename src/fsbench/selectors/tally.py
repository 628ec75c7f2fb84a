"""The counting core: the entropies of many columns given one grouping of the rows.

Codes lie in tiles of LANES columns, so that one row of a tile is one cache line. Counting a level within a
group of rows is then a vector comparison per row, which is several times faster than incrementing a table.

Kernels that call each other must all stay in this file: numba's disk cache watches only a kernel's own file.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .native import kernel

LANES = 64
MANY = 63  # a column with a code this high is counted on its own, at a cost that ignores its levels
BYTE_ROWS = 255  # the rows that a counter of one byte can take


def empty_tiles(n_rows: int, n_columns: int, dtype: np.dtype) -> np.ndarray:
    """Return zeroed tiles that start on a cache line, with room to read LANES codes from any row."""
    shape = -(-n_columns // LANES), n_rows, min(n_columns, LANES)
    size = shape[0] * shape[1] * shape[2]
    memory = np.zeros(size + 2 * LANES, dtype)
    start = -memory.ctypes.data % LANES // memory.itemsize
    return memory[start : start + size].reshape(shape)


@intrinsic
def _add_matches(
    _: Any, tile: Any, rows: Any, start: Any, stop: Any, level: Any, counts: Any, at: Any
) -> Any:
    """``counts[at] += (tile[rows[start:stop]] == level).sum(axis=0)``, for up to BYTE_ROWS rows.

    Written as LLVM vectors, which suit any processor, because numba would not keep the sums in registers.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def address(argument: int, *indices: Any) -> Any:
            kind = signature.args[argument]
            array = context.make_array(kind)(context, builder, values[argument])
            return cgutils.get_item_pointer(context, builder, kind, array, indices)

        def vector(element: Any) -> Any:
            return ir.VectorType(context.get_data_type(element), LANES)

        codes, small, wide = vector(tile.dtype), vector(types.uint8), vector(counts.dtype)
        zero, one = cgutils.intp_t(0), cgutils.intp_t(1)
        code = context.cast(builder, values[4], level, tile.dtype)
        wanted = builder.insert_element(codes(None), code, zero)
        wanted = builder.shuffle_vector(wanted, wanted, vector(types.int32)(None))
        total = cgutils.alloca_once_value(builder, small(None))
        with cgutils.for_range_slice(builder, values[2], values[3], one) as (i, _):
            row = context.cast(builder, builder.load(address(1, i)), rows.dtype, types.intp)
            found = builder.load(builder.bitcast(address(0, row, zero), codes.as_pointer()), align=1)
            matches = builder.zext(builder.icmp_unsigned("==", found, wanted), small)
            builder.store(builder.add(builder.load(total), matches), total)
        target = builder.bitcast(address(5, values[6], zero), wide.as_pointer())
        added = builder.add(builder.load(target, align=1), builder.zext(builder.load(total), wide))
        builder.store(added, target, align=1)

    return types.void(tile, rows, types.intp, types.intp, level, counts, types.intp), generate


@kernel
def find_levels(tiles: np.ndarray, used: np.ndarray, start: int, stop: int) -> None:
    """Set a bit in ``used[tile, lane]`` for each code that occurs, with bit MANY for all the high ones."""
    for t in range(start, stop):
        for i in range(tiles.shape[1]):
            for lane in range(tiles.shape[2]):
                used[t, lane] |= 1 << min(np.int64(tiles[t, i, lane]), MANY)


@kernel
def group_rows(codes: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort rows by code, keeping their order within one. Group g is ``rows[edges[g]:edges[g + 1]]``."""
    edges = np.zeros(np.intp(codes.max()) + 3, np.uint32)
    for code in codes:
        edges[code + 2] += 1
    for g in range(1, len(edges)):
        edges[g] += edges[g - 1]
    grouped = np.empty_like(rows)
    for row in rows:
        g = codes[row] + 1
        grouped[edges[g]] = row
        edges[g] += 1
    return grouped, edges[:-1]


@kernel
def split_groups(rows: np.ndarray, edges: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the edges that also part the classes, given groups that are each sorted by class."""
    finer = np.zeros(len(rows) + 2, np.uint32)
    size = 1
    for g in range(len(edges) - 1):
        for i in range(edges[g] + 1, edges[g + 1] + 1):
            finer[size] = i
            size += i == edges[g + 1] or y[rows[i]] != y[rows[i - 1]]
    return finer[:size]


@kernel
def _tile_entropies(
    tile: np.ndarray,
    used: np.ndarray,
    rows: np.ndarray,
    edges: np.ndarray,
    c_log_c: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write each lane's entropy given the group: the sum of c log c over groups, less that over cells."""
    shared = 0
    for bits in used:
        shared |= max(bits, 0)  # bit MANY is the sign
    levels = np.empty(MANY, np.intp)
    n_levels = 0
    for level in range(MANY):
        levels[n_levels] = level
        n_levels += shared >> level & 1
    counts = np.zeros((n_levels, LANES), np.uint32)
    cells = np.zeros(LANES)
    groups = 0.0
    for g in range(len(edges) - 1):
        start, stop = np.intp(edges[g]), np.intp(edges[g + 1])
        if stop - start < 2:
            continue
        groups += c_log_c[stop - start]
        for first in range(start, stop, BYTE_ROWS):
            for at in range(n_levels):
                _add_matches(tile, rows, first, min(first + BYTE_ROWS, stop), levels[at], counts, at)
        for lane in range(tile.shape[1]):
            total = cells[lane]
            for at in range(n_levels):
                total += c_log_c[counts[at, lane]]
            cells[lane] = total
        counts[:] = 0
    for lane in range(tile.shape[1]):
        if used[lane] < 0:
            cells[lane] = _sum_over_cells(tile[:, lane].copy(), rows, edges, c_log_c)
        out[lane] = (groups - cells[lane]) / len(rows)


@kernel
def _sum_over_cells(codes: np.ndarray, rows: np.ndarray, edges: np.ndarray, c_log_c: np.ndarray) -> float:
    counts = np.zeros(np.intp(codes.max()) + 1, np.uint32)
    total = 0.0
    for g in range(len(edges) - 1):
        for i in range(edges[g], edges[g + 1]):
            counts[codes[rows[i]]] += 1
        for i in range(edges[g], edges[g + 1]):
            total += c_log_c[counts[codes[rows[i]]]]
            counts[codes[rows[i]]] = 0
    return total


@kernel
def conditional_entropies(
    tiles: np.ndarray,
    used: np.ndarray,
    rows: np.ndarray,
    edges: np.ndarray,
    c_log_c: np.ndarray,
    out: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Write H(X | group) to ``out[tile, lane]`` for a range of tiles."""
    for t in range(start, stop):
        _tile_entropies(tiles[t], used[t], rows, edges, c_log_c, out[t])
