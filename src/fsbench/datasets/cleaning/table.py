"""Cleaning a whole table."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd

from fsbench.datasets.checks import checked, format_names
from fsbench.datasets.cleaning.cells import Spelling
from fsbench.datasets.cleaning.columns import as_categories, as_feature, without_marked_gaps
from fsbench.datasets.cleaning.identifiers import may_be_identifiers, why_identifier
from fsbench.datasets.cleaning.numerals import decimal_mark
from fsbench.datasets.cleaning.target import as_labels, task_of
from fsbench.datasets.dataset import Dataset
from fsbench.errors import InputError

MANY_COLUMNS = 1000


def clean(
    name: str,
    X: pd.DataFrame,
    y: pd.Series,
    groups: pd.Series | None = None,
    *,
    time: pd.Series | None = None,
    task: str = "auto",
    spelling: Spelling = Spelling(),  # noqa: B008 (frozen)
    categories: Collection[str] = (),
    keep_identifiers: bool = False,
) -> Dataset:
    """Type every column, and leave out unlabelled rows and identifiers. The index counts the rows."""
    spelling = with_decimal_mark(spelling, X)
    with column_errors(name, y.name):
        labels = as_labels(y, spelling, verbatim=y.name in categories)
        task = task_of(labels, task)
    labels = labels.astype(float) if task == "regression" else labels
    notes = []
    if len(labels) < len(y):
        unlabelled = y.index.difference(labels.index)
        rows = format_names(unlabelled + 1).replace("'", "")
        notes.append(f"Left out {len(unlabelled):,} row(s) with no label: data row {rows}.")
        X = X.loc[labels.index]

    features, remarks = _features(name, X, labels, spelling, categories, keep_identifiers)
    notes += [f"{remark}: {format_names(titles, limit=40)}." for remark, titles in remarks.items()]
    subjects = None if groups is None else _subjects(name, groups.loc[labels.index], spelling)
    moments = None if time is None else np.asarray(as_feature(time.loc[labels.index], spelling)[0], float)
    dataset = Dataset(
        name,
        features,
        labels.reset_index(drop=True),
        subjects,
        notes=tuple(notes),
        task=task,
        time=moments,
        groups_column=None if groups is None else str(groups.name or "groups"),
        time_column=None if time is None else str(time.name or "time"),
    )
    return checked(dataset)


def _features(
    source: str,
    X: pd.DataFrame,
    y: pd.Series,
    spelling: Spelling,
    categories: Collection[str],
    keep_identifiers: bool,
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The typed columns, and for each remark the columns it is about."""
    # Most columns are plain numbers, and pass together. Only the others are looked at one by one.
    numeric = [title for title, dtype in X.dtypes.items() if dtype.kind in "biuf" and title not in categories]
    numbers = without_marked_gaps(X[numeric].astype(np.float64), spelling)
    if len(numeric) > MANY_COLUMNS:
        numbers = numbers.copy()  # merges them in memory, which makes every later step on a wide table quick
    doubtful = may_be_identifiers(numbers) | numbers.head(10).isna().all().to_numpy()
    singles = X.columns.drop(numbers.columns[~doubtful])

    columns, remarks = {}, defaultdict(list)
    for title in singles:
        with column_errors(source, title):
            verbatim = title in categories
            values, remark = (
                (as_categories(X[title], spelling), None) if verbatim else as_feature(X[title], spelling)
            )
        column = pd.Series(values, X.index, name=title, copy=False)
        if column.first_valid_index() is None:
            remark = "Left out for having no values"
        elif not (keep_identifiers or verbatim) and (why := why_identifier(column, y, title == X.columns[0])):
            remark = f"Left out for only {why}"
        else:
            columns[title] = column
        if remark:
            remarks[remark].append(title)

    others = pd.DataFrame(columns, X.index, copy=False)
    features = pd.concat([numbers, others[others.columns.difference(numeric)]], axis="columns")
    return features[X.columns.drop(singles.difference(others.columns))].reset_index(drop=True), remarks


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
def column_errors(source: str, column: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: column {column!r} {error}") from None


def with_decimal_mark(spelling: Spelling, X: pd.DataFrame) -> Spelling:
    if spelling.decimal:
        return spelling
    heads = (column.tolist() for _, column in X.head(200).select_dtypes(["object", "string"]).items())
    texts = ([cell.strip() for cell in head if isinstance(cell, str)] for head in heads)
    return replace(spelling, decimal=decimal_mark(texts))


def _subjects(source: str, groups: pd.Series, spelling: Spelling) -> np.ndarray:
    with column_errors(source, groups.name or "groups"):
        subjects = pd.Series(as_categories(groups, spelling), groups.index)
        if subjects.isna().any():
            row = subjects.isna().idxmax() + 1
            raise InputError(f"names no subject in data row {row}. Fill it in, or remove the row.")
        if subjects.nunique() < 2:
            raise InputError("names a single subject, which cannot be split. Name another in dataset.groups.")
    return np.asarray(subjects)
