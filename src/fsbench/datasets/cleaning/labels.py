"""The target column. An InputError raised here continues the sentence "Column 'name' ..."."""

import numpy as np
import pandas as pd

from fsbench.datasets.checks import some
from fsbench.datasets.cleaning.cells import GAPS, Cells, Spelling
from fsbench.datasets.cleaning.columns import without_marked_gaps
from fsbench.datasets.cleaning.numerals import parse_numbers
from fsbench.errors import InputError

RARE = 0.05


def as_labels(column: pd.Series, spelling: Spelling, verbatim: bool = False) -> pd.Series:
    """The labels of the rows that have one. ``verbatim`` takes "NA" for a class, and "a" and "A" for two."""
    if column.dtype == "category":
        labels = without_marked_gaps(column, spelling).dropna()
        return labels.astype(labels.cat.categories.dtype)
    if column.dtype.kind in "biuf":
        return _whole_if_possible(without_marked_gaps(column, spelling).dropna())

    cells = Cells.of(column).without((("",) if verbatim else GAPS) + spelling.missing)
    numbers, _ = parse_numbers(cells.texts, spelling.decimal or ".")
    was_text = np.isnan(cells.numbers).all()
    # "1" and "2" stay as they are spelled. "1,5" must become a number to be known for continuous.
    if not np.isnan(numbers).any() and (not was_text or ((numbers % 1 > 0).any() and not verbatim)):
        return _whole_if_possible(pd.Series(cells.per_row(numbers), column.index, name=column.name).dropna())
    labels = pd.Series(cells.categorical(), column.index, name=column.name).dropna()
    if not verbatim:
        _refuse_slips(cells, numbers)
    return pd.Series(labels.cat.categories.take(labels.cat.codes), labels.index, name=column.name)


def _whole_if_possible(labels: pd.Series) -> pd.Series:
    values = np.asarray(labels.to_numpy())
    if values.dtype.kind == "f" and (np.abs(values) < 2**53).all() and (values % 1 == 0).all():
        values = values.astype(np.int64)
    return pd.Series(values, labels.index, name=labels.name)


def _refuse_slips(cells: Cells, numbers: np.ndarray) -> None:
    """A slip of the hand would become a class of its own, and weigh as much as any other in the accuracy."""
    remedy = (
        "Correct it, list it in dataset.missing, or list the column in dataset.categories if it is a class."
    )
    if twins := cells.near_twins():
        raise InputError(f"has the classes {some(twins)}, which look like one class respelled. {remedy}")
    stray = np.isnan(numbers)
    if stray.any() and (~stray).sum() > 1 and np.nanmean(cells.per_row(stray)) < RARE:
        raise InputError(f"has numbers for classes, and in a few rows {some(cells.texts[stray])}. {remedy}")
