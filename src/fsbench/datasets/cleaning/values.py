"""The distinct values of a column, tidied. Work on text is done once per value, not once per row."""

from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from fsbench.datasets.cleaning.numerals import parse_numbers
from fsbench.errors import InputError

MISSING = ("", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "#N/A", r"\N")
# Among numbers these can only mean a missing value. Among words, "None" or "-" may be a level.
MISSING_AMONG_NUMBERS = (
    *MISSING,
    *("-", "--", "–", "—", ".", "None", "none", "na", "n.a.", "NAN", "Null", "missing"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)


@dataclass(frozen=True)
class Values:
    """The distinct values of a column.

    Attributes
    ----------
    codes : numpy.ndarray
        For each row, a position in ``texts`` and ``stored``, or -1 if its value is missing.
    texts : pandas.Series
        Each value as text, without padding.
    stored : numpy.ndarray
        Each value that the source stored as a number or a boolean, and NaN for the others.
    """

    codes: np.ndarray
    texts: pd.Series
    stored: np.ndarray

    @classmethod
    def of(cls, column: pd.Series) -> "Values":
        """Collect the values of a column, in the order in which they first appear."""
        try:
            codes, values = pd.factorize(column)
        except (TypeError, NotImplementedError):
            raise InputError("holds lists or records. Flatten it, or list it in dataset.drop.") from None
        if isinstance(values.dtype, pd.StringDtype):
            texts, stored = pd.Series(values, dtype="str"), np.full(len(values), np.nan)
        else:
            texts = pd.Series([as_text(value) for value in values], dtype="str")
            numbers = (value if isinstance(value, Real | Decimal | np.bool_) else np.nan for value in values)
            stored = np.fromiter(numbers, dtype=float)
        return cls(
            codes, texts.str.normalize("NFC").str.replace("[\u00a0\0]", " ", regex=True).str.strip(), stored
        )

    def without(self, missing: tuple[str, ...]) -> "Values":
        """Count these texts as missing."""
        kept = ~self.texts.isin(missing).to_numpy()
        codes = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)[self.codes]
        return Values(codes, self.texts[kept].reset_index(drop=True), self.stored[kept])

    def written(self) -> pd.Series:
        """The texts with plain digits and spaces, and empty for a value that was stored as a number."""
        return self.texts.str.normalize("NFKC").where(np.isnan(self.stored), "")

    def numbers(self, decimal: str) -> np.ndarray:
        """Each value as a number, or NaN if it is none. True is 1 and false is 0."""
        written = self.written()
        flags = written.str.lower().map({"true": 1.0, "false": 0.0}).to_numpy(dtype=float)
        return np.fmax(np.fmax(self.stored, flags), parse_numbers(written, decimal))

    def per_row(self, values: np.ndarray) -> np.ndarray:
        """Spread a number for each value over the rows."""
        return np.append(values, np.nan)[self.codes]

    def counts(self) -> np.ndarray:
        """The number of rows that have each value."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.texts))

    def levels(self) -> pd.Index:
        """The distinct texts, sorted."""
        return pd.Index(self.texts).unique().sort_values()

    def lookalikes(self) -> list[str]:
        """Some values that differ only in case, width or a final period, single letters aside."""
        words = self.texts[self.texts.str.len() > 1].drop_duplicates()
        plain = words.str.normalize("NFKC").str.lower().str.rstrip(".")
        return sorted(words[plain.isin(plain[plain.duplicated()][:1])])


def as_text(value: Any) -> str:
    """Write a cell as its owner sees it.

    Parameters
    ----------
    value : object

    Returns
    -------
    str

    Examples
    --------
    >>> as_text(3.0)  # as spreadsheets store 3
    '3'
    """
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
