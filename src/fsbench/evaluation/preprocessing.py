"""The steps between a clean table and a selector or classifier."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse, safely_cast_index_arrays
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler

from .columns import column_blocks

MAX_LEVELS = 100  # per category column; the rarest levels share the last one
EVERY_ROW = slice(None)


class Preprocessor(TransformerMixin, BaseEstimator):
    """Scales or bins numbers, and encodes categories and missing values.

    It equals scikit-learn's imputer, scaler, discretiser and encoders. Unlike them, once fitted it
    transforms any subset of the columns, and it holds no more than a block of the table at a time.

    Parameters
    ----------
    mode : {"scaled", "binned"}
        Standardise, or make up to ten bins of equal width.
    categorical : ndarray of bool
        Which columns hold categories.
    form : {"dense", "sparse", "native"}
        What ``transform`` returns. "native" keeps missing values, and each category as one column of codes.

    Attributes
    ----------
    offset_, scale_ : ndarray
        Each column's mean and standard deviation, or its lowest value and the width of its bins.
    median_ : ndarray
        What stands in for a missing number, after scaling.
    incomplete_ : ndarray of bool
        The columns with missing numbers in the training rows. Each gets an indicator.
    levels_ : dict
        By category column, the indicator of each code, or -1 for a level that the training rows lack.
    """

    def __init__(self, mode: str, categorical: np.ndarray, form: str = "dense") -> None:
        self.mode = mode
        self.categorical = categorical
        self.form = form

    def fit(self, X: Any, y: Any = None, rows: np.ndarray | slice = EVERY_ROW) -> Self:
        """Learn from the given rows of X, a DataFrame or a sparse array."""
        columns = np.arange(X.shape[1])
        self.n_bins_ = max(min(np.arange(X.shape[0])[rows].size // 3, 10), 2)
        self.offset_, self.scale_, self.median_ = np.zeros((3, len(columns)))
        self.incomplete_ = np.zeros(len(columns), dtype=bool)
        self.levels_: dict[int, np.ndarray] = {}
        if issparse(X):
            self._learn_scale(X[rows], columns)
            columns = np.unique(X.indices[np.isnan(X.data)])  # only these need more
        for part, values in column_blocks(X, self.categorical, rows, columns):
            self._learn(X, values, columns[part])
        return self

    def transform(self, X: Any) -> Any:
        """Return all of X in the form that the classifier takes."""
        columns = np.arange(X.shape[1])
        if self.form == "sparse":
            return self.sparse_values(X, EVERY_ROW, columns)
        return self.encode(self.values(X, EVERY_ROW, columns), columns, native=self.form == "native")

    def values(self, X: Any, rows: np.ndarray | slice, columns: np.ndarray) -> np.ndarray:
        """Return some rows and columns scaled or binned, with missing numbers and category codes kept."""
        scaled = np.empty((np.arange(X.shape[0])[rows].size, len(columns)))
        for part, values in column_blocks(X, self.categorical, rows, columns):
            is_category = self.categorical[columns[part]]
            codes = values[:, is_category]
            values = self._rescale(values, columns[part])
            values[:, is_category] = codes
            scaled[:, part] = values
        return scaled

    def sparse_values(self, X: Any, rows: np.ndarray | slice, columns: np.ndarray) -> csr_array:
        """Return ``values`` of a sparse table, with each column shifted so that its zeros stay zeros."""
        X = csr_array(X[rows] if len(columns) == X.shape[1] else X[:, columns][rows], dtype=float, copy=True)
        owners = columns[X.indices]
        if self.mode == "binned":
            X.data = self._rescale(X.data, owners) - self._rescale(np.zeros(len(columns)), columns)[X.indices]
            X.eliminate_zeros()
        else:
            X.data /= self.scale_[owners]
        X.indices, X.indptr = safely_cast_index_arrays(X)  # scikit-learn's trees and SVMs take 32 bits only
        return X

    def encode(self, values: np.ndarray, columns: np.ndarray, *, native: bool) -> np.ndarray:
        """Turn ``values`` into what a classifier takes, overwriting them.

        Numbers come first, then the indicators of the categories, then those of missing numbers.
        """
        is_category = self.categorical[columns]
        levels = {
            position: self.levels_[columns[position]][values[:, position].astype(int)]
            for position in np.flatnonzero(is_category)
        }
        if native:
            for position, codes in levels.items():
                values[:, position] = np.where(codes < 0, np.nan, codes)
            values[:, np.isnan(self.median_[columns]) & ~is_category] = 0
            return values
        missing = np.isnan(values)
        if missing.any():
            np.copyto(values, np.nan_to_num(self.median_[columns]), where=missing)
        if not (levels or self.incomplete_[columns].any()):
            return values
        indicators = [
            codes[:, None] == np.arange(self.levels_[columns[position]].max() + 1)
            for position, codes in levels.items()
        ]
        numbers = values.compress(~is_category, axis=1) if levels else values
        return np.hstack([numbers, *indicators, missing.compress(self.incomplete_[columns], axis=1)])

    def owners(self, columns: np.ndarray, form: str) -> np.ndarray:
        """Return the column that each of a classifier's inputs was made from."""
        if form != "dense":
            return columns
        is_category = self.categorical[columns]
        levels = [np.repeat(column, self.levels_[column].max() + 1) for column in columns[is_category]]
        return np.concatenate([columns[~is_category], *levels, columns[self.incomplete_[columns]]])

    def _learn(self, X: Any, values: np.ndarray, columns: np.ndarray) -> None:
        for position in np.flatnonzero(self.categorical[columns]):
            n_levels = len(X.iloc[:, columns[position]].array.categories)
            self.levels_[columns[position]] = _number_levels(values[:, position].astype(int), n_levels)
        missing = np.isnan(values)
        incomplete, empty, medians = missing.any(axis=0), missing.all(axis=0), np.zeros(len(columns))
        if incomplete.any():
            medians[incomplete & ~empty] = np.nanmedian(values[:, incomplete & ~empty], axis=0)
            np.copyto(values, medians, where=missing)
        self._learn_scale(values, columns)
        self.incomplete_[columns] = incomplete
        self.median_[columns] = np.where(empty, np.nan, self._rescale(medians, columns))

    def _learn_scale(self, values: Any, columns: np.ndarray) -> None:
        if self.mode == "binned":
            low, high = (
                each.toarray() if issparse(each) else each
                for each in (values.min(axis=0), values.max(axis=0))
            )
            self.offset_[columns] = low
            self.scale_[columns] = np.where(high > low, (high - low) / self.n_bins_, np.inf)
        else:
            with config_context(assume_finite=True, skip_parameter_validation=True):
                scaler = StandardScaler(with_mean=False).fit(values)
            self.offset_[columns], self.scale_[columns] = scaler.mean_, scaler.scale_

    def _rescale(self, values: np.ndarray, columns: np.ndarray) -> np.ndarray:
        offset, scale = self.offset_[columns], self.scale_[columns]
        if self.mode != "binned":
            values -= offset
            values /= scale
            return values
        bins = np.zeros_like(values, dtype=np.int8)
        for edge in range(1, self.n_bins_):  # a division would round differently at the edges
            bins += values >= edge * scale + offset
        return np.where(np.isnan(values), np.nan, bins)


def _number_levels(codes: np.ndarray, n_levels: int) -> np.ndarray:
    """Number the levels that occur. Being missing, the code -1, is one too, and indexes the last entry."""
    counts = np.bincount(codes + 1, minlength=n_levels + 1)
    is_common = counts > 0
    if is_common.sum() >= MAX_LEVELS:
        is_common[np.argsort(counts, kind="stable")[: 1 - MAX_LEVELS]] = False
    return np.roll(np.where(is_common, is_common.cumsum() - 1, np.where(counts, MAX_LEVELS - 1, -1)), -1)
