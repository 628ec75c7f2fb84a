"""Columns that only name or number the rows. In a table sorted by class they give the class away."""

import re

import numpy as np
import pandas as pd

from fsbench.datasets.checks import FEW_LEVELS

# Matched against a name split into lower-case words. Counts ("number of rooms") and measured indices
# ("body mass index") must not match.
_THING = (
    "row|record|sample|serial|case|line|obs|observation|instance|patient|subject|customer|account|order|code"
)
IDENTIFYING_NAME = re.compile(
    rf"(.* )?(id|uid|uuid|guid|identifier|name)|id .*|({_THING})id|(.* )?({_THING}) (number|num|no|nr|index)"
    r"|index|idx|row|rownames?|row names|no|nr|s no|sr no|sl no|key|unnamed \d+|"
)
_WORD, _HUMP = re.compile(r"[^\W_]+"), re.compile(r"(?<=[a-z])(?=[A-Z])")
MIN_COUNTER_ROWS = 10
MAX_MEASURED_RUN = 200  # 1990, 1991, ... may be years; a longer run of consecutive numbers is a count


def why_identifier(column: pd.Series, y: pd.Series, first: bool) -> str | None:
    """Tell whether a column is an identifier.

    Numbers are suspect only if they count the rows, or if their column is named like an identifier.

    Parameters
    ----------
    column : pandas.Series
        Cleaned.
    y : pandas.Series
    first : bool
        Whether it is the table's first column.

    Returns
    -------
    str or None
        All that the column does, or None if it is a feature.
    """
    named = named_like_identifier(str(column.name))
    if column.dtype == "category":
        levels = len(column.cat.categories)
        if levels == len(column) > 4 or levels > max(FEW_LEVELS, column.count() / 2):
            return "naming the rows"
    else:
        values = column.to_numpy()
        if np.isinf(values).any():
            return None
        if _counts_rows(values, column.index.to_numpy(), first):
            return "numbering the rows"
        if first and column.name == "0" and like_sample_numbers(column) and column.is_monotonic_increasing:
            return "numbering the rows"
        if not named or (values % 1 > 0).any():
            return None
        levels = column.nunique()
        if levels == len(column) or levels > max(FEW_LEVELS, len(column) / 2) or _mostly_counts(values):
            return "numbering the rows"
    if named and levels > max(FEW_LEVELS, y.nunique()) and (y.groupby(column).nunique() <= 1).all():
        return "naming subjects of one class each (dataset.groups keeps a subject's rows together)"
    return None


def may_be_identifiers(X: pd.DataFrame) -> np.ndarray:
    """Take a quick look at many columns. Those that it clears need no ``why_identifier``.

    Parameters
    ----------
    X : pandas.DataFrame
        Cleaned.

    Returns
    -------
    numpy.ndarray of bool
    """
    numeric = np.array([dtype.kind == "f" for dtype in X.dtypes], dtype=bool)
    numbers, suspect = X.head(MIN_COUNTER_ROWS).loc[:, numeric].to_numpy(), ~numeric
    suspect[numeric] = (np.diff(numbers.clip(-1e300, 1e300), axis=0) >= 1).all(axis=0)
    named = np.array([named_like_identifier(name) for name in X.columns.tolist()], dtype=bool)
    return suspect | named | (np.arange(len(named)) == 0)


def like_sample_numbers(column: pd.Series) -> bool:
    """Tell whether a first column holds distinct whole numbers, and is in their order or has no name.

    Parameters
    ----------
    column : pandas.Series

    Returns
    -------
    bool
    """
    whole = column.dtype.kind == "f" and len(column) > FEW_LEVELS and (column % 1 == 0).all()
    return bool(whole and column.is_unique and (column.name == "0" or column.is_monotonic_increasing))


def named_like_identifier(name: str) -> bool:
    """Tell whether a column's name says that it identifies something.

    Parameters
    ----------
    name : str

    Returns
    -------
    bool

    Examples
    --------
    >>> named_like_identifier("PassengerId"), named_like_identifier("body mass index")
    (True, False)
    """
    return IDENTIFYING_NAME.fullmatch(name_words(name)) is not None


def name_words(name: str) -> str:
    """Spell a column's name as lower-case words.

    Parameters
    ----------
    name : str

    Returns
    -------
    str

    Examples
    --------
    >>> name_words("patientID_2")
    'patient id 2'
    """
    return " ".join(_WORD.findall(_HUMP.sub(" ", name).lower()))


def _counts_rows(values: np.ndarray, rows: np.ndarray, first: bool) -> bool:
    """0, 1, 2, ... or 1, 2, 3, ..., with a few rows deleted since. ``rows`` skips those that we left out."""
    if len(values) < MIN_COUNTER_ROWS:
        return False
    if first:
        values = np.sort(values)  # elsewhere, a count out of order could be a rank that was measured
    steps = np.diff(values)
    in_step = (steps == 1) | (steps == np.diff(rows))
    from_start = values[0] - rows[0] in (0, 1) or values[0] in (0, 1) or len(values) > MAX_MEASURED_RUN
    return bool(from_start and (steps >= 1).all() and in_step.mean() > 0.9)


def _mostly_counts(values: np.ndarray) -> bool:
    """A count that starts again now and then, such as once per class."""
    return bool((np.diff(values) == 1).mean() > 0.9)
