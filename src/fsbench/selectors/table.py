"""Validated training data, in the one form that every selector works on."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from ._kernels.native import kernel, map_blocks, require_memory, threads_for

FLOATS = [np.float64, np.float32]


@dataclass(frozen=True, eq=False)
class Table:
    """Finite floats in the caller's own memory (never write to them), and classes coded 0..C-1.

    A category column holds codes 0..levels-1, whose order and spacing mean nothing.
    """

    X: np.ndarray
    y: np.ndarray
    categorical: np.ndarray
    low: np.ndarray
    high: np.ndarray
    groups: np.ndarray | None = None

    @cached_property
    def n_classes(self) -> int:
        return int(self.y.max()) + 1

    @cached_property
    def varying(self) -> np.ndarray:
        return self.high > self.low

    def one_hot(self) -> tuple[np.ndarray, np.ndarray]:
        """Return X with each category column spread into indicators, and the column each came from."""
        if not self.categorical.any():
            return self.X, np.arange(self.X.shape[1])
        n_columns = np.where(self.categorical, self.high + 1, 1).sum()
        require_memory(
            len(self.X) * n_columns * (self.X.itemsize + 1), "Spreading categories into indicators"
        )
        blocks = [
            column[:, None] == np.arange(high + 1) if is_category else column[:, None]
            for column, high, is_category in zip(self.X.T, self.high, self.categorical, strict=True)
        ]
        owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        return np.hstack(blocks, dtype=self.X.dtype), owners


def read_table(selector: BaseEstimator, X: Any, y: Any, groups: Any = None) -> Table:
    """Validate what was passed to ``fit``, and record its width and names on the selector."""
    if issparse(X):
        raise ValueError("X is sparse, and the selectors take only dense data. Pass X.toarray().")
    categorical, names = None, None
    if isinstance(X, pd.DataFrame):
        categorical = category_mask(X)
        X, names = X.copy(deep=False), X.columns
        for position in np.flatnonzero(categorical):
            X.isetitem(position, pd.factorize(X.iloc[:, position], use_na_sentinel=False)[0])
    values = _as_floats(X, selector)
    validate_data(selector, X, y, skip_check_array=True)

    low, high = _extremes(values, getattr(selector, "n_jobs", None))
    if not (finite := np.isfinite(low) & np.isfinite(high)).all():
        column = int(finite.argmin())
        raise ValueError(
            f"Column {column if names is None else names[column]!r} of X contains "
            f"{'NaN' if np.isnan(values[:, column]).any() else 'infinity'}. Impute or drop such values first."
        )
    return Table(
        values,
        _class_codes(y, len(values)),
        np.zeros(len(low), dtype=bool) if categorical is None else categorical,
        low,
        high,
        None if groups is None else np.asarray(groups),
    )


def category_mask(frame: pd.DataFrame) -> np.ndarray:
    return np.array([isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes], dtype=bool)


def _as_floats(X: Any, selector: BaseEstimator) -> np.ndarray:
    if type(X) is np.ndarray and X.dtype in FLOATS and X.ndim == 2 and X.size:
        return X  # check_array would take as long as a small fit
    try:
        return check_array(X, dtype=FLOATS, ensure_all_finite=False, estimator=selector, input_name="X")
    except (TypeError, ValueError):
        if np.asarray(X, dtype=object).ndim == 2:
            _name_column_that_is_not_numeric(pd.DataFrame(X))
        raise


def _name_column_that_is_not_numeric(frame: pd.DataFrame) -> None:
    for name, column in frame.select_dtypes(exclude=["number", "bool"]).items():
        try:
            column.astype(float)
        except (TypeError, ValueError) as error:
            # scikit-learn asks for a TypeError where a cell is neither a number nor text.
            raise (type(error) if column.dtype == object else ValueError)(
                f"Column {name!r} of X is not numeric: {error}. "
                "Encode it, or pass a DataFrame in which it has the 'category' dtype."
            ) from None


def _class_codes(y: Any, n_rows: int) -> np.ndarray:
    if not (type(y) is np.ndarray and y.ndim == 1):
        y = column_or_1d(y, warn=True)
    if len(y) != n_rows:
        raise ValueError(f"X has {n_rows} rows and y has {len(y)}. Give one class per row.")
    codes, classes = pd.factorize(y, sort=True)
    if codes.min() < 0:
        raise ValueError("y contains NaN. Drop the rows that have no class.")
    if any(isinstance(label, float | np.floating) and not label.is_integer() for label in classes):
        raise ValueError("Unknown label type: y is continuous, and the selectors need classes. Bin it first.")
    if len(classes) < 2:
        raise ValueError("y has only one class, so no column can be better than another. Give two or more.")
    return codes


def _extremes(X: np.ndarray, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's lowest and highest value. If it has one that is not finite, so is one of these."""

    def of_rows(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        rows = X[start:stop]
        return (rows.min(axis=0), rows.max(axis=0)) if X.strides[0] < X.strides[1] else _extremes_by_row(rows)

    lows, highs = zip(*map_blocks(of_rows, len(X), threads_for(X.size / 3, n_jobs)), strict=True)
    return reduce(np.minimum, lows), reduce(np.maximum, highs)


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
