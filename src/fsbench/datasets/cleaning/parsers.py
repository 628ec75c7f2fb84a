"""The three kinds of column, and the choice among them.

A parser reads each value on its own, so a row gives the same result in any batch.
An InputError raised here continues the sentence "Column 'name' ...".
"""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from fsbench.datasets.checks import FEW_LEVELS, format_names, override
from fsbench.datasets.cleaning.dates import ISO, choose_date_format, look_like_dates, parse_dates, to_days
from fsbench.datasets.cleaning.identifiers import named_like_identifier
from fsbench.datasets.cleaning.numerals import DECORATED, column_decimal_mark, respelled_numbers
from fsbench.datasets.cleaning.values import MISSING, MISSING_AMONG_NUMBERS, Values
from fsbench.errors import InputError

NUMERIC = "biuf"  # kinds of dtype
DATA_ROW = "data row"  # the name of an index that still counts the rows that were left out
WITH_COMMAS = "Read with decimal commas"
AS_DAYS = "Read dates as days since 1970"
AS_CATEGORIES = "Read as categories, since only some of the values are plain numbers"
LOOKALIKES = "Kept {} as separate levels, though they look alike"


@dataclass(frozen=True)
class Notation:
    """How a table writes its values.

    Attributes
    ----------
    missing : tuple of str
        Further marks for a missing value.
    decimal : {".", ",", None}
    date_format : str or None
    """

    missing: tuple[str, ...] = ()
    decimal: str | None = None
    date_format: str | None = None

    def marked(self, numbers: np.ndarray) -> np.ndarray:
        """Which numbers are marks for a missing value."""
        marks = pd.to_numeric([mark.replace(",", ".") for mark in self.missing], errors="coerce")
        return np.isin(numbers, marks)


@dataclass(frozen=True)
class Numbers:
    """Reads numbers and booleans as floats.

    Attributes
    ----------
    notation : Notation
    """

    notation: Notation

    def parse(self, column: pd.Series) -> np.ndarray:
        """The number in each row."""
        if column.dtype.kind in NUMERIC:
            return self.without_marks(column.to_numpy(dtype=float, na_value=np.nan))
        values = Values.of(column).without(MISSING_AMONG_NUMBERS + self.notation.missing)
        numbers = values.numbers(self.notation.decimal or ".")
        if np.isnan(numbers).any():
            raise InputError(
                f"holds numbers, but not in {locate(values, np.isnan(numbers), column)}. Correct that, list "
                "a mark for missing values in dataset.missing, or list the column in dataset.categories or "
                "dataset.drop."
            )
        return self.without_marks(values.per_row(numbers))

    def without_marks(self, numbers: np.ndarray) -> np.ndarray:
        """Put NaN for marks such as -999."""
        return np.where(self.notation.marked(numbers), np.nan, numbers) if self.notation.missing else numbers


@dataclass(frozen=True)
class Dates:
    """Reads dates and durations as days. A number is taken for days already.

    Attributes
    ----------
    notation : Notation
    """

    notation: Notation

    def parse(self, column: pd.Series) -> np.ndarray:
        """The days of each row."""
        if column.dtype.kind in "mM":
            return to_days(column)
        values = Values.of(column).without(MISSING_AMONG_NUMBERS + self.notation.missing)
        days = np.fmax(values.stored, parse_dates(values.written(), self.notation.date_format or ISO))
        if np.isnan(days).any():
            raise InputError(
                f"holds dates, but not in {locate(values, np.isnan(days), column)}. Correct that, list a "
                "mark for missing values in dataset.missing, give the format as in "
                f"{override('date_format', '%d/%m/%Y')}, or list the column in dataset.drop or "
                "dataset.categories."
            )
        return values.per_row(days)


