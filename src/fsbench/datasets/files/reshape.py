"""Tables that come on their side, or with their labels in a second file."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fsbench.datasets.checks import format_names
from fsbench.datasets.cleaning.cleaner import unique_names
from fsbench.datasets.cleaning.identifiers import named_like_identifier
from fsbench.datasets.cleaning.parsers import NUMERIC
from fsbench.datasets.cleaning.roles import FEATURES_HEADING, LIKELY_TARGET_NAME, TRANSPOSE
from fsbench.datasets.cleaning.values import MISSING_AMONG_NUMBERS, Values, as_text
from fsbench.datasets.table import RawTable
from fsbench.errors import InputError


def transposed(table: RawTable, has_target: bool) -> RawTable:
    """Make each column a row. A first column of text gives the names, and the old names become a column.

    Parameters
    ----------
    table : RawTable
    has_target : bool
        Whether the user said where the target is.

    Returns
    -------
    RawTable
    """
    if table.sparse is not None:
        raise InputError("its rows are its samples. Leave dataset.transpose out.")
    frame = table.frame.reset_index(drop=True)
    header = table.header or frame.columns.tolist()
    numbered = header == list(map(str, range(len(header))))
    first = frame.iloc[:, 0]
    # Genes may go by numbers, under a heading that is empty or says so.
    heading = named_like_identifier(header[0]) or FEATURES_HEADING.fullmatch(header[0])
    named = first.dtype.kind not in NUMERIC or first.name in table.ignored or (heading and first.is_unique)
    if named:
        corner, *header = header
        names, frame = [as_text(name) for name in first], frame.iloc[:, 1:]
    else:
        corner, names = "", list(map(str, range(len(frame))))
    *names, corner = unique_names([*names, corner.strip() or "sample"])

    # Numbers are parsed while the columns are still few. Only rows with words in them stay as they are.
    numbers, worded = np.empty(frame.shape[::-1]), np.zeros(len(frame), dtype=bool)
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in NUMERIC:
            numbers[position] = column.to_numpy(dtype=float, na_value=np.nan)
        else:
            values = Values.of(column).without(MISSING_AMONG_NUMBERS)
            numbers[position] = values.per_row(values.numbers(table.decimal or "."))
            worded |= np.isnan(numbers[position]) & (values.codes >= 0)
    turned = pd.DataFrame(numbers, columns=names, copy=False)
    for row in np.flatnonzero(worded):
        turned[names[row]] = frame.iloc[row].to_numpy(dtype=object)
    samples = {} if numbered else {corner: [name.strip() for name in header]}
    # The old names are the samples' own, or else their classes.
    ignored = tuple(samples) if len(set(header)) == len(header) else ()
    targets = list(filter(LIKELY_TARGET_NAME.fullmatch, [*names[:5], *names[5:][-1:]]))
    targets = targets or [*([] if ignored else samples), *np.array(names)[worded].tolist()]
    if named and len(targets) != 1 and not has_target:
        raise InputError(
            f"it is unclear which of its rows is the target: {format_names(targets or names, 5)}. Name it "
            "with dataset.target, or give dataset.labels."
        )
    turned = pd.concat([pd.DataFrame(samples, turned.index), turned], axis="columns")
    return RawTable(turned, table.notes, table.decimal, next(iter(targets), None), ignored)


def with_labels(table: RawTable, labels: RawTable) -> RawTable:
    """Add a file of labels to a table. Rows match by an identifier that both have, or else by position.

    Parameters
    ----------
    table : RawTable
    labels : RawTable
        Its last column is by default the target, and no other is a feature.

    Returns
    -------
    RawTable
    """
    more, ignored = labels.dense(labels.columns), table.ignored
    if more.shape[1] > 1 and table.sparse is None:
        title = more.columns[0]  # "0" if the file has no names
        key = title if title != "0" and title in table.frame else table.columns[0]
        if (rows := _matching_rows(table.frame[key], more.iloc[:, 0])) is not None:
            more, ignored = more.iloc[rows, 1:], (*ignored, key)
    if len(more) != len(table.frame):
        sideways = len(table.columns) - len(more) in (0, 1)
        remedy = "Below a name, give one label for each row, in the same order, and NA where it is unknown."
        raise InputError(
            f"dataset.labels has {len(more):,} labels for {len(table.frame):,} rows. "
            + (TRANSPOSE if sideways else remedy)
        )
    titles = ["label"] if labels.columns.tolist() == ["0"] else more.columns
    names = unique_names([*table.columns, *titles])[len(table.columns) :]
    joined = table.with_columns(more.set_axis(names, axis="columns"))
    return replace(joined, target=names[-1], ignored=(*ignored, *names))


def _matching_rows(own: pd.Series, offered: pd.Series) -> np.ndarray | None:
    """For each of the table's identifiers, its row among the labels. None if the columns are no such pair."""
    wanted, known = (pd.Index([as_text(cell).strip() for cell in column]) for column in (own, offered))
    same_name = own.name == offered.name != "0"
    if not known.is_unique:
        if same_name and not known.equals(wanted):
            raise InputError(
                f"dataset.labels repeats {format_names(known[known.duplicated()].unique(), 5)} of column "
                f"{own.name!r}, so its rows cannot be matched to the table's. Give each one a single row."
            )
        return None
    rows = known.get_indexer(wanted)
    identifying = same_name or (wanted.is_unique and (rows >= 0).mean() > 0.5)
    if identifying and (rows < 0).any():
        raise InputError(
            f"dataset.labels has no row for {format_names(wanted[rows < 0], 5)} of column {own.name!r}. "
            "Add them there, with an empty label if it is unknown."
        )
    return rows if identifying else None
