"""The one pass over a matrix that validates it."""

from functools import reduce
from typing import Any

import numpy as np
from scipy.sparse import issparse

from .native import kernel, map_blocks, threads_for


def column_extremes(X: Any, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each column's lowest and highest value besides NaN, and whether all its values are finite."""
    if issparse(X):
        return _sparse_extremes(X.data, X.indices, *X.shape)

    def of_rows(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        rows = X[start:stop]
        return (rows.min(axis=0), rows.max(axis=0)) if X.strides[0] < X.strides[1] else _extremes_by_row(rows)

    lows, highs = zip(*map_blocks(of_rows, len(X), threads_for(X.size / 3, n_jobs)), strict=True)
    low, high = reduce(np.minimum, lows), reduce(np.maximum, highs)
    if not (finite := np.isfinite(low) & np.isfinite(high)).all():
        low, high = np.fmin.reduce(X), np.fmax.reduce(X)
    return low, high, finite


@kernel
def _extremes_by_row(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One pass over four rows at a time: three times as fast as NumPy, which is quick only down columns."""
    lows, highs, zeros = X[0].copy(), X[0].copy(), np.zeros(X.shape[1], X.dtype)
    last = len(X) - 1
    for i in range(0, len(X), 4):
        second, third, fourth = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        for j in range(X.shape[1]):
            low, high, zero = lows[j], highs[j], zeros[j]
            for value in X[i, j], X[second, j], X[third, j], X[fourth, j]:
                low = low if low < value else value
                high = high if high > value else value
                zero += value - value  # NaN unless the value is finite
            lows[j], highs[j], zeros[j] = low, high, zero
    return lows, highs + zeros


@kernel
def _sparse_extremes(values: np.ndarray, columns: np.ndarray, n_rows: int, n_columns: int) -> tuple:
    low, high = np.full(n_columns, np.nan, values.dtype), np.full(n_columns, np.nan, values.dtype)
    finite, stored = np.ones(n_columns, np.bool_), np.zeros(n_columns, np.intp)
    for at, j in enumerate(columns):
        low[j], high[j] = np.fmin(low[j], values[at]), np.fmax(high[j], values[at])
        finite[j] &= np.isfinite(values[at])
        stored[j] += 1
    for j in range(n_columns):
        if stored[j] < n_rows:
            low[j], high[j] = np.fmin(low[j], 0), np.fmax(high[j], 0)
    return low, high, finite
