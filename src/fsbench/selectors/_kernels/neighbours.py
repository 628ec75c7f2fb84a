"""Neighbours by Manhattan distance, and the differences to them: the core of the Relief family.

Numbers are whole steps on a grid, so distances are exact. The same code serves a coarse grid of 16 bits and
a fine one of 64. A batch of rows, one to a vector lane, meets every other row in turn.

Kernels that call each other must all stay in this file: numba's disk cache watches only a kernel's own file.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .native import kernel

LINE = 64  # bytes in a cache line
LANES = 32  # rows in a batch
TOGETHER = 4  # other rows that share one pass over the batch
CHUNK = 32  # other rows whose distances stay in the fastest cache
BLOCK = 256  # other rows whose values stay in the second cache
HIT, MISS = 1, 2
FAR = 2**63 - 1  # the distance to a row of the same group


class Space(NamedTuple):
    """The rows among which neighbours are sought, in arrays from `padded`.

    Attributes
    ----------
    numbers : ndarray of uint16 or uint64
        Values from 0 to ``steps``.
    codes : ndarray of uint32
        Categories. Unequal levels are ``mismatch`` steps apart.
    totals : ndarray of int64
        Each row's sum of numbers.
    groups : ndarray of int64
        Rows of one group are never neighbours. Without groups, each row has its own.
    n_rows : int
        Rows before padding.
    steps : int
    mismatch : int
        An even number.
    span : int
        How many numbers can be added up within their own type.
    """

    numbers: np.ndarray
    codes: np.ndarray
    totals: np.ndarray
    groups: np.ndarray
    n_rows: int
    steps: int
    mismatch: int
    span: int


def padded(n_rows: int, n_columns: int, dtype: np.dtype) -> np.ndarray:
    """Return zeros in whole batches of rows and whole cache lines, so that no loop has a scalar remainder."""
    per_line = LINE // dtype.itemsize
    shape = n_rows + -n_rows % LANES, n_columns + -n_columns % per_line
    memory = np.zeros(shape[0] * shape[1] + per_line, dtype)
    start = -memory.ctypes.data % LINE // memory.itemsize
    return memory[start : start + shape[0] * shape[1]].reshape(shape)


@kernel
def round_to_grid(
    X: np.ndarray, rows: np.ndarray, low: np.ndarray, width: np.ndarray, steps: int, out: np.ndarray
) -> np.ndarray:
    """Write ``(X[rows] - low) / width * steps``, rounded, to ``out``, and return the sums of its rows."""
    totals = np.zeros(len(out), np.int64)
    for i, row in enumerate(rows):
        total = np.int64(0)
        for j in range(X.shape[1]):
            step = np.int64((X[row, j] - low[j]) / width[j] * steps + 0.5)
            out[i, j] = step
            total += step
        totals[i] = total
    return totals


def _summing(combine: Callable[[Any, Any, Any], Any]) -> Any:
    """Return a function that adds ``combine(a, b)`` over the columns in words start..stop to ``out[at:]``.

    It pairs the rows of a batch with TOGETHER rows of ``values``, from ``first`` on. Written as LLVM vectors,
    which suit any processor, because numba would not keep the sums in registers.
    """

    @intrinsic
    def add_sums(
        _: Any, batch: Any, values: Any, first: Any, start: Any, stop: Any, out: Any, at: Any
    ) -> Any:
        bits = values.dtype.bitwidth
        word = ir.IntType(64)
        words, items = ir.VectorType(word, LANES), ir.VectorType(ir.IntType(bits), LANES * 64 // bits)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            def pointer(argument: int, row: Any, to: Any) -> Any:
                kind = signature.args[argument]
                array = context.make_array(kind)(context, builder, arguments[argument])
                item = cgutils.get_item_pointer(context, builder, kind, array, [row, word(0)])
                return builder.bitcast(item, to.as_pointer())

            rows = [pointer(1, builder.add(arguments[2], word(r)), word) for r in range(TOGETHER)]
            sums = [cgutils.alloca_once_value(builder, items(None)) for _ in rows]
            with cgutils.for_range_slice(builder, arguments[3], arguments[4], word(1)) as (w, _):
                own = builder.load(pointer(0, w, items), align=8)
                for row, total in zip(rows, sums, strict=True):
                    other = builder.load(builder.gep(row, [w], source_etype=word), typ=word)
                    other = builder.insert_element(words(None), other, word(0))
                    other = builder.shuffle_vector(other, other, ir.VectorType(ir.IntType(32), LANES)(None))
                    term = combine(builder, own, builder.bitcast(other, items))
                    builder.store(builder.add(builder.load(total), term), total)
            for r, total in enumerate(sums):
                packed = builder.bitcast(builder.load(total), words)
                target = pointer(5, builder.add(arguments[6], word(r)), words)
                result = builder.load(target, align=8)
                for shift in range(0, 64, bits):
                    item = builder.lshr(packed, words([shift] * LANES))
                    result = builder.add(result, builder.and_(item, words([2**bits - 1] * LANES)))
                builder.store(result, target, align=8)

        return types.void(batch, values, types.intp, types.intp, types.intp, out, types.intp), generate

    return add_sums


_add_minima = _summing(lambda builder, a, b: builder.select(builder.icmp_unsigned("<", a, b), a, b))
_add_mismatches = _summing(lambda builder, a, b: builder.zext(builder.icmp_unsigned("!=", a, b), a.type))


@kernel
def _cache_aligned(n_rows: int) -> np.ndarray:
    memory = np.empty(n_rows * LANES + 8, np.int64)
    start = -np.int64(memory.ctypes.data) % LINE // 8
    return memory[start : start + n_rows * LANES].reshape(n_rows, LANES)


@kernel
def _batch(values: np.ndarray, first: int) -> np.ndarray:
    """Return the words × lanes of the rows from ``first`` on."""
    words = values.reshape(-1).view(np.int64).reshape(len(values), values.shape[1] * values.itemsize // 8)
    batch = _cache_aligned(words.shape[1])
    for w in range(len(batch)):
        for lane in range(LANES):
            batch[w, lane] = words[np.uintp(first + lane), w]
    return batch


@kernel(_nrt=False)
def _measure(
    space: Space, first: int, numbers: np.ndarray, codes: np.ndarray, start: int, out: np.ndarray
) -> None:
    """Write to ``out[t]`` the distances from row start + t to the batch that begins with row ``first``."""
    for t in range(len(out)):
        for lane in range(LANES):
            out[t, lane] = 0
    if len(codes):
        for t in range(0, len(out), TOGETHER):
            _add_mismatches(codes, space.codes, start + t, 0, len(codes), out, t)
        for t in range(len(out)):
            for lane in range(LANES):
                out[t, lane] *= -(space.mismatch // 2)
    # |a - b| = a + b - 2 min(a, b), and the minimum is a single vector instruction.
    for t in range(0, len(out), TOGETHER):
        for w in range(0, len(numbers), space.span):
            _add_minima(numbers, space.numbers, start + t, w, min(w + space.span, len(numbers)), out, t)
    totals, groups = space.totals[first:], space.groups[first:]
    for t in range(len(out)):
        total, group = space.totals[start + t], space.groups[start + t]
        for lane in range(LANES):
            out[t, lane] = FAR if groups[lane] == group else totals[lane] + total - 2 * out[t, lane]


@kernel
def nearest(space: Space, edges: np.ndarray, n_neighbors: int, start: int, stop: int) -> np.ndarray:
    """Find the nearest rows in each class for rows start..stop. Of equally near rows the earlier counts.

    Parameters
    ----------
    space : Space
    edges : ndarray
        Class c holds the rows ``edges[c]:edges[c + 1]``.
    n_neighbors : int
    start, stop : int
        ``start`` is a multiple of LANES.

    Returns
    -------
    ndarray of shape (stop - start, classes, n_neighbors)
        Nearest first, and -1 where the class has no more.
    """
    # A distance and its row share one number, so a few minima and maxima keep every lane's list sorted.
    row_bits = int(np.log2(space.n_rows)) + 1
    longest = space.steps * (space.numbers.shape[1] + space.codes.shape[1])
    dropped = max(int(np.log2(longest)) + row_bits - 61, int(np.log2(space.steps)) - 33, 0)
    half = (1 << dropped) >> 1  # distances are compared to about ten digits, beyond which they tie

    found = np.empty((stop - start, len(edges) - 1, n_neighbors), np.intp)
    distances, best = _cache_aligned(CHUNK), _cache_aligned(n_neighbors)
    keys, to_beat = np.empty(LANES, np.int64), np.empty(LANES, np.int64)
    for first in range(start, stop, LANES):
        numbers, codes = _batch(space.numbers, first), _batch(space.codes, first)
        n_lanes = min(LANES, stop - first)  # short loops of a fixed length would be unrolled, not vectorised
        for c in range(len(edges) - 1):
            best[:] = to_beat[:] = FAR
            for row in range(edges[c], edges[c + 1]):
                t = np.uintp(row % CHUNK)
                if t == 0:
                    _measure(space, first, numbers, codes, row, distances)
                n_nearer = 0
                for lane in range(n_lanes):
                    n_nearer += distances[t, lane] < to_beat[lane]
                if not n_nearer:
                    continue
                for lane in range(LANES):
                    distance = distances[t, lane]
                    keys[lane] = FAR if distance == FAR else (distance + half) >> dropped << row_bits | row
                for place in range(n_neighbors):
                    for lane in range(LANES):
                        held, key = best[place, lane], keys[lane]
                        best[place, lane], keys[lane] = min(held, key), max(held, key)
                for lane in range(n_lanes):
                    last = best[np.uintp(n_neighbors - 1), lane]
                    to_beat[lane] = FAR if last == FAR else last >> row_bits << dropped
            for lane in range(n_lanes):
                for place in range(n_neighbors):
                    key = best[place, lane]
                    found[first - start + lane, c, place] = -1 if key == FAR else key & ((1 << row_bits) - 1)
    return found


@kernel(_nrt=False, fastmath={"contract"})
def _add_differences(
    space: Space, row: int, others: np.ndarray, share: float, partial: np.ndarray, out: np.ndarray
) -> None:
    """Add to ``out`` the differences from a row to others, times a share. ``partial`` is a row of zeros."""
    numbers, codes, own = space.numbers, space.codes, np.uintp(row)
    for start in range(0, len(others), space.span):
        stop = min(start + space.span, len(others))
        for t in range(start, stop - 3, 4):  # four at a time, to pass over the sums less often
            rows = (
                np.uintp(others[t]),
                np.uintp(others[t + 1]),
                np.uintp(others[t + 2]),
                np.uintp(others[t + 3]),
            )
            for j in range(len(partial)):
                total = partial[j]
                for other in rows:
                    total += _difference(numbers[own, j], numbers[other, j])
                partial[j] = total
        for other in others[stop - (stop - start) % 4 : stop]:
            for j in range(len(partial)):
                partial[j] += _difference(numbers[own, j], numbers[np.uintp(other), j])
        for j in range(len(partial)):
            out[j] += share * partial[j]
            partial[j] = 0
    for other in others[: len(others) if codes.size else 0]:
        for j in range(codes.shape[1]):
            unequal = codes[own, j] != codes[np.uintp(other), j]
            out[np.uintp(len(partial) + j)] += share * space.mismatch if unequal else 0.0


@kernel(inline="always")
def _difference(a: int, b: int) -> int:
    return max(a, b) - min(a, b)


@kernel
def sum_differences(space: Space, start: int, others: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Sum the differences from row start + i to the rows ``others[i, c]``, times ``shares[i, c]``.

    Parameters
    ----------
    space : Space
    start : int
    others : ndarray of shape (rows, sets, size)
        Each set may end in -1s.
    shares : ndarray of shape (rows, sets)

    Returns
    -------
    ndarray
        In steps, for the columns of numbers and then those of codes.
    """
    sums, partial = np.zeros(space.numbers.shape[1] + space.codes.shape[1]), np.zeros_like(space.numbers[0])
    for i in range(len(others)):
        for c in range(others.shape[1]):
            count = others.shape[2]
            while count and others[i, c, count - 1] < 0:
                count -= 1
            _add_differences(space, start + i, others[i, c, :count], shares[i, c], partial, sums)
    return sums


