"""Dates, which become days since 1970 so that their order counts."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from fsbench.errors import InputError

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[T ,].*)?"
)


def to_days(moments: pd.Series) -> np.ndarray:
    if moments.dtype.kind == "M":
        moments = pd.to_datetime(moments, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    return (moments / pd.Timedelta(days=1)).to_numpy(dtype=float, na_value=np.nan)


def parse_dates(texts: pd.Series, date_format: str | None) -> np.ndarray | None:
    """Days since 1970, or None if the texts are not dates."""
    if not texts.str.fullmatch(_DATE).mean() > 0.5:
        return None
    formats = ["ISO8601", *([date_format] if date_format else _formats(texts))]
    readings = [pd.to_datetime(texts, format=form, errors="coerce", utc=True) for form in formats]
    complete = [reading for reading in readings if reading.notna().all()]
    if not complete:
        stray = texts[max(readings, key=pd.Series.count).isna()].iloc[0]
        raise InputError(
            f"holds dates, but {stray!r} is not read as one. Correct it, give its format as in "
            "dataset.date_format='%d/%m/%Y', or list the column in dataset.drop or dataset.categories."
        )
    if readings[0].isna().any() and not complete[0].equals(complete[-1]):
        raise InputError(
            f"holds dates such as {texts[complete[0] != complete[-1]].iloc[0]!r}, where the day or the "
            "month may come first. Give their format, as in dataset.date_format='%d/%m/%Y'."
        )
    return to_days(complete[0])


def _formats(texts: pd.Series) -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # pandas warns whenever dayfirst cannot hold
        guesses = {
            guess_datetime_format(text, dayfirst=first) for text in texts[:20] for first in (False, True)
        }
    year_day_month = ("%Y-%d", "%Y/%d", "%Y.%d")
    usual = {guess for guess in guesses if guess and not guess.startswith(year_day_month)}
    return sorted(usual | {"%d/%m/%y", "%m/%d/%y", "%d-%b-%y"})
