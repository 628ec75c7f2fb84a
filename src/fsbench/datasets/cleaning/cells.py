"""The distinct values of a column, tidied. Work on text is done once per value, not once per row."""

from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from fsbench.errors import InputError

GAPS = ("", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "#N/A", r"\N")
# Among numbers these can only mean a gap. Among words, "None" or "-" may be a level.
GAPS_AMONG_NUMBERS = (
    *GAPS,
    *("-", "--", "–", "—", ".", "None", "none", "na", "n.a.", "NAN", "Null", "missing"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)


@dataclass(frozen=True)
class Spelling:
    """How a table writes its values: further marks for a gap, the decimal mark and the format of dates."""

    missing: tuple[str, ...] = ()
    decimal: str | None = None
    date_format: str | None = None


@dataclass(frozen=True)
class Cells:
    """``codes`` holds, for each row, a position in ``texts`` and ``numbers``, or -1 for a gap.

    ``numbers`` is NaN except where the source stored the value as a number.
    """

    codes: np.ndarray
    texts: pd.Series
    numbers: np.ndarray

    @classmethod
    def of(cls, column: pd.Series) -> "Cells":
        try:
            codes, values = pd.factorize(column)
        except (TypeError, NotImplementedError):
            raise InputError("holds lists or records. Flatten it, or list it in dataset.drop.") from None
        if isinstance(values.dtype, pd.StringDtype):
            texts, numbers = pd.Series(values, dtype="str"), np.full(len(values), np.nan)
        else:
            texts = pd.Series([spell(value) for value in values], dtype="str")
            numbers = np.array([value if _is_number(value) else np.nan for value in values], dtype=float)
        return cls(codes, texts.str.normalize("NFC").str.strip(), numbers)

    def without(self, gaps: tuple[str, ...]) -> "Cells":
        kept = ~self.texts.isin(gaps).to_numpy()
        codes = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)[self.codes]
        return Cells(codes, self.texts[kept].reset_index(drop=True), self.numbers[kept])

    def per_row(self, values: np.ndarray) -> np.ndarray:
        return np.append(values, np.nan)[self.codes]

    def near_twins(self) -> list[str]:
        """Some values that differ only in case, width or a final period, single letters aside."""
        words = self.texts[self.texts.str.len() > 1].drop_duplicates()
        plain = words.str.normalize("NFKC").str.lower().str.rstrip(".")
        return sorted(words[plain.isin(plain[plain.duplicated()][:1])])

    def categorical(self) -> pd.Categorical:
        merged, levels = pd.factorize(self.texts, sort=True)
        return pd.Categorical.from_codes(np.append(merged, -1)[self.codes], levels)


def spell(value: Any) -> str:
    """A value as text. Spreadsheets store 3 as 3.0."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool | complex)