@kernel
def multisurf_sums(space: Space, y: np.ndarray, start: int, stop: int) -> np.ndarray:
    """Sum, over rows start..stop, the mean difference to their near misses less that to their near hits.

    Parameters
    ----------
    space : Space
    y : ndarray of float
        Padded like the rows. Two rows are a hit if it differs by less than 1.
    start, stop : int
        ``start`` is a multiple of LANES.

    Returns
    -------
    ndarray
        As for `sum_differences`.
    """
    sums, partial = np.zeros(space.numbers.shape[1] + space.codes.shape[1]), np.zeros_like(space.numbers[0])
    distances, kinds = _cache_aligned(len(y)), np.empty((space.n_rows, LANES), np.uint8)
    hits, misses = np.empty(BLOCK + 1, np.intp), np.empty(BLOCK + 1, np.intp)
    for first in range(start, stop, LANES):
        numbers, codes = _batch(space.numbers, first), _batch(space.codes, first)
        for row in range(0, len(y), CHUNK):
            _measure(space, first, numbers, codes, row, distances[row : row + CHUNK])
        radius, own = _radii(distances[: space.n_rows], space.steps), y[first : first + LANES]
        n_hits, n_misses = np.zeros(LANES, np.int64), np.zeros(LANES, np.int64)
        for row in range(space.n_rows):
            label = y[row]
            for lane in range(LANES):
                kind = HIT if abs(own[lane] - label) < 1 else MISS
                kinds[row, lane] = kind if distances[row, lane] < radius[lane] else 0
            for lane in range(LANES):
                n_hits[lane] += kinds[row, lane] == HIT
                n_misses[lane] += kinds[row, lane] == MISS
        for block in range(0, space.n_rows, BLOCK):
            for lane in range(min(LANES, stop - first)):
                h = m = np.uintp(0)
                for row in range(block, min(block + BLOCK, space.n_rows)):
                    kind = kinds[np.uintp(row), lane]
                    hits[h] = misses[m] = row
                    h, m = h + np.uintp(kind == HIT), m + np.uintp(kind == MISS)
                _add_differences(space, first + lane, hits[:h], -1 / n_hits[lane], partial, sums)
                _add_differences(space, first + lane, misses[:m], 1 / n_misses[lane], partial, sums)
    return sums


@kernel
def _radii(distances: np.ndarray, steps: int) -> np.ndarray:
    """Return each lane's mean distance less half its standard deviation, and less a rounding error."""
    count, mean, squares = np.zeros(LANES), np.zeros(LANES), np.zeros(LANES)
    for row in range(len(distances)):
        for lane in range(LANES):
            counts = distances[row, lane] != FAR
            count[lane] += counts
            mean[lane] += counts * np.float64(distances[row, lane])
    mean /= count
    for row in range(len(distances)):
        for lane in range(LANES):
            squares[lane] += (distances[row, lane] != FAR) * (distances[row, lane] - mean[lane]) ** 2
    return mean - np.sqrt(squares / count) / 2 - 1e-10 * steps
