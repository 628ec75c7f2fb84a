"""Exact nearest neighbours by Manhattan distance, found through a 16-bit sketch of the data.

The sketch gives every distance to within a known error. Only rows that it cannot tell apart are measured.
"""

from typing import NamedTuple

import numpy as np

from ..base import TIE
from ..table import Table
from .native import kernel

STEPS = 2520  # 1..10 divide it, so bin codes lose nothing to rounding
GROUP = 8  # columns that are read in one pass
SPAN = 3 * GROUP  # columns whose steps add up within 16 bits
TILE = 512  # rows whose part of the sketch stays in the fastest cache
BATCH = 24  # rows that share one pass over the sketch
LANES = 64  # rows are padded to a multiple of this, so that no loop has a scalar remainder


class Space(NamedTuple):
    scaled: np.ndarray  # rows of numbers within 0..1, and of category codes
    sketch: np.ndarray  # columns of numbers in whole steps, which are 0 for categories
    codes: np.ndarray  # columns of category codes
    totals: np.ndarray  # each row's sum in the sketch
    error: float  # the most steps by which the sketch can miss a distance
    steps: int


def make_space(table: Table, rows: np.ndarray) -> Space:
    """Scale the given rows by each column's range, and sketch them."""
    steps = min(STEPS, 2**29 // table.X.shape[1])  # distances must fit in 32 bits
    low = table.low.astype(np.float64)
    scaled = table.X[rows].astype(np.float64, order="C", copy=False)
    # Categories stay whole numbers, so that capping a difference at 1 gives their overlap distance.
    span = np.where(table.varying & ~table.categorical, table.high - low, 1.0)
    sketch, totals, error = _scale_and_sketch(scaled, low, span, steps * ~table.categorical)
    codes = np.ascontiguousarray(scaled[:, table.categorical].T, dtype=np.int32)
    return Space(scaled, sketch, codes, totals, error, steps)


@kernel(fastmath={"reassoc", "nsz"})
def _scale_and_sketch(
    X: np.ndarray, low: np.ndarray, span: np.ndarray, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    n, m = X.shape
    sketch = np.zeros((-(-m // GROUP) * GROUP, -(-n // LANES) * LANES), np.uint16)
    totals, worst, rounded = np.zeros(n, np.int32), 0.0, np.empty(m)
    for i in range(n):
        total = error = 0.0
        for j in range(m):
            X[i, j] = (X[i, j] - low[j]) / span[j]
            rounded[j] = np.rint(X[i, j] * steps[j])
            total += rounded[j]
            error += abs(X[i, j] * steps[j] - rounded[j])
        for j in range(m):
            sketch[j, i] = np.int32(rounded[j])
        totals[i], worst = total, max(worst, error)
    return sketch, totals, 2 * worst


@kernel
def rough_distances(space: Space, first: int, out: np.ndarray) -> None:
    """Write to each row of ``out`` the distances, in steps, from row first, first + 1, ... to every row."""
    sketch, codes, totals = space.sketch, space.codes, space.totals
    out[:] = 0
    partial = np.zeros(TILE, np.uint16)
    # |a - b| = a + b - 2 min(a, b), and the minimum is a single vector instruction.
    for start in range(0, sketch.shape[1], TILE):
        width = min(TILE, sketch.shape[1] - start)
        for span in range(0, len(sketch), SPAN):
            for i in range(len(out)):
                for group in range(span, min(span + SPAN, len(sketch)), GROUP):
                    _add_minima(sketch, group, first + i, start, width, partial)
                for t in range(width):
                    out[i, np.uintp(start + t)] += partial[t]
                partial[:width] = 0
    for i in range(len(out)):
        own_total = totals[first + i]
        for t in range(len(totals)):
            out[i, t] = own_total + totals[t] - 2 * out[i, t]
        for j in range(len(codes)):
            code = codes[j, first + i]
            for t in range(len(totals)):
                out[i, t] += space.steps * (codes[j, t] != code)


@kernel(_nrt=False)
def _add_minima(sketch: np.ndarray, group: int, row: int, start: int, width: int, out: np.ndarray) -> None:
    own = sketch[group : group + GROUP, row]
    values = own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7]  # a tuple stays in registers
    for t in range(width):
        total = out[t]
        for j in range(GROUP):
            total += min(values[j], sketch[np.uintp(group + j), np.uintp(start + t)])
        out[t] = total


@kernel(_nrt=False)
def nearest(
    space: Space,
    i: int,
    rough: np.ndarray,
    start: int,
    stop: int,
    rows: np.ndarray,
    best: np.ndarray,
    near: np.ndarray,
) -> int:
    """Fill ``rows`` with those of start..stop nearest to row i, earlier ones first, and return their number.

    ``best``, as long as ``rows``, and ``near``, as long as the data, are room to work in.
    """
    doubt, tie = 2 * space.error, TIE * space.steps
    best[:] = 2**31
    limit, n_near = 2**31, 0
    for block in range(start, stop, LANES):
        if block + LANES <= stop and not _any_below(rough, block, limit):
            continue
        for row in range(block, min(block + LANES, stop)):
            if rough[np.uintp(row)] < limit and row != i:
                near[n_near] = row
                n_near += 1
                _insert(rows, best, row, rough[row])
                limit = int(np.ceil(best[-1] + doubt - tie))
    found = 0
    for index in range(n_near):
        near[found] = near[index]
        found += rough[near[index]] <= best[-1] + doubt + tie
    if found > len(rows) and doubt > tie:
        best[:] = np.inf
        for index in range(found):
            _insert(rows, best, near[index], _distance(space.scaled, i, near[index]))
    return min(found, len(rows))


@kernel(_nrt=False)
def _any_below(values: np.ndarray, start: int, limit: int) -> bool:
    lowest = values[start]
    for t in range(LANES):
        lowest = min(lowest, values[np.uintp(start + t)])
    return lowest < limit


@kernel(_nrt=False)
def _insert(rows: np.ndarray, distances: np.ndarray, row: int, distance: float) -> None:
    """Put a row into a sorted list of fixed length, behind those that are as near."""
    place = len(rows) - 1
    if distance < distances[place] - TIE:
        while place and distance < distances[place - 1] - TIE:
            rows[place], distances[place] = rows[place - 1], distances[place - 1]
            place -= 1
        rows[place], distances[place] = row, distance


@kernel(fastmath=True)
def _distance(scaled: np.ndarray, a: int, b: int) -> float:
    total = 0.0
    for j in range(scaled.shape[1]):
        total += min(abs(scaled[a, j] - scaled[b, j]), 1.0)
    return total


@kernel
def relieff_updates(space: Space, edges: np.ndarray, n_neighbors: int, start: int, stop: int) -> np.ndarray:
    """Sum the weight updates of rows start..stop. Class c holds rows edges[c]..edges[c + 1]."""
    scaled = space.scaled
    n, m = scaled.shape
    weights = np.zeros(m)
    rough = np.empty((BATCH, space.sketch.shape[1]), np.int32)
    rows, best, near = np.empty(n_neighbors, np.intp), np.empty(n_neighbors), np.empty(n, np.intp)
    for i in range(start, stop):
        slot = (i - start) % BATCH
        if slot == 0:
            rough_distances(space, i, rough[: stop - i])
        own = np.searchsorted(edges, i, side="right") - 1
        n_misses = n - (edges[own + 1] - edges[own])
        for c in range(len(edges) - 1):
            found = nearest(space, i, rough[slot], edges[c], edges[c + 1], rows, best, near)
            share = (-1.0 if c == own else (edges[c + 1] - edges[c]) / n_misses) / max(found, 1)
            for row in rows[:found]:
                for j in range(m):
                    weights[j] += share * min(abs(scaled[i, j] - scaled[row, j]), 1.0)
    return weights
