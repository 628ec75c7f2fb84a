"""Tables that are already in memory."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fsbench.datasets.cleaning.build import build_dataset
from fsbench.datasets.cleaning.cleaner import Cleaner, as_frame, unique_names
from fsbench.datasets.cleaning.parsers import Categories, Numbers
from fsbench.datasets.cleaning.roles import Roles
from fsbench.datasets.dataset import Dataset
from fsbench.datasets.options import TaskOption, validated
from fsbench.datasets.table import RawTable
from fsbench.errors import InputError


@validated
def from_frame(
    X: Any, y: Any, groups: Any = None, name: str = "table", *, time: Any = None, task: TaskOption = "auto"
) -> Dataset:
    """Clean a table in memory as a file would be cleaned. Rows match by position.

    Parameters
    ----------
    X : table
        A pandas, Polars or Arrow table, a dict of columns, an array or a sparse matrix.
    y : array-like
        The target.
    groups, time : array-like or str, optional
        The subject and the time of each row, or the column of ``X`` that holds them. By default such
        columns are looked for; ``"none"`` turns that off.
    name : str
    task : {"auto", "classification", "regression"}

    Returns
    -------
    Dataset

    Examples
    --------
    >>> dataset = from_frame({"size": ["1,5", "2,5", "?", "4"]}, ["a", "a", "b", "b"])
    >>> dataset.X["size"].tolist()
    [1.5, 2.5, nan, 4.0]
    """
    table = memory_table(X)
    roles: dict[str, Any] = {"target": y, "groups": groups, "time": time}
    repeated, titles = [], {}
    for role, values in roles.items():
        if role == "target" or not isinstance(values, str | None):
            column = _vector(values, "y" if role == "target" else role, len(table.frame))
            titles[role] = role if column.name in (None, "") else str(column.name)
            if role != "target" and column.name is not None and titles[role] in table.columns:
                repeated.append(titles[role])
            roles[role] = unique_names([*table.columns, titles[role]])[-1]
            table = table.with_columns(column.to_frame(roles[role]))
    dataset = build_dataset(name, table, Roles(task=task, drop=repeated, **roles))
    columns: dict[str, Any] = {f"{role}_column": title for role, title in titles.items() if role != "target"}
    return replace(dataset, y=dataset.y.rename(titles["target"]), **columns)


def conform(
    X: Any, dtypes: pd.Series, missing: Iterable = (), date_format: str | None = None
) -> pd.DataFrame:
    """Bring new rows into the form of a dataset.

    Decimal marks and date formats are judged from these rows. ``fitted_cleaner`` uses the dataset's own.

    Parameters
    ----------
    X : table
        Other columns are ignored, and a level that the dataset never had becomes a missing value.
    dtypes : pandas.Series
        The dataset's ``X.dtypes``.
    missing : iterable
        Further marks for a missing value.
    date_format : str, optional

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> dataset = from_frame({"size": [1.5, 2.5, 3.0, 4.0]}, ["a", "a", "b", "b"])
    >>> conform({"size": ["2,5"], "other": [1]}, dataset.X.dtypes).to_dict("list")
    {'size': [2.5]}
    """
    table = as_frame(X).reset_index(drop=True)
    levels = {name: dtype.categories for name, dtype in dtypes.items() if dtype == "category"}
    cleaner = Cleaner(list(dtypes.index), categories=levels, missing=list(missing), date_format=date_format)
    for name, parser in cleaner.fit(table).parsers_.items():
        if name in levels:
            cleaner.parsers_[name] = Categories(levels[name], parser.notation)
        elif isinstance(parser, Categories):
            cleaner.parsers_[name] = Numbers(parser.notation)  # which says where the text is
    return cleaner.transform(table)


def memory_table(X: Any) -> RawTable:
    """Take a table as it is.

    Parameters
    ----------
    X : table
        As for ``from_frame``. Levels of a pandas index that have a name or hold dates become ignored
        columns, in which subjects and time may be found.

    Returns
    -------
    RawTable
    """
    if sparse.issparse(X):
        names = list(map(str, range(X.shape[1])))
        return RawTable(pd.DataFrame(index=range(X.shape[0])), sparse=sparse.csr_array(X), sparse_names=names)
    frame = as_frame(X)
    levels = (frame.index.get_level_values(n) for n in range(frame.index.nlevels))
    index = {
        str(level.name or "index"): level.array
        for level in levels
        if (level.name is not None or level.dtype.kind == "M") and str(level.name or "index") not in frame
    }
    frame = frame.reset_index(drop=True)
    return RawTable(pd.concat([pd.DataFrame(index), frame], axis=1) if index else frame, ignored=tuple(index))


def _vector(values: Any, role: str, rows: int) -> pd.Series:
    values = values.to_pandas() if hasattr(values, "to_pandas") else values
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = values.iloc[:, 0] if isinstance(values, pd.DataFrame) else np.asarray(values).ravel()
    if np.shape(values) != (rows,):
        raise InputError(
            f"{role} must hold one value for each of the {rows:,} rows, but has shape {np.shape(values)}."
        )
    return pd.Series(values).reset_index(drop=True)
