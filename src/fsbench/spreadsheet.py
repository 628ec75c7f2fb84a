"""Keeps text from being run as a formula when a CSV file is opened in a spreadsheet."""

import re

import pandas as pd

FORMULA_START = r"'*[=+\-@\t\r]"  # after any apostrophes, so that a reader can take ours off again
_HARMLESS = r".|[-+][\d.,]+"  # a lone sign, or a plain number


def without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before each column name and cell that would be run as a formula.

    Parameters
    ----------
    table : DataFrame

    Returns
    -------
    DataFrame
    """
    inert = table.rename(columns=_inert)
    for name in inert.select_dtypes(exclude=["number", "bool"]):
        inert[name] = inert[name].astype(object).map(_inert)
    return inert


def _inert(cell: object) -> object:
    risky = isinstance(cell, str) and re.match(FORMULA_START, cell) and not re.fullmatch(_HARMLESS, cell)
    return f"'{cell}" if risky else cell
