"""Numbers written as text, with either decimal mark and with or without thousands separators."""

import re
from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd

from fsbench.errors import InputError

MAX_WITNESSES = 200  # columns asked for the decimal mark of their table
_OTHER_MARK = {".": ",", ",": "."}
_PATTERN = {
    mark: rf"[-+−]?(?:(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eE][-+−]?\d+)?|(?i:inf|infinity)|∞)"
    for mark, other in _OTHER_MARK.items()
}
_NUMBER = {mark: re.compile(pattern.replace(" ", r"\s")) for mark, pattern in _PATTERN.items()}
# A number with a sign, a currency or a unit attached: "(1.5)", "$12", "EUR 12", "40%", "7 kg".
DECORATED = r"(?:\W{1,2}|\w{1,8}\.? )?[\d.,]*\d(?:[ .,]\d+)*\D{0,8}"


def is_number(text: str) -> bool:
    return bool(_NUMBER["."].fullmatch(text) or _NUMBER[","].fullmatch(text))


def decimal_mark(columns: Iterable[Iterable[str]]) -> str | None:
    """The mark that the columns of numbers agree on. None if none of them tells, or they differ."""
    marks = set()
    for column in islice(columns, MAX_WITNESSES):
        texts = [text for text in set(column) if any(map(str.isdigit, text))]
        fitting = [mark for mark, pattern in _NUMBER.items() if all(map(pattern.fullmatch, texts))]
        if len(fitting) == 1:
            marks.add(fitting[0])
    return marks.pop() if len(marks) == 1 else None


def parse_numbers(texts: pd.Series, decimal: str | None) -> tuple[np.ndarray, str]:
    """The numbers, NaN where a text is none, and the mark that reads most. ``decimal`` settles a tie."""
    fits = {mark: texts.str.fullmatch(pattern) for mark, pattern in _PATTERN.items()}
    lead = fits[","].sum() - fits["."].sum()
    if lead == 0 and decimal is None:
        doubtful = texts[fits[","] & fits["."] & texts.str.contains(",")]
        if len(doubtful):
            raise InputError(
                f"holds {doubtful.iloc[0]!r}, whose comma may mark decimals or thousands. "
                "Set dataset.decimal=comma or dataset.decimal=point."
            )
    mark = "," if lead > 0 else "." if lead < 0 else decimal or "."
    plain = texts.where(fits[mark]).str.replace(f"[{_OTHER_MARK[mark]} '’]", "", regex=True)
    for written, meant in ((",", "."), ("−", "-"), ("∞", "inf")):
        plain = plain.str.replace(written, meant)
    return plain.astype("float64[pyarrow]").to_numpy(dtype=float, na_value=np.nan), mark
