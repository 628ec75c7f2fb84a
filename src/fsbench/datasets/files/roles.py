"""Which column is the target, which names the subjects, and which are left out."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from fsbench.datasets.checks import format_names
from fsbench.datasets.cleaning.cells import GAPS, Spelling
from fsbench.datasets.cleaning.table import clean
from fsbench.datasets.dataset import Dataset
from fsbench.datasets.files.reading import Table
from fsbench.errors import InputError


def from_table(
    name: str,
    table: Table,
    target: str | None = None,
    drop: Sequence[str] = (),
    groups: str | None = None,
    categories: Sequence[str] = (),
    spelling: Spelling = Spelling(),  # noqa: B008 (frozen)
) -> Dataset:
    """Give each column its role, and clean the table."""
    frame = table.frame
    aside = [_find(frame, name, "drop", column) for column in drop]
    subjects = None if groups is None else _find(frame, name, "groups", groups)
    rest = frame.columns.drop([*aside, *([] if subjects is None else [subjects])])
    label = rest[-1] if target is None and len(rest) else _find(frame, name, "target", target or "-1")
    if label not in rest:
        raise InputError(
            f"{name}: column {label!r} cannot be the target and also in dataset.drop or dataset.groups."
        )
    if target is None and (frame[label].isna() | frame[label].isin(GAPS)).mean() > 0.5:
        raise InputError(
            f"{name}: the last column, {label!r}, is mostly empty. Name the class column with dataset.target."
        )

    ignored = rest.drop(label).intersection(table.ignored).tolist()
    dataset = clean(
        name,
        frame[rest.drop([label, *ignored])],
        frame[label],
        None if subjects is None else frame[subjects],
        spelling=spelling,
        categories={_find(frame, name, "categories", column) for column in categories},
    )
    left_out = (
        (f"Left out for being marked as a row name or as ignored: {format_names(ignored)}.",)
        if ignored
        else ()
    )
    return replace(dataset, notes=table.notes + left_out + dataset.notes)


def _find(frame: pd.DataFrame, source: str, option: str, wanted: str) -> str:
    """A column by its name, by its name in any case and padding, or by its position."""
    if wanted in frame:
        return wanted
    alike = [name for name in frame.columns if name.strip().casefold() == wanted.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    if wanted.removeprefix("-").isdecimal() and -frame.shape[1] <= int(wanted) < frame.shape[1]:
        return frame.columns[int(wanted)]
    raise InputError(
        f"{source} has no column {wanted!r} (dataset.{option}). It has {format_names(frame.columns, 40)}."
    )
