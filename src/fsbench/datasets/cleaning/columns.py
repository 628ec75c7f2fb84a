"""Deciding what a column holds: numbers, dates or categories.

An InputError raised here continues the sentence "Column 'name' ...".
"""

from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd

from fsbench.datasets.checks import FEW_LEVELS, format_names
from fsbench.datasets.cleaning.cells import GAPS, GAPS_AMONG_NUMBERS, Cells, Spelling
from fsbench.datasets.cleaning.dates import parse_dates, to_days
from fsbench.datasets.cleaning.identifiers import named_like_identifier
from fsbench.datasets.cleaning.numerals import DECORATED, parse_numbers
from fsbench.errors import InputError

AS_DAYS = "Read dates as days since 1970"
AS_CATEGORIES = "Read as categories, since only some of the values are plain numbers"
WITH_COMMAS = "Read with decimal commas"

Values: TypeAlias = np.ndarray | pd.Categorical | pd.Series
Tabular = TypeVar("Tabular", pd.Series, pd.DataFrame)


def as_feature(column: pd.Series, spelling: Spelling) -> tuple[Values, str | None]:
    """The column as float64 or as categories, and what was assumed to get there."""
    if column.dtype == "category":
        return as_categories(column, spelling), None
    if column.dtype.kind in "biuf":
        return without_marked_gaps(column.astype(np.float64), spelling), None
    if column.dtype.kind in "mM":
        return to_days(column), AS_DAYS if column.dtype.kind == "M" else "Read durations as days"

    cells = Cells.of(column).without(GAPS + spelling.missing)
    filled = cells.without(GAPS_AMONG_NUMBERS)
    if filled.texts.empty and not cells.texts.empty:
        return cells.categorical(), None
    words = filled.texts.str.lower()
    if words.isin(["true", "false"]).all():
        return filled.per_row((words == "true").to_numpy(dtype=float)), None
    texts = filled.texts.str.normalize("NFKC")
    if (days := parse_dates(texts, spelling.date_format)) is not None:
        return filled.per_row(days), AS_DAYS

    stored = ~np.isnan(filled.numbers)
    parsed, mark = parse_numbers(texts.mask(stored, ""), spelling.decimal)
    numbers = np.where(stored, filled.numbers, parsed)
    if not np.isnan(numbers).any():
        commas = mark == "," and texts.str.contains(",").any()
        return filled.per_row(numbers), WITH_COMMAS if commas else None
    if named_like_identifier(str(column.name)):
        return cells.categorical(), None
    remark = _refuse_spoilt_numbers(filled, numbers, column.index)
    if twins := cells.near_twins():
        remark = f"Kept {format_names(twins)} as separate levels, though they look alike"
    return cells.categorical(), remark


def as_categories(column: pd.Series, spelling: Spelling) -> Values:
    """Take every value as a level, even a number or "NA"."""
    if column.dtype == "category" or column.dtype.kind in "biuf":
        return without_marked_gaps(column, spelling).astype("category").cat.remove_unused_categories()
    return Cells.of(column).without(("", *spelling.missing)).categorical()


def without_marked_gaps(column: Tabular, spelling: Spelling) -> Tabular:
    if not spelling.missing:
        return column
    marks: list = list(spelling.missing)
    return column.mask(
        column.isin(marks + pd.to_numeric(pd.Series(marks), errors="coerce").dropna().tolist())
    )


def _refuse_spoilt_numbers(cells: Cells, numbers: np.ndarray, rows: pd.Index) -> str | None:
    """Raise if a column with some text in it is plainly one of numbers. Otherwise return what to remark."""
    counts = np.bincount(cells.codes[cells.codes >= 0])
    stray = np.isnan(numbers)
    decorated = stray & cells.texts.str.fullmatch(DECORATED).to_numpy()
    numeric = ~stray | decorated
    if max(numeric.mean(), np.average(numeric, weights=counts)) <= 0.5:
        return None
    # Such as doors (2, 3, 4, 5more) or tickets (113803, A/5 21171): whole numbers, and text by design.
    often_text = np.average(stray, weights=counts) >= 0.1 and not (numbers % 1 > 0).any()
    if often_text and (len(numbers) <= FEW_LEVELS / 2 or (~numeric).sum() > FEW_LEVELS):
        return AS_CATEGORIES
    position = int(np.argmax(cells.per_row(stray) == 1))
    raise InputError(
        f"holds numbers, but {counts[stray].sum():,} cell(s) are not plain numbers, such as "
        f"{cells.texts[cells.codes[position]]!r} in data row {rows[position] + 1}. Correct them, list a "
        "mark for gaps in dataset.missing, or list the column in dataset.categories or dataset.drop."
    )
