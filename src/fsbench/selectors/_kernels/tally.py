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
MEMO_ROWS = 2**18  # rows of the groupings that are kept for tiles that catch up later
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
        last, at = min(first + BYTE_ROWS, stop), 0
        while len(levels) - at > 4 or len(levels) - at == 3:  # in threes, but four as two and two
            add_matches(tile, rows, first, last, levels, counts, at, 3)
            at += 3
        while len(levels) - at > 1:
            add_matches(tile, rows, first, last, levels, counts, at, 2)
            at += 2
        if at < len(levels):
            add_matches(tile, rows, first, last, levels, counts, at, 1)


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


@kernel(inline="always")
def _add_entropies(counts: np.ndarray, size: int, c_log_c: np.ndarray, entropies: np.ndarray) -> None:
    """Add a group's c log c to each lane, less that of its cells, and clear the counts."""
    for lane in range(len(entropies)):
        entropies[lane] += c_log_c[size]
    for pair in range(len(counts) // 2):
        for lane in range(len(entropies)):
            entropies[lane] -= c_log_c[counts[2 * pair, lane]] + c_log_c[counts[2 * pair + 1, lane]]
    counts[:] = 0


@kernel
def _tile_entropies(tile: np.ndarray, used: np.ndarray, grouping: tuple, c_log_c: np.ndarray) -> np.ndarray:
    """Return each lane's entropy given the groups, and given the finer ones, from one pass over the rows."""
    (rows, edges, finer), levels = grouping, _levels(used)
    counts = np.zeros((2, (len(levels) + 1) // 2 * 2, LANES), np.uint32)  # levels are read in pairs
    entropies = np.zeros((2, len(used)), np.int64)
    whole, part, given_whole, given_part, f = counts[0], counts[1], entropies[0], entropies[1], 0
    for g in range(len(edges) - 1):
        start, stop = np.intp(edges[g]), np.intp(edges[g + 1])
        if not len(finer) and stop - start > 1:
            _add_counts(tile, rows, start, stop, levels, whole)
        while f + 1 < len(finer) and finer[f] < stop:
            first, last, f = np.intp(finer[f]), np.intp(finer[f + 1]), f + 1
            if last - first > 1:
                _add_counts(tile, rows, first, last, levels, part)
                for level in range(len(levels)):
                    for lane in range(LANES):
                        whole[level, lane] += part[level, lane]
                _add_entropies(part, last - first, c_log_c, given_part)
            elif stop - start > 1:  # a single row has no entropy
                _add_counts(tile, rows, first, last, levels, whole)
        if stop - start > 1:
            _add_entropies(whole, stop - start, c_log_c, given_whole)
    for lane in range(len(used)):
        if used[lane] < 0:
            codes = tile[:, lane].copy()
            given_whole[lane] = _column_entropy(codes, rows, edges, c_log_c)
            given_part[lane] = _column_entropy(codes, rows, finer, c_log_c)
    return entropies


@kernel
def _column_entropy(codes: np.ndarray, rows: np.ndarray, edges: np.ndarray, c_log_c: np.ndarray) -> int:
    counts = np.zeros(np.intp(codes.max()) + 1, np.uint32)
    total = 0
    for g in range(len(edges) - 1):
        total += c_log_c[edges[g + 1] - edges[g]]
        for i in range(edges[g], edges[g + 1]):
            counts[codes[rows[i]]] += 1
        for i in range(edges[g], edges[g + 1]):
            total -= c_log_c[counts[codes[rows[i]]]]
            counts[codes[rows[i]]] = 0
    return total


@kernel
def conditional_entropies(columns: tuple, grouping: tuple, out: np.ndarray, part: int, parts: int) -> None:
    """Write H(X | group) and H(X | finer group) to ``out[:, tile, lane]``, for a thread's part of the tiles.

    ``grouping`` is what `group_rows_and_classes` returns. Its finer edges may be empty.
    """
    tiles, used, c_log_c = columns
    for t in range(part, len(tiles), parts):
        entropies = _tile_entropies(tiles[t], used[t], grouping, c_log_c)
        for lane in range(out.shape[2]):
            out[0, t, lane], out[1, t, lane] = entropies[0, lane], entropies[1, lane]


def empty_memo(n_rows: int, n_columns: int, parts: int) -> tuple[np.ndarray, np.ndarray]:
    """Return room for each thread to remember the groupings of some picks: their sizes, and their arrays."""
    slots = min(n_columns, MEMO_ROWS // n_rows + 1)
    return np.full((parts, slots, 3), -1), np.empty((parts, slots, 3 * n_rows + LANES), np.uint32)


@kernel
def _grouping(tiles: np.ndarray, classes: tuple, pick: int, head: np.ndarray, cells: np.ndarray) -> tuple:
    """Return `group_rows_and_classes` of a column, from a slot of the memo if it is still there."""
    n_rows = tiles.shape[1]
    if head[0] != pick:
        size, codes = 0, tiles[pick // LANES, :, pick % LANES].copy()
        for k, array in enumerate(group_rows_and_classes(codes, *classes)):
            for i in range(len(array)):
                cells[np.uintp(size + i)] = array[i]
            size += len(array)
            head[k] = size
        head[0] = pick
    return cells[:n_rows], cells[n_rows : head[1]], cells[head[1] : head[2]]


@kernel
def tighten_bounds(
    columns: tuple,
    classes: tuple,
    picks: np.ndarray,
    seen: np.ndarray,
    bounds: np.ndarray,
    memo: tuple,
    tie: int,
    part: int,
    parts: int,
) -> None:
    """Lower ``bounds[tile, lane]`` to I(X;Y|S) plus an offset, while the tile might hold the highest.

    A row of ``picks`` holds the place of a column S, and its offset.
    ``seen[tile]`` counts the picks that the tile has met. This is Fleuret's lazy evaluation, by tile.
    """
    tiles, used, c_log_c = columns
    heads, cells, floor = memo[0][part], memo[1][part], NO_BOUND
    for t in range(part, len(tiles), parts):
        while seen[t] < len(picks) and bounds[t].max() > floor:
            slot = seen[t] % len(heads)
            grouping = _grouping(tiles, classes, picks[seen[t], 0], heads[slot], cells[slot])
            given = _tile_entropies(tiles[t], used[t], grouping, c_log_c)
            for lane in range(bounds.shape[1]):
                bounds[t, lane] = min(bounds[t, lane], given[0, lane] - given[1, lane] + picks[seen[t], 1])
            seen[t] += 1
        if seen[t] == len(picks):
            floor = max(floor, bounds[t].max() - 2 * tie)
