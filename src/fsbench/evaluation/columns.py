"""Reads a table's columns as plain numbers, a block at a time, so that no step holds a second table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import issparse

from fsbench.mapped import release_pages

BLOCK_CELLS = 1 << 20


def column_blocks(
    X: Any, categorical: np.ndarray, rows: np.ndarray | slice, columns: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield some rows and columns of a table as floats.

    Parameters
    ----------
    X : DataFrame or sparse array
        The features of a Dataset.
    categorical : ndarray of bool
        Which of its columns hold categories.
    rows, columns : ndarray of int
        The positions to read, the columns in rising order. ``rows`` may also be a slice.

    Yields
    ------
    part : slice
        The part of ``columns`` that this block holds.
    values : ndarray
        A fresh array. A category is its code, and -1 if it is missing.
    """
    rows = np.arange(X.shape[0])[rows] if isinstance(rows, slice) else rows
    if issparse(X):
        X = X[:, columns][rows].tocsc()
    width = max(BLOCK_CELLS // max(X.shape[0], 1), 4)
    for start in range(0, len(columns), width):
        part = slice(start, start + width)
        if issparse(X):
            yield part, X[:, part].toarray().astype(float, copy=False)
            continue
        block = X if len(columns[part]) == X.shape[1] else X.iloc[:, columns[part]]
        if categorical[columns[part]].any():
            block = block.copy(deep=False)
            for position in np.flatnonzero(categorical[columns[part]]):
                block.isetitem(position, block.iloc[:, position].array.codes)
        values = block.to_numpy(dtype=float)
        # The table's own layout is the quickest, and makes sums round as they do in a plain Pipeline.
        yield part, values.take(rows, axis=0) if values.flags.c_contiguous else values.T.take(rows, axis=1).T
    release_pages()