@dataclass(frozen=True, eq=False)
class Categories:
    """Reads each value as one of the known levels, and any other as missing.

    Attributes
    ----------
    levels : pandas.Index
    notation : Notation
    """

    levels: pd.Index
    notation: Notation

    @classmethod
    def of(cls, column: pd.Series, notation: Notation) -> "Categories":
        """Take every value of a column for a level, even a number or "NA"."""
        if column.dtype != "category" and column.dtype.kind not in NUMERIC:
            return cls(Values.of(column).without(("", *notation.missing)).levels(), notation)
        levels = column.astype("category").cat.remove_unused_categories().cat.categories
        values = Values.of(levels.to_series())
        left_out = values.texts.duplicated() | values.texts.isin(notation.missing)
        return cls(levels[~(left_out.to_numpy() | notation.marked(values.stored))], notation)

    def parse(self, column: pd.Series) -> pd.Categorical:
        """The level of each row."""
        known, given = Values.of(self.levels.to_series()), Values.of(column)
        positions = pd.Index(known.texts).get_indexer(given.texts)
        # Whether "01" is text or the number 1 may depend on the rows that it was read with.
        retyped = ~np.isnan(given.stored) | (self.levels.dtype.kind in NUMERIC)
        if retyped.any():
            decimal = self.notation.decimal or "."
            numbers, wanted = pd.Series(known.numbers(decimal)).dropna(), given.numbers(decimal)
            shared = numbers.duplicated(keep=False)
            if column.dtype.kind in NUMERIC and (unclear := numbers[shared & numbers.isin(wanted)]).size:
                raise InputError(
                    f"holds numbers, which cannot tell the levels {format_names(known.texts[unclear.index])} "
                    "apart. Read it as text, as with dtype=str in pandas."
                )
            by_number = np.append(numbers.index[~shared], -1)[pd.Index(numbers[~shared]).get_indexer(wanted)]
            positions = np.where(retyped & (positions < 0), by_number, positions)
        return pd.Categorical.from_codes(np.append(positions, -1)[given.codes], self.levels)


Parser: TypeAlias = Numbers | Dates | Categories


def choose_parser(column: pd.Series, notation: Notation, numeric: bool = False) -> tuple[Parser, str | None]:
    """Decide what a column holds.

    Parameters
    ----------
    column : pandas.Series
    notation : Notation
        The table's.
    numeric : bool
        Whether the user said that it holds numbers.

    Returns
    -------
    parser : Numbers, Dates or Categories
    remark : str or None
        What was assumed.

    Examples
    --------
    >>> parser, remark = choose_parser(pd.Series(["1.234,5", "2,5"]), Notation())
    >>> parser.parse(pd.Series(["1.234"])).tolist(), remark
    ([1234.0], 'Read with decimal commas')
    """
    if column.dtype.kind in NUMERIC:
        return Numbers(notation), None
    if column.dtype.kind in "mM":
        return Dates(notation), AS_DAYS if column.dtype.kind == "M" else "Read durations as days"
    if column.dtype == "category" and not numeric:
        return Categories.of(column, notation), None

    values = Values.of(column).without(MISSING + notation.missing)
    filled = values.without(MISSING_AMONG_NUMBERS)
    if filled.texts.empty:
        return Categories(values.levels(), notation), None
    written = filled.written()
    if not numeric and look_like_dates(written, notation.date_format):
        date_format = choose_date_format(written, notation.date_format)
        return Dates(replace(notation, date_format=date_format)), AS_DAYS

    decimal = column_decimal_mark(written, notation.decimal)
    numbers = filled.numbers(decimal)
    stray = np.isnan(numbers)
    if not numeric and stray.any():
        if named_like_identifier(str(column.name)):
            return Categories(values.levels(), notation), None
        # Numbers with a unit count as numbers, so that the user hears of them.
        words = stray & ~filled.texts.str.fullmatch(DECORATED).to_numpy()
        if min(words.mean(), np.average(words, weights=filled.counts())) >= 0.5:
            alike = format_names(values.lookalikes())
            return Categories(values.levels(), notation), alike and LOOKALIKES.format(alike)
        # Such as doors (2, 3, 4, 5more) or tickets (113803, A/5 21171): whole numbers, and text by design.
        often_text = np.average(stray, weights=filled.counts()) >= 0.1 and not (numbers % 1 > 0).any()
        if often_text and (len(numbers) <= FEW_LEVELS / 2 or words.sum() > FEW_LEVELS):
            return Categories(values.levels(), notation), AS_CATEGORIES
    elif not numeric and len(numbers) <= FEW_LEVELS and (codes := respelled_numbers(filled.texts)):
        raise InputError(
            f"holds {codes[0]!r} and {codes[1]!r}, which may be one number or two levels. "
            "List the column in dataset.numbers or in dataset.categories."
        )
    commas = decimal == "," and written.str.contains(",").any()
    return Numbers(replace(notation, decimal=decimal)), WITH_COMMAS if commas else None


def locate(values: Values, stray: np.ndarray, column: pd.Series) -> str:
    """Say where a column holds values that could not be read.

    Parameters
    ----------
    values : Values
    stray : numpy.ndarray of bool
        For each of the values.
    column : pandas.Series

    Returns
    -------
    str
    """
    first = int(np.argmax(values.per_row(stray) == 1))
    text = values.texts[values.codes[first]]
    row = (column.index[first] if column.index.name == DATA_ROW else first) + 1
    return f"{values.counts()[stray].sum():,} cell(s), such as {text!r} in data row {row}"
