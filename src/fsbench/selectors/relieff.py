"""ReliefF, with exact neighbours found through a one-byte sketch of the data."""

from numbers import Integral

import numpy as np
from sklearn.utils._param_validation import Interval

from .base import TIE, Ranker
from .native import kernel, map_blocks, require_memory
from .table import Table

STEPS = 252  # of the sketch; most small integers divide it, so bin codes lose nothing to rounding
LANES = 32  # bytes in a vector register
BATCH = 16  # rows that share one pass over the sketch


class ReliefF(Ranker):
    """Favour columns on which each row differs from its nearest misses more than from its nearest hits.

    A column's weight is the mean over all rows of::

        sum over other classes c of P(c) / (1 - P(own class)) * diff(c)  -  diff(own class)

    where diff(c) is the column's mean difference between the row and its nearest neighbours in class c.
    Differences are scaled by the column's range (0 or 1 for a category), and their sum is the distance.
    Of equally near rows the earlier one counts. Takes O(n² m) time and O(n m) memory.

    Parameters
    ----------
    n_features_to_select : int, default=10
    n_neighbors : int, default=5
        Neighbours per class. A smaller class gives the rows it has.
    n_jobs : int, default=None
        Threads; -1 uses every core.

    References
    ----------
    Kononenko (1994), Estimating attributes: analysis and extensions of RELIEF.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> ReliefF(2).fit(*load_iris(return_X_y=True)).order_.tolist()
    [3, 2]
    """

    _parameter_constraints = Ranker._parameter_constraints | {
        "n_neighbors": [Interval(Integral, 1, None, closed="left")],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self, n_features_to_select: int = 10, *, n_neighbors: int = 5, n_jobs: int | None = None
    ) -> None:
        super().__init__(n_features_to_select)
        self.n_neighbors = n_neighbors
        self.n_jobs = n_jobs

    def _score(self, table: Table) -> np.ndarray:
        require_memory(9 * table.X.size, "ReliefF")
        low = table.low.astype(np.float64)
        span = np.where(table.varying, table.high - low, 1.0)
        by_class = np.argsort(table.y, kind="stable")
        scaled, sketch, slack = _scale(table.X, by_class, low, span, table.categorical)
        edges = np.r_[0, np.cumsum(np.bincount(table.y))]
        n_neighbors = min(self.n_neighbors, len(scaled))

        def weigh(start: int, stop: int) -> np.ndarray:
            return _weigh(scaled, sketch, slack, edges, n_neighbors, start, stop)

        return np.sum(map_blocks(weigh, len(scaled), self.n_jobs), axis=0) / len(scaled)


@kernel
def _scale(
    X: np.ndarray, rows: np.ndarray, low: np.ndarray, span: np.ndarray, categorical: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the range-scaled rows, the same rounded to bytes, and each row's total rounding error."""
    n, m = X.shape
    scaled = np.empty((n, m))
    sketch = np.zeros((n, -(-m // LANES) * LANES), np.uint8)
    slack = np.zeros(n)
    for i, row in enumerate(rows):
        for j in range(m):
            share = (X[row, j] - low[j]) / span[j]
            step = np.rint(share * STEPS)
            # Categories stay whole numbers, so that capping a difference at 1 gives their overlap distance.
            scaled[i, j] = X[row, j] if categorical[j] else share
            sketch[i, j] = np.uint8(step)
            slack[i] += abs(share * STEPS - step)
    return scaled, sketch, slack


@kernel
def _weigh(
    scaled: np.ndarray,
    sketch: np.ndarray,
    slack: np.ndarray,
    edges: np.ndarray,
    k: int,
    start: int,
    stop: int,
) -> np.ndarray:
    """Sum the weight updates of rows start..stop. Class c holds rows edges[c]..edges[c + 1]."""
    n, m = scaled.shape
    weights = np.zeros(m)
    bounds = np.empty((BATCH, n))
    rows, distances = np.empty(k, np.intp), np.empty(k)
    for first in range(start, stop, BATCH):
        batch = min(BATCH, stop - first)
        _lower_bounds(sketch, slack, first, batch, bounds)
        for i in range(first, first + batch):
            own = np.searchsorted(edges, i, side="right") - 1
            n_misses = n - (edges[own + 1] - edges[own])
            for c in range(len(edges) - 1):
                found = _nearest(scaled, i, bounds[i - first], edges[c], edges[c + 1], rows, distances)
                share = -1.0 if c == own else (edges[c + 1] - edges[c]) / n_misses
                for row in rows[:found]:
                    for j in range(m):
                        weights[j] += share / found * min(abs(scaled[i, j] - scaled[row, j]), 1.0)
    return weights


@kernel
def _lower_bounds(sketch: np.ndarray, slack: np.ndarray, first: int, batch: int, out: np.ndarray) -> None:
    """Bound from below the distance between each row of a batch and every row."""
    for row in range(len(sketch)):
        for i in range(batch):
            total = np.int32(0)
            for j in range(sketch.shape[1]):
                # Kept in 32 bits, this compiles to the processor's sum of absolute byte differences.
                gap = np.int32(np.int32(sketch[first + i, j]) - np.int32(sketch[row, j]))
                total = np.int32(total + np.int32(abs(gap)))
            out[i, row] = (total - slack[first + i] - slack[row]) * (1 / STEPS)


@kernel
def _nearest(
    scaled: np.ndarray,
    i: int,
    bounds: np.ndarray,
    start: int,
    stop: int,
    rows: np.ndarray,
    distances: np.ndarray,
) -> int:
    """Fill ``rows`` with those of start..stop nearest to row i, and return how many there are."""
    found, k = 0, len(rows)
    limit = np.inf
    for row in range(start, stop):
        if bounds[row] < limit and row != i:
            distance = _distance(scaled, i, row)
            if distance < limit:
                found = min(found + 1, k)
                place = found - 1
                while place and distance < distances[place - 1] - TIE:
                    rows[place], distances[place] = rows[place - 1], distances[place - 1]
                    place -= 1
                rows[place], distances[place] = row, distance
                if found == k:
                    limit = distances[-1] - TIE
    return found


@kernel(fastmath=True)
def _distance(scaled: np.ndarray, a: int, b: int) -> float:
    total = 0.0
    for j in range(scaled.shape[1]):
        total += min(abs(scaled[a, j] - scaled[b, j]), 1.0)
    return total
