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
    """Whether a text is a number under either decimal mark.

    Parameters
    ----------
    text : str

    Returns
    -------
    bool
    """
    return bool(_NUMBER["."].fullmatch(text) or _NUMBER[","].fullmatch(text))


def table_decimal_mark(columns: Iterable[Iterable[str]]) -> str | None:
    """Find the decimal mark that a table's columns of numbers agree on.

    Parameters
    ----------
    columns : iterable of iterables of str
        The first cells of each column.

    Returns
    -------
    {".", ",", None}
        None if no column tells, or they differ.
    """
    marks = set()
    for column in islice(columns, MAX_WITNESSES):
        texts = [text for text in set(column) if any(map(str.isdigit, text))]
        fitting = [mark for mark, pattern in _NUMBER.items() if all(map(pattern.fullmatch, texts))]
        if len(fitting) == 1:
            marks.add(fitting[0])
    return marks.pop() if len(marks) == 1 else None


def column_decimal_mark(texts: pd.Series, usual: str | None) -> str:
    """Choose the decimal mark under which most texts are numbers.

    Parameters
    ----------
    texts : pandas.Series of str
    usual : {".", ",", None}
        The table's mark, which settles a tie.

    Returns
    -------
    {".", ","}
    """
    fits = {mark: texts.str.fullmatch(pattern) for mark, pattern in _PATTERN.items()}
    if lead := fits[","].sum() - fits["."].sum():
        return "," if lead > 0 else "."
    doubtful = texts[fits[","] & fits["."] & texts.str.contains(",")]
    if usual is None and len(doubtful):
        raise InputError(
            f"holds {doubtful.iloc[0]!r}, whose comma may mark decimals or thousands. "
            "Set dataset.decimal=comma or dataset.decimal=point."
        )
    return usual or "."


def parse_numbers(texts: pd.Series, decimal: str) -> np.ndarray:
    """Read texts as numbers.

    Parameters
    ----------
    texts : pandas.Series of str
    decimal : {".", ","}

    Returns
    -------
    numpy.ndarray
        NaN where a text is no number.

    Examples
    --------
    >>> parse_numbers(pd.Series(["1.234", "1,5", "x"]), ",").tolist()
    [1234.0, 1.5, nan]
    """
    plain = texts.where(texts.str.fullmatch(_PATTERN[decimal]))
    plain = plain.str.replace(f"[{_OTHER_MARK[decimal]} '’]", "", regex=True)
    for written, meant in ((",", "."), ("−", "-"), ("∞", "inf")):
        plain = plain.str.replace(written, meant)
    return plain.astype("float64[pyarrow]").to_numpy(dtype=float, na_value=np.nan)


def respelled_numbers(texts: Iterable[str]) -> list[str]:
    """Find texts that would be one number but may be two codes.

    Parameters
    ----------
    texts : iterable of str

    Returns
    -------
    list of str
        The first two such texts, or none. "1" and "1.0" are not counted: programs write either.

    Examples
    --------
    >>> respelled_numbers(["1.1", "1.2", "1.10"]), respelled_numbers(["1", "1.0", "2"])
    (['1.1', '1.10'], [])
    """
    seen: dict[str, str] = {}
    for text in texts:
        if match := re.fullmatch(r"0*(\d+?)(?:[.,]0*|([.,]\d*[1-9])0*)?", text):
            first = seen.setdefault(match[1] + (match[2] or ""), text)
            if re.sub(r"[.,]0*$", "", first) != re.sub(r"[.,]0*$", "", text):
                return [first, text]
    return []
