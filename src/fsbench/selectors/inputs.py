"""From what users pass to ``fit`` to a `Table`."""

from contextlib import suppress
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse, safely_cast_index_arrays
from sklearn.utils.validation import check_array, column_or_1d

from ._kernels.extremes import column_extremes
from .table import Table

FLOATS = [np.float64, np.float32]
FEW_VALUES = 30  # a target of whole numbers with no more values than this is a set of classes
MOSTLY = 0.9  # text with this share of numbers among its distinct values is a damaged column of numbers


def read_table(
    X: Any, y: Any = None, groups: Any = None, *, task: str = "auto", keep: Any = None, n_jobs: int | None = 1
) -> Table:
    """Validate the arguments of ``fit``.

    Parameters
    ----------
    X : array-like, sparse matrix, or a pandas, Polars or Arrow table
    y, groups : array-like of shape (n_rows,), default=None
    task : {"auto", "classification", "regression"}, default="auto"
    keep : list of str or int, default=None
        Names or positions of columns.
    n_jobs : int, default=1

    Returns
    -------
    Table
        Sparse if X is, and with NaN for missing values.
    """
    if (frame := as_frame(X)) is not None:
        X = frame.to_pandas()
    names = X.columns if isinstance(X, pd.DataFrame) else None
    values, categorical = _read_columns(X)
    n_rows, n_columns = values.shape

    low, high, finite = column_extremes(values, n_jobs)
    if not finite.all():
        if (infinite := np.isinf(low) | np.isinf(high)).any():
            column = int(infinite.argmax())
            raise ValueError(
                f"Column {column if names is None else names[column]!r} of X contains infinity. "
                "Replace it with NaN, which stands for a missing value, or with a number."
            )
        if (empty := np.isnan(low)).any():  # a column with no value at all is a constant
            low[empty], high[empty], finite[empty] = 0, 0, True
            values = values.copy()
            if issparse(values):
                values.data[empty[values.indices]] = 0
            else:
                values[:, empty] = 0

    y, labels = (None, None) if y is None else _read_target(y, task)
    if groups is not None:
        groups = pd.factorize(column_or_1d(groups), sort=True, use_na_sentinel=False)[0]
    for name, given in ("y", y), ("groups", groups):
        if given is not None and len(given) != n_rows:
            raise ValueError(f"X has {n_rows} rows and {name} has {len(given)}. Give one value per row.")
    kept = _positions(keep, names, n_columns)
    return Table(values, y, categorical, low, high, groups, labels, kept, np.flatnonzero(~finite))


def as_frame(X: Any) -> Any:
    """Return a Polars, Arrow or similar table as a narwhals one, and None for pandas and all else.

    Parameters
    ----------
    X : object

    Returns
    -------
    narwhals.DataFrame or None
    """
    if isinstance(X, np.ndarray | pd.DataFrame):
        return None
    if isinstance(frame := nw.from_native(X, pass_through=True), nw.LazyFrame):
        raise TypeError("X is a lazy table. Collect its rows first, for instance with X.collect().")
    return frame if isinstance(frame, nw.DataFrame) else None


def _read_columns(X: Any) -> tuple[Any, np.ndarray]:
    """Return X as floats, and which columns are categories."""
    if type(X) is np.ndarray and X.dtype in FLOATS and X.ndim == 2 and X.size:
        return X, np.zeros(X.shape[1], bool)  # check_array would take as long as a small fit
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(float), np.nan)
    if not (issparse(X) or isinstance(X, pd.DataFrame)):
        cells = np.asarray(X)
        if cells.ndim == 2 and cells.dtype.kind in "OUSMm":
            X = pd.DataFrame(np.asarray(X, dtype=object) if isinstance(X, list) else cells)
    categories = []
    if isinstance(X, pd.DataFrame):
        X = X.copy(deep=False)
        for position in np.flatnonzero([not is_numeric_dtype(dtype) for dtype in X.dtypes]):
            column = X.iloc[:, position]
            if (numbers := _as_numbers(column)) is None:
                numbers = pd.factorize(column, use_na_sentinel=False)[0]
                categories.append(position)
            X.isetitem(position, numbers)
    values = check_array(X, accept_sparse="csr", dtype=FLOATS, ensure_all_finite=False, input_name="X")
    if issparse(values):
        values = csr_array(values, copy=not values.has_canonical_format)
        values.sum_duplicates()
        with suppress(ValueError):  # scikit-learn's trees take only short indices
            values.indices, values.indptr = safely_cast_index_arrays(values)
    return values, np.isin(np.arange(values.shape[1]), categories)


