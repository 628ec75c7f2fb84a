"""Tables that are already in memory."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fsbench.datasets.checks import checked, format_names
from fsbench.datasets.cleaning.cells import Spelling
from fsbench.datasets.cleaning.columns import as_categories, as_feature
from fsbench.datasets.cleaning.table import clean, column_errors, unique_names, with_decimal_mark
from fsbench.datasets.dataset import Dataset
from fsbench.errors import InputError


def from_frame(
    X: Any, y: Any, groups: Any = None, name: str = "table", *, time: Any = None, task: str = "auto"
) -> Dataset:
    """Clean an in-memory table as a file would be cleaned. Rows match by position.

    Examples
    --------
    >>> dataset = from_frame({"size": ["1,5", "2,5", "?", "4"]}, ["a", "a", "b", "b"])
    >>> dataset.X["size"].tolist()
    [1.5, 2.5, nan, 4.0]
    """
    if sparse.issparse(X):
        rest = from_frame(np.ones((X.shape[0], 1)), y, groups, name, time=time, task=task)
        return checked(replace(rest, X=sparse.csr_array(X, dtype=float), lineage=()))
    table = _frame(X)
    labels = _vector(y, "y", len(table))
    labels.name = "target" if labels.name is None else str(labels.name)
    groups = None if groups is None else _vector(groups, "groups", len(table))
    time = None if time is None else _vector(time, "time", len(table))
    return clean(name, table, labels, groups, time=time, task=task)


def conform(
    X: Any, dtypes: pd.Series, missing: Iterable = (), date_format: str | None = None
) -> pd.DataFrame:
    """Bring new rows into the form of a dataset whose ``X.dtypes`` is given, for a model to predict.

    Other columns are ignored, and a level that the dataset never had becomes a gap.
    """
    table, columns = _frame(X), {}
    if absent := [name for name in dtypes.index if name not in table]:
        raise InputError(f"The table lacks the column(s) {format_names(absent)}.")
    spelling = with_decimal_mark(Spelling(tuple(map(str, missing)), date_format=date_format), table)
    for name, dtype in dtypes.items():
        with column_errors("The table", name):
            if dtype == "category":
                raw = table[name] if dtype.categories.dtype.kind in "biuf" else table[name].astype(object)
                columns[name] = pd.Series(as_categories(raw, spelling)).cat.set_categories(dtype.categories)
            else:
                columns[name] = pd.Series(as_feature(table[name], spelling)[0])
                if columns[name].dtype == "category":
                    raise InputError("holds text where numbers are expected.")
    return pd.DataFrame(columns)


def _frame(X: Any) -> pd.DataFrame:
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    try:
        table = pd.DataFrame(X).reset_index(drop=True)
    except ValueError as error:
        raise InputError(f"X must be a table of rows and columns: {error}") from None
    return table.set_axis(unique_names(map(str, table.columns)), axis="columns")


def _vector(values: Any, role: str, rows: int) -> pd.Series:
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = values.iloc[:, 0] if isinstance(values, pd.DataFrame) else np.ravel(values)
    if np.shape(values) != (rows,):
        raise InputError(
            f"{role} must hold one value for each of the {rows:,} rows, but has shape {np.shape(values)}."
        )
    return pd.Series(values).reset_index(drop=True)
