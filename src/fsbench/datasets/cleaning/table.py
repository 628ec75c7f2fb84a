"""Cleaning a whole table."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fsbench.datasets.checks import check_target, checked, some
from fsbench.datasets.cleaning.cells import Spelling
from fsbench.datasets.cleaning.columns import as_categories, as_feature
from fsbench.datasets.cleaning.identifiers import why_identifier
from fsbench.datasets.cleaning.labels import as_labels
from fsbench.datasets.cleaning.numerals import decimal_mark
from fsbench.datasets.dataset import Dataset
from fsbench.errors import InputError


def from_frame(X: Any, y: Any, groups: Any = None, name: str = "table") -> Dataset:
    """Clean an in-memory table as a file would be cleaned. Rows match by position.

    Examples
    --------
    >>> dataset = from_frame({"size": ["1,5", "2,5", "?", "4"]}, ["a", "a", "b", "b"])
    >>> dataset.X["size"].tolist()
    [1.5, 2.5, nan, 4.0]
    """
    table = _frame(X)
    labels = _vector(y, "y", len(table))
    labels.name = "target" if labels.name is None else str(labels.name)
    return clean(name, table, labels, None if groups is None else _vector(groups, "groups", len(table)))


def conform(X: Any, dtypes: pd.Series) -> pd.DataFrame:
    """Bring new rows into the form of a dataset whose ``X.dtypes`` is given, so that a model can predict them.

    Other columns are ignored, and a level that the dataset never had becomes a gap.
    """
    table, columns = _frame(X), {}
    if absent := [name for name in dtypes.index if name not in table]:
        raise InputError(f"The table lacks the column(s) {some(absent)}.")
    spelling = _with_decimal_mark(Spelling(), table)
    for name, dtype in dtypes.items():
        with _blaming("The table", name):
            if dtype == "category":
                raw = table[name] if dtype.categories.dtype.kind in "biuf" else table[name].astype(object)
                columns[name] = pd.Series(as_categories(raw, spelling)).cat.set_categories(dtype.categories)
            else:
                columns[name] = pd.Series(as_feature(table[name], spelling)[0])
                if columns[name].dtype == "category":
                    raise InputError("holds text where numbers are expected.")
    return pd.DataFrame(columns)


def clean(
    name: str,
    X: pd.DataFrame,
    y: pd.Series,
    groups: pd.Series | None = None,
    *,
    spelling: Spelling = Spelling(),  # noqa: B008 (frozen)
    categories: Collection[str] = (),
    keep_identifiers: bool = False,
) -> Dataset:
    """Type every column, and leave out unlabelled rows and identifiers. The index counts the source's rows."""
    spelling = _with_decimal_mark(spelling, X)
    with _blaming(name, y.name):
        labels = as_labels(y, spelling, verbatim=y.name in categories)
    check_target(labels, name)
    notes = []
    if len(labels) < len(y):
        unlabelled = y.index.difference(labels.index)
        rows = some(unlabelled + 1).replace("'", "")
        notes.append(f"Left out {len(unlabelled):,} row(s) with no label: data row {rows}.")
        X = X.loc[labels.index]

    columns, remarks = {}, defaultdict(list)
    for position, (title, raw) in enumerate(X.items()):
        with _blaming(name, title):
            values, remark = (
                (as_categories(raw, spelling), None) if title in categories else as_feature(raw, spelling)
            )
        column = pd.Series(values, X.index, name=title, copy=False)
        exempt = keep_identifiers or title in categories
        if column.first_valid_index() is None:
            remark = "Left out for having no values"
        elif not exempt and (why := why_identifier(column, labels, first=position == 0)):
            remark = f"Left out for only {why}"
        else:
            columns[title] = column
        if remark:
            remarks[remark].append(title)
    notes += [f"{remark}: {some(titles, limit=40)}." for remark, titles in remarks.items()]

    features = pd.DataFrame(columns, X.index, copy=False).reset_index(drop=True)
    subjects = None if groups is None else _subjects(name, groups.loc[labels.index], spelling)
    return checked(Dataset(name, features, labels.reset_index(drop=True), subjects, notes=tuple(notes)))


def unique_names(names: Iterable[str]) -> list[str]:
    """Number repeats as pandas does when it reads a file: a, a.1, a.2."""
    names = list(names)
    taken, repeats, unique = set(names), Counter[str](), {}
    for name in names:
        candidate = name
        while candidate in unique or (candidate != name and candidate in taken):
            repeats[name] += 1
            candidate = f"{name}.{repeats[name]}"
        unique[candidate] = True
    return list(unique)


@contextmanager
def _blaming(source: str, column: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: column {column!r} {error}") from None


def _with_decimal_mark(spelling: Spelling, X: pd.DataFrame) -> Spelling:
    if spelling.decimal:
        return spelling
    heads = (column.tolist() for _, column in X.head(200).select_dtypes(["object", "string"]).items())
    texts = ([cell.strip() for cell in head if isinstance(cell, str)] for head in heads)
    return replace(spelling, decimal=decimal_mark(texts))


def _subjects(source: str, groups: pd.Series, spelling: Spelling) -> np.ndarray:
    with _blaming(source, groups.name or "groups"):
        subjects = pd.Series(as_categories(groups, spelling), groups.index)
        if subjects.isna().any():
            row = subjects.isna().idxmax() + 1
            raise InputError(f"names no subject in data row {row}. Fill it in, or remove the row.")
        if subjects.nunique() < 2:
            raise InputError("names a single subject, which cannot be split. Name another in dataset.groups.")
    return np.asarray(subjects)


def _frame(X: Any) -> pd.DataFrame:
    if hasattr(X, "toarray"):
        raise InputError("X is a sparse matrix. Pass X.toarray().")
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
