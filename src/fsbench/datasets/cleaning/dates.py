"""Dates, which become days since 1970 so that their order counts."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from fsbench.datasets.checks import override
from fsbench.errors import InputError

ISO = "ISO8601"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[T ,].*)?"
)
_YEAR_AND_MONTH = r"(?:19|20)\d\d-(?:0[1-9]|1[0-2])"


def to_days(moments: pd.Series) -> np.ndarray:
    """Count days.

    Parameters
    ----------
    moments : pandas.Series of datetime or timedelta

    Returns
    -------
    numpy.ndarray
        Days since 1970 in UTC, or the length of a duration.
    """
    if moments.dtype.kind == "M":
        moments = pd.to_datetime(moments, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    return (moments.dt.as_unit("us") / pd.Timedelta(days=1)).to_numpy(dtype=float, na_value=np.nan)


def parse_dates(texts: pd.Series, date_format: str) -> np.ndarray:
    """Read texts in a format, or else in ISO 8601, which cannot be misread.

    Parameters
    ----------
    texts : pandas.Series of str
    date_format : str

    Returns
    -------
    numpy.ndarray
        Days since 1970, or NaN where a text is no date.

    Examples
    --------
    >>> parse_dates(pd.Series(["01/02/1970", "1970-01-02", "soon"]), "%d/%m/%Y").tolist()
    [31.0, 1.0, nan]
    """
    days = to_days(pd.to_datetime(texts, format=date_format, errors="coerce", utc=True))
    if date_format == ISO or not np.isnan(days).any():
        return days
    return np.where(np.isnan(days), parse_dates(texts, ISO), days)


def look_like_dates(texts: pd.Series, given: str | None) -> bool:
    """Tell whether most of the texts are dates.

    Parameters
    ----------
    texts : pandas.Series of str
    given : str or None
        The format that the user named.

    Returns
    -------
    bool
    """
    months = len(texts) > 0 and texts.str.fullmatch(_YEAR_AND_MONTH).all()
    return bool(months or texts.str.fullmatch(_DATE).mean() > 0.5 or _mostly_fit(texts, given))


def choose_date_format(texts: pd.Series, given: str | None) -> str:
    """Choose the format that reads most of some dates.

    Parameters
    ----------
    texts : pandas.Series of str
    given : str or None
        The format that the user named.

    Returns
    -------
    str
    """
    if given:
        return given
    if not np.isnan(parse_dates(texts, ISO)).any():
        return ISO
    readings = {form: parse_dates(texts, form) for form in _likely_formats(texts)}
    complete = {form: days for form, days in readings.items() if not np.isnan(days).any()}
    if complete and (doubtful := np.ptp(list(complete.values()), axis=0) > 0).any():
        options = " or ".join(override("date_format", form) for form in complete)
        raise InputError(
            f"holds dates such as {texts[doubtful].iloc[0]!r}, where the day or the month may come first. "
            f"Set {options}."
        )
    return min(readings, key=lambda form: np.isnan(readings[form]).sum())


def _mostly_fit(texts: pd.Series, given: str | None) -> bool:
    return bool(given and pd.to_datetime(texts, format=given, errors="coerce", utc=True).notna().mean() > 0.5)


def _likely_formats(texts: pd.Series) -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # pandas warns whenever dayfirst cannot hold
        guesses = {
            guess_datetime_format(text, dayfirst=first) for text in texts[:20] for first in (False, True)
        }
    year_day_month = ("%Y-%d", "%Y/%d", "%Y.%d")
    usual = {guess for guess in guesses if guess and not guess.startswith(year_day_month)}
    return sorted(usual | {"%d/%m/%y", "%m/%d/%y", "%d-%b-%y"})
