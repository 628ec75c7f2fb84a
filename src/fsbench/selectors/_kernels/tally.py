"""The counting core: the entropies of many columns given one grouping of the rows.

Codes lie in tiles of LANES columns, so that one row of a tile is one cache line. Counting a level within a
group of rows is then a vector comparison per row, which is several times faster than incrementing a table.
Entropies are whole multiples of a tiny unit, so that their sums are exact in any order.

Kernels that call each other must all stay in this file: numba's disk cache watches only a kernel's own file.
"""

import numpy as np

from .native import kernel
from .vectors import BYTE_ROWS, LANES, add_matches

MANY = 63  # a column with a code this high is counted on its own, at a cost that ignores its levels
NO_BOUND = -(2**62)  # below any information: marks a column that cannot be picked


@kernel
def group_rows(codes: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort rows by code, keeping their order within one. Group g is ``rows[edges[g]:edges[g + 1]]``."""
    edges = np.zeros(np.intp(codes.max()) + 3, np.uint32)
    for code in codes:
        edges[np.uintp(code + 2)] += 1
    for g in range(1, len(edges)):
        edges[g] += edges[g - 1]
    grouped = np.empty_like(rows)
    for row in rows:
        place = np.uintp(codes[row] + 1)
        grouped[edges[place]] = row
        edges[place] += 1
    return grouped, edges[:-1]


@kernel
def group_rows_and_classes(codes: np.ndarray, rows_by_class: np.ndarray, y: np.ndarray) -> tuple:
    """Return what `group_rows` does, and finer edges that also part the classes."""
    rows, edges = group_rows(codes, rows_by_class)
    finer = np.zeros(len(rows) + 2, np.uint32)
    size = 1
    for g in range(len(edges) - 1):
        start, stop = np.intp(edges[g]), np.intp(edges[g + 1])
        while start < stop:
            label, end = y[rows[start]], stop
            while start < end:  # bisect for the end of this class
                middle = (start + end) // 2
                start, end = (middle + 1, end) if y[rows[middle]] == label else (start, middle)
            finer[size] = start
            size += 1
    return rows, edges, finer[:size]


@kernel
def _levels(used: np.ndarray) -> np.ndarray:
    """Return the codes that occur in a tile, leaving out its columns with many levels."""
    shared = 0
    for bits in used:
        shared |= max(bits, 0)  # bit MANY is the sign
    levels, size = np.empty(MANY, np.intp), 0
    for level in range(MANY):
        levels[size] = level
        size += shared >> level & 1
    return levels[:size]


@kernel(inline="always")
def _add_counts(
    tile: np.ndarray, rows: np.ndarray, start: int, stop: int, levels: np.ndarray, counts: np.ndarray
) -> None:
    for first in range(start, stop, BYTE_ROWS):
        for at in range(len(levels)):
            add_matches(tile, rows, first, min(first + BYTE_ROWS, stop), levels[at], counts, at)


@kernel
def tabulate(tile: np.ndarray, used: np.ndarray, rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Return counts by group, level and lane. Those of a column with many levels mean nothing."""
    levels = _levels(used)
    counts = np.zeros((len(edges) - 1, len(levels), LANES), np.uint32)
    for g in range(len(counts)):
        _add_counts(tile, rows, np.intp(edges[g]), np.intp(edges[g + 1]), levels, counts[g])
    return counts


@kernel
def add_up(tile: np.ndarray, used: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return sums of the rows' weights by group, code and lane, likewise."""
    top = _levels(used).max() if used.max() > 0 else 0
    sums = np.zeros((groups.max() + 1, top + 1, LANES))
    for i in range(len(tile)):
        for lane in range(len(used)):
            sums[np.uintp(groups[i]), np.uintp(min(tile[i, lane], top)), lane] += weights[i]
    return sums


@kernel
def _tile_entropies(
    tile: np.ndarray, used: np.ndarray, rows: np.ndarray, edges: np.ndarray, c_log_c: np.ndarray
) -> np.ndarray:
    """Return each lane's entropy given the group: the sum of c log c over groups, less that over cells."""
    levels = _levels(used)
    counts = np.zeros((len(levels) + 1, LANES), np.uint32)  # a spare row: levels are read in pairs
    cells = np.zeros(LANES, np.int64)
    groups = 0
    for g in range(len(edges) - 1):
        start, stop = np.intp(edges[g]), np.intp(edges[g + 1])
        if stop - start < 2:
            continue
        groups += c_log_c[stop - start]
        _add_counts(tile, rows, start, stop, levels, counts)
        for pair in range((len(levels) + 1) // 2):
            for lane in range(len(used)):
                cells[lane] += c_log_c[counts[2 * pair, lane]] + c_log_c[counts[2 * pair + 1, lane]]
        counts[:] = 0
    for lane in range(len(used)):
        if used[lane] < 0:
            cells[lane] = _sum_over_cells(tile[:, lane].copy(), rows, edges, c_log_c)
        cells[lane] = groups - cells[lane]
    return cells


@kernel
def _sum_over_cells(codes: np.ndarray, rows: np.ndarray, edges: np.ndarray, c_log_c: np.ndarray) -> int:
    counts = np.zeros(np.intp(codes.max()) + 1, np.uint32)
    total = 0
    for g in range(len(edges) - 1):
        for i in range(edges[g], edges[g + 1]):
            counts[codes[rows[i]]] += 1
        for i in range(edges[g], edges[g + 1]):
            total += c_log_c[counts[codes[rows[i]]]]
            counts[codes[rows[i]]] = 0
    return total


@kernel
def conditional_entropies(
    columns: tuple, rows: np.ndarray, edges: np.ndarray, out: np.ndarray, part: int, parts: int
) -> None:
    """Write H(X | group) to ``out[tile, lane]``, for one thread's part of the tiles."""
    tiles, used, c_log_c = columns
    for t in range(part, len(tiles), parts):
        entropies = _tile_entropies(tiles[t], used[t], rows, edges, c_log_c)
        for lane in range(out.shape[1]):
            out[t, lane] = entropies[lane]


@kernel
def tighten_bounds(
    columns: tuple,
    classes: tuple,
    picks: np.ndarray,
    seen: np.ndarray,
    bounds: np.ndarray,
    tie: int,
    part: int,
    parts: int,
) -> None:
    """Lower ``bounds[tile, lane]`` to I(X;Y|S) plus an offset, while the tile might hold the highest.

    A row of ``picks`` holds the place of a column S, and its offset.
    ``seen[tile]`` counts the picks that the tile has met. This is Fleuret's lazy evaluation, by tile.
    """
    tiles, used, c_log_c = columns
    rows = edges = finer = np.empty(0, np.uint32)
    grouped_by, floor = -1, NO_BOUND
    for t in range(part, len(tiles), parts):
        while seen[t] < len(picks) and bounds[t].max() > floor:
            if grouped_by != seen[t]:
                grouped_by, pick = seen[t], picks[seen[t], 0]
                codes = tiles[pick // LANES, :, pick % LANES].copy()
                rows, edges, finer = group_rows_and_classes(codes, *classes)
            before = _tile_entropies(tiles[t], used[t], rows, edges, c_log_c)
            after = _tile_entropies(tiles[t], used[t], rows, finer, c_log_c)
            for lane in range(bounds.shape[1]):
                bounds[t, lane] = min(bounds[t, lane], before[lane] - after[lane] + picks[seen[t], 1])
            seen[t] += 1
        if seen[t] == len(picks):
            floor = max(floor, bounds[t].max() - 2 * tie)
