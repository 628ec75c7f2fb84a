"""The RBF kernel: from dot products, or from stored distances and one column that is added or dropped."""

from typing import NamedTuple

import numpy as np

from .native import kernel
from .simd import exp, smaller


class Rbf(NamedTuple):
    """exp(-gamma * (distances + sign * the squared differences in ``column``)).

    In a column of numbers, NaN counts as 0 together with an indicator of being missing.
    """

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
        out[t] = exp(-rbf.gamma * (scratch[t] + change))


@kernel(inline="always")
def _squared_difference(a: float, b: float, is_category: bool) -> float:
    if is_category:
        return 0.0 if a == b else 2.0  # two indicators differ
    a_missing, b_missing = a != a, b != b
    difference = (0.0 if a_missing else a) - (0.0 if b_missing else b)
    return difference * difference + (1.0 if a_missing != b_missing else 0.0)


@kernel(fastmath={"contract"})
def products_to_similarities(
    tile: np.ndarray, row_norms: np.ndarray, norms: np.ndarray, gamma: float
) -> None:
    """Turn dot products into the kernel in place, given the squared norms of the tile's rows and columns."""
    for i, row_norm in enumerate(row_norms):
        for j in range(len(norms)):
            tile[i, j] = exp(gamma * smaller(2 * tile[i, j] - row_norm - norms[j], 0.0))
