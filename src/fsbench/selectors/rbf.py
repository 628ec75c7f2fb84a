"""Rows of an RBF kernel, from stored squared distances and one column that is added or taken away."""

from math import factorial, log
from typing import NamedTuple

import numpy as np

from .native import kernel
from .simd import larger

TAYLOR = np.array([1 / factorial(power) for power in range(13)])
LN2 = log(2)
LN2_HEAD = float(np.float32(LN2))  # short enough that its multiples are exact
LN2_TAIL = -1.904654299957768e-09
ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves the nearest integer's biased exponent in the low bits


class Rbf(NamedTuple):
    """exp(-gamma * (distances + sign * the squared differences in ``column``))."""

    distances: np.ndarray
    column: np.ndarray
    is_category: bool
    sign: float
    gamma: float


@kernel(fastmath={"contract"})
def squared_distances(columns: np.ndarray, categorical: np.ndarray, subset: np.ndarray) -> np.ndarray:
    """Return the squared distances between all rows, over a subset of the columns."""
    n = columns.shape[1]
    distances = np.zeros((n, n))
    for i in range(n):
        for j in subset:
            value, is_category = columns[j, i], categorical[j]
            for t in range(n):
                distances[i, t] += _squared_difference(value, columns[j, t], is_category)
    return distances


@kernel(fastmath={"contract"}, _nrt=False)
def fill_row(
    rbf: Rbf, row: int, others: np.ndarray, values: np.ndarray, scratch: np.ndarray, out: np.ndarray
) -> None:
    """Write to ``out`` the kernel between one row and others, whose entries in the column are given."""
    distances, value = rbf.distances, rbf.column[row]
    for t in range(len(others)):
        scratch[t] = distances[row, others[t]]
    for t in range(len(others)):
        change = rbf.sign * _squared_difference(value, values[t], rbf.is_category)
        out[t] = _exp(-rbf.gamma * (scratch[t] + change))


@kernel(inline="always")
def _squared_difference(a: float, b: float, is_category: bool) -> float:
    if is_category:
        return 0.0 if a == b else 2.0  # two indicators differ
    return (a - b) * (a - b)


@kernel(fastmath={"contract"})
def _exp(x: float) -> float:
    """exp(x) for x ≤ 0 to the last bit or two. The C library's cannot be vectorised."""
    x = larger(x, -700.0)
    rounded = np.float64(x * (1 / LN2) + ROUNDER)
    power = rounded - ROUNDER
    rest = x - power * LN2_HEAD - power * LN2_TAIL
    square = rest * rest
    series = TAYLOR[12]
    for i in range(8, -1, -4):  # four terms at a time, so that the products do not wait on each other
        terms = TAYLOR[i] + TAYLOR[i + 1] * rest + (TAYLOR[i + 2] + TAYLOR[i + 3] * rest) * square
        series = series * (square * square) + terms
    return series * np.int64(rounded.view(np.int64) << 52).view(np.float64)
