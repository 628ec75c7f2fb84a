"""Validated training data, in the one form that every selector works on."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse

from ._kernels.extremes import column_extremes
from ._kernels.native import require_memory

MAX_DENSE_CELLS = 250_000_000  # the largest sparse matrix that is made dense: 2 GB of doubles
BATCH_CELLS = 2**18
TARGET_BINS = 5


@dataclass(frozen=True, eq=False)
class Table:
    """The rows that a selector is fitted on. The arrays may be the caller's own: never write to them.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_columns)
        Finite floats. A category column holds codes 0..levels-1, whose order and spacing mean nothing.
        Only a selector that sets ``handles_missing`` finds NaN here, and only one that sets
        ``handles_sparse`` a ``csr_array``.
    y : ndarray of shape (n_rows,)
        Class codes 0..C-1, or floats in a regression. None if a selector that needs no target got none.
    categorical : ndarray of bool
        The category columns. In these, being missing is one more level.
    low, high : ndarray
        Each column's extremes, missing values aside.
    groups : ndarray or None
        The subject that each row belongs to, as codes 0..G-1.
    labels : ndarray or None
        The caller's label for each class code. None unless the task is classification.
    keep : ndarray of int
        The columns that must be selected.
    incomplete : ndarray of int
        The numeric columns in which some values are missing and some are not.
    missing : ndarray of shape (n_rows, len(incomplete)), or None
        Where in those columns X holds the median in place of a missing value. None if nothing was filled in.
    """

    X: Any
    y: Any
    categorical: np.ndarray
    low: np.ndarray
    high: np.ndarray
    groups: np.ndarray | None = None
    labels: np.ndarray | None = None
    keep: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))
    incomplete: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))
    missing: np.ndarray | None = None

    @property
    def regression(self) -> bool:
        """Whether the target is a number."""
        return self.y is not None and self.y.dtype.kind == "f"

    @cached_property
    def classes(self) -> np.ndarray:
        """The class codes. In a regression, codes of up to five ranges of y that hold equally many rows."""
        if not self.regression:
            return self.y
        _, codes, sizes = np.unique(self.y, return_inverse=True, return_counts=True)
        if len(sizes) <= TARGET_BINS:
            return codes
        middles = np.cumsum(sizes) - sizes / 2
        return np.unique(middles * TARGET_BINS // len(codes), return_inverse=True)[1][codes]

    @cached_property
    def n_classes(self) -> int:
        """The number of distinct codes in `classes`."""
        return int(self.classes.max()) + 1

    @cached_property
    def subjects(self) -> np.ndarray:
        """The groups. If there are none or only one, each row is a subject of its own."""
        return self.groups if self.groups is not None and self.groups.any() else np.arange(self.X.shape[0])

    @cached_property
    def varying(self) -> np.ndarray:
        """Which columns are not constant. One value and some missing ones vary, though low equals high."""
        varying = self.high > self.low
        varying[self.incomplete] = True
        return varying

    def one_hot(self) -> tuple[np.ndarray, np.ndarray]:
        """Spread each category into indicators, and follow each filled-in column by one for being missing.

        Returns
        -------
        X : ndarray
            The wider matrix, or X itself if there is nothing to add.
        owners : ndarray of int
            The column of the table that each of its columns came from, in ascending order.
        """
        widths = np.where(self.categorical, self.high + 1, 1).astype(np.intp)
        if self.missing is not None:
            widths[self.incomplete] = 2
        owners, starts = np.repeat(np.arange(len(widths)), widths), np.cumsum(widths) - widths
        if self.missing is None and not self.categorical.any():
            return self.X, owners
        require_memory(len(self.X) * len(owners) * self.X.itemsize, "Spreading categories into indicators")
        X = self.X.take(owners, axis=1)
        levels = np.arange(len(owners)) - starts[owners]
        np.equal(X, levels, out=X, where=self.categorical[owners])
        if self.missing is not None:
            X[:, starts[self.incomplete] + 1] = self.missing
        return X, owners

    def batches(self, wanted: np.ndarray) -> list[np.ndarray]:
        """Divide some columns into batches, which keep temporary arrays small.

        Parameters
        ----------
        wanted : ndarray of bool

        Returns
        -------
        list of ndarray of int
        """
        columns, size = np.flatnonzero(wanted), BATCH_CELLS // len(self.X) + 1
        return [columns[start : start + size] for start in range(0, len(columns), size)]

    def with_values(self, X: np.ndarray, **changes: Any) -> Self:
        """Return the table with other values in the same cells.

        Parameters
        ----------
        X : ndarray of shape (n_rows, n_columns)
            The new values, of which the extremes are found anew.
        **changes
            Other attributes to replace.

        Returns
        -------
        Table
        """
        low, high, _ = column_extremes(X, None)
        return replace(self, X=X, low=low, high=high, **changes)

    def take(self, columns: np.ndarray) -> Self:
        """Return the table of some columns.

        Parameters
        ----------
        columns : ndarray of int
            Distinct positions, in the order wanted.

        Returns
        -------
        Table
            Its ``keep`` holds those of the kept columns that it has, at their new positions.
        """
        places = np.full(len(self.low), -1)
        places[columns] = np.arange(len(columns))
        keep, incomplete = places[self.keep], places[self.incomplete]
        remains = incomplete >= 0
        return replace(
            self,
            X=self.X[:, columns],
            categorical=self.categorical[columns],
            low=self.low[columns],
            high=self.high[columns],
            keep=keep[keep >= 0],
            incomplete=incomplete[remains],
            missing=self.missing[:, remains] if self.missing is not None and remains.any() else None,
        )

    def dense(self) -> Self:
        """Return the table with X as an array, or refuse at once if that would be too large.

        Returns
        -------
        Table
        """
        if not issparse(self.X):
            return self
        n_rows, n_columns = self.X.shape
        if n_rows * n_columns > MAX_DENSE_CELLS:
            raise MemoryError(
                f"This selector needs dense data, and the sparse {n_rows:,} × {n_columns:,} matrix is past "
                f"the limit of {MAX_DENSE_CELLS:,} cells. Use a counting method such as MutualInfo or MRMR, "
                "alone or as a first step."
            )
        require_memory(n_rows * n_columns * self.X.dtype.itemsize, "Making the sparse matrix dense")
        return replace(self, X=self.X.toarray())

    def filled(self) -> Self:
        """Return the table with each missing value replaced by its column's median, and noted in ``missing``.

        Returns
        -------
        Table
        """
        if self.missing is not None or not len(self.incomplete):
            return self
        require_memory(self.X.shape[0] * self.X.shape[1] * self.X.dtype.itemsize, "Filling in missing values")
        X = self.dense().X.copy()
        missing = np.isnan(X[:, self.incomplete])
        for column, rows in zip(self.incomplete, missing.T, strict=True):
            X[rows, column] = np.median(X[~rows, column])
        return replace(self, X=X, missing=missing)

    def unfilled(self) -> Self:
        """Return the table with NaN for its missing values again.

        Returns
        -------
        Table
        """
        if self.missing is None:
            return self
        X = self.X.copy()
        X[:, self.incomplete] = np.where(self.missing, np.nan, X[:, self.incomplete])
        return replace(self, X=X, missing=None)