def is_numeric_dtype(dtype: Any) -> bool:
    """Say whether scikit-learn reads a pandas column as it is. If sparse, it must leave out only zeros.

    Parameters
    ----------
    dtype : dtype

    Returns
    -------
    bool
    """
    return dtype.kind in "fiubc" and not (
        isinstance(dtype, pd.SparseDtype) and (pd.isna(dtype.fill_value) or dtype.fill_value != 0)
    )


def _as_numbers(column: pd.Series) -> np.ndarray | None:
    """Return dates, durations and numbers stored as objects or text as floats, and None for a category."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return None
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    kind = pd.api.types.infer_dtype(column)
    if kind in ("date", "datetime", "datetime64"):
        column, kind = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC"), "timedelta"
    if kind in ("timedelta", "timedelta64"):
        return pd.to_timedelta(column).dt.total_seconds().to_numpy(float, na_value=np.nan)
    if kind in ("time", "interval"):
        return None
    try:
        return column.to_numpy(object, na_value=np.nan).astype(float)
    except TypeError as error:  # a cell that is neither a number nor text
        raise TypeError(f"Column {column.name!r} of X cannot be read: {error}.") from None
    except ValueError:
        if not all(map(pd.api.types.is_hashable, column)):
            raise TypeError(f"Column {column.name!r} of X holds lists. Spread them into columns.") from None
    levels = pd.Series(column.dropna().unique(), dtype=object)
    words = levels[pd.to_numeric(levels, errors="coerce").isna()]
    if len(words) <= (1 - MOSTLY) * len(levels):
        raise ValueError(
            f"Column {column.name!r} of X holds numbers, but {words.iloc[0]!r} is not numeric. Replace such "
            "cells with NaN, or give the column the 'category' dtype if its values are labels."
        )
    return None


def _read_target(y: Any, task: str) -> tuple[np.ndarray, np.ndarray | None]:
    """Return class codes with their labels, or numbers and None."""
    is_category = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    if not (type(y) is np.ndarray and y.ndim == 1):
        y = column_or_1d(y, warn=True)
    if task != "classification" and y.dtype.kind in "Mm":
        y, task = _as_numbers(pd.Series(y)), "regression"
    codes, values = pd.factorize(y, sort=True)
    if (codes < 0).any():
        raise ValueError("y contains NaN. Drop the rows that have no target.")
    if values.dtype == object and not any(isinstance(value, str) for value in values):
        values = np.array(values.tolist())
    is_numeric = values.dtype.kind in "fiub"
    if is_numeric and np.isinf(values).any():
        raise ValueError("y contains infinity. Drop those rows.")
    if len(values) < 2:
        raise ValueError("y has only one class or value, so no column can be better than another.")
    if task == "regression" and not is_numeric:
        raise ValueError(f"task='regression' needs numbers, and y holds {values[0]!r}.")
    if task == "regression" or (task == "auto" and is_numeric and not is_category and _is_quantity(values)):
        return values.astype(float)[codes], None
    return codes, values


def _is_quantity(values: np.ndarray) -> bool:
    """Classes are whole numbers: either few, or numbered from 0 or 1 with hardly a gap. Values ascend."""
    if values.dtype.kind == "f" and (values != np.floor(values)).any():
        return True
    return len(values) > FEW_VALUES and not (values[0] in (0, 1) and values[-1] <= 1.25 * len(values))


def _positions(keep: Any, names: pd.Index | None, n_columns: int) -> np.ndarray:
    positions: list[int] = []
    for column in () if keep is None else [keep] if isinstance(keep, str | Integral) else keep:
        if isinstance(column, str) and names is not None and column in names:
            positions.extend(np.flatnonzero(names == column))
        elif isinstance(column, Integral) and not isinstance(column, bool) and 0 <= int(column) < n_columns:
            positions.append(int(column))
        else:
            raise ValueError(
                f"keep holds {column!r}, which is no column of X. Give positions from 0 to {n_columns - 1}"
                + (", or pass a table with column names." if names is None else ", or column names.")
            )
    return np.array(list(dict.fromkeys(positions)), np.intp)
