"""From a table and the roles of its columns to a dataset."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, safely_cast_index_arrays

from fsbench.datasets.checks import checked, format_names
from fsbench.datasets.cleaning.cleaner import Cleaner, column_errors, table_notation
from fsbench.datasets.cleaning.dependence import find_subjects, find_time, read_subjects, read_time
from fsbench.datasets.cleaning.identifiers import like_sample_numbers, may_be_identifiers, why_identifier
from fsbench.datasets.cleaning.parsers import DATA_ROW, Notation
from fsbench.datasets.cleaning.roles import (
    Roles,
    refuse_doubtful_regression,
    refuse_doubtful_target,
    refuse_transposed,
)
from fsbench.datasets.cleaning.target import read_target
from fsbench.datasets.dataset import Dataset
from fsbench.datasets.lineage import table_key
from fsbench.datasets.table import RawTable
from fsbench.errors import InputError

NO_VALUES = "Left out for having no values"
SAMPLE_NUMBERS = "Kept, though it holds distinct whole numbers as sample numbers do (see dataset.drop)"
INFERRED = {
    "groups": "Took {!r} for the subject of each row, and so for no feature (see dataset.groups).",
    "time": "Took {!r} for the time of each row, since the rows follow it, and so for no feature "
    "(see dataset.time).",
}


def build_dataset(name: str, table: RawTable, roles: Roles) -> Dataset:
    """Give each column its role, clean the features, and leave out unlabelled rows and identifiers.

    Parameters
    ----------
    name : str
    table : RawTable
    roles : Roles

    Returns
    -------
    Dataset
    """
    try:
        dataset = _build(name, replace(table, frame=table.frame.rename_axis(DATA_ROW)), roles)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return checked(dataset)


def _build(name: str, table: RawTable, typed: Roles) -> Dataset:
    refuse_transposed(table, typed.target)
    roles = typed.resolve(table.columns, table.target, table.categories)
    others = table.columns.drop([roles.target, *roles.drop, *roles.named().values()])
    ignored = others.intersection(table.ignored)
    # Sparse numbers are clean already. A feature that is not makes the whole table dense.
    features = others.drop(ignored)
    is_sparse = table.sparse is not None and not (
        roles.missing or features.isin([*table.frame.columns, *roles.categories]).any()
    )
    X = table.dense(ignored if is_sparse else others)
    notation = table_notation(X, roles.missing, roles.decimal or table.decimal, roles.date_format)

    column = table.dense([str(roles.target)]).iloc[:, 0]
    guessed = typed.target is None and roles.target != table.target
    if guessed:
        refuse_doubtful_target(X, column)
    with column_errors(column.name):
        y, task = read_target(column, notation, roles.task, verbatim=column.name in roles.categories)
    if guessed and (roles.task, task) == ("auto", "regression"):
        refuse_doubtful_regression(X, column)
    X = X if len(y) == len(X) else X.loc[y.index]

    found = _subjects_and_time(table, X, y, task, roles, notation)
    inferred = {role: each.name for role, each in found.items() if role not in roles.named()}
    notes = [*table.notes, *_notes_on_rows(column, y, task)]
    notes += [INFERRED[role].format(title) for role, title in inferred.items()]
    if marked := [title for title in ignored if title not in inferred.values()]:
        notes.append(f"Left out for being marked as a row name or as ignored: {format_names(marked)}.")
    fields: dict[str, Any]
    if is_sparse:
        fields = {"X": _sparse_features(table, y.index, features), "sparse_names": features.tolist()}
    else:
        fields, remarks = _dense_features(X.drop(columns=[*marked, *inferred.values()]), y, roles, notation)
        notes += [f"{remark}: {format_names(titles, limit=40)}." for remark, titles in remarks.items()]
    for role, each in found.items():
        fields |= {role: np.asarray(each), f"{role}_column": each.name}
    y = y.reset_index(drop=True)
    dataset = Dataset(name, y=y, notes=tuple(notes), task=task, inferred=tuple(inferred), **fields)
    return dataset if is_sparse else replace(dataset, lineage=(table_key(table.frame, y), *dataset.lineage))


def _subjects_and_time(
    table: RawTable, X: pd.DataFrame, y: pd.Series, task: str, roles: Roles, notation: Notation
) -> dict[str, pd.Series]:
    """By role, under the names of their columns."""
    found: dict[str, pd.Series | None] = {}
    for role, name in roles.named().items():
        read = read_subjects if role == "groups" else read_time
        with column_errors(name):
            found[role] = pd.Series(read(table.dense([name])[name].loc[y.index], notation), name=name)
    X = X.drop(columns=X.columns.intersection([*roles.categories, *roles.numbers]))
    if roles.groups is None:
        found["groups"] = find_subjects(X, y, y.nunique() if task == "classification" else 0, notation)
    if roles.time is None:
        found["time"] = find_time(X, notation, has_subjects=found.get("groups") is not None)
    return {role: column for role, column in found.items() if column is not None}


def _notes_on_rows(column: pd.Series, y: pd.Series, task: str) -> Iterator[str]:
    if len(y) < len(column):
        unlabelled = column.index.difference(y.index)
        rows = format_names(unlabelled + 1).replace("'", "")
        yield f"Left out {len(unlabelled):,} row(s) with no label: data row {rows}."
    if task == "classification" and len(lonely := y.drop_duplicates(keep=False)):
        rows = format_names(lonely.index + 1).replace("'", "")
        yield (
            f"A class with a single row cannot be both learnt and tested: {format_names(lonely)} in data row "
            f"{rows}. If it is a slip, correct it or list it in dataset.missing."
        )


def _dense_features(
    X: pd.DataFrame, y: pd.Series, roles: Roles, notation: Notation
) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """The fields of the dataset, and for each remark the columns that it is about."""
    cleaner = Cleaner(categories=roles.categories, numbers=roles.numbers, **vars(notation))
    X = cleaner.fit_transform(X)
    reasons = {}
    for position in np.flatnonzero(may_be_identifiers(X) | X.head(10).isna().all().to_numpy()):
        column = X.iloc[:, position]
        if column.first_valid_index() is None:
            reasons[column.name] = NO_VALUES
        elif column.name in roles.categories or column.name in roles.numbers:
            continue
        elif why := why_identifier(column, y, first=position == 0):
            reasons[column.name] = f"Left out for only {why}"
        elif position == 0 and like_sample_numbers(column):
            cleaner.remarks_[SAMPLE_NUMBERS].append(column.name)
    remarks = defaultdict(list)
    for title, reason in reasons.items():
        remarks[reason].append(title)
        del cleaner.parsers_[title]
    for remark, titles in cleaner.remarks_.items():
        if kept := [title for title in titles if title not in reasons]:
            remarks[remark] = kept
    left_out = {title: "no values" if why == NO_VALUES else "identifier" for title, why in reasons.items()}
    X = X.drop(columns=list(reasons)).reset_index(drop=True)
    return {"X": X, "cleaner": cleaner, "left_out": left_out}, remarks


def _sparse_features(table: RawTable, rows: pd.Index, names: pd.Index) -> csr_array:
    """In canonical form, which equal matrices share. scikit-learn's trees need 32-bit indices."""
    X = csr_array(table.sparse)[:, table.columns.get_indexer(names)].astype(float, copy=False)
    X = X if len(rows) == X.shape[0] else X[rows.to_numpy()]
    X.sum_duplicates()
    X.eliminate_zeros()
    X.indices, X.indptr = safely_cast_index_arrays(X, np.int32)
    return X
