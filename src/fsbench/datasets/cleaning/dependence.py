"""Columns that say how rows depend on each other: the subject of a row, and its time.

An InputError raised here continues the sentence "Column 'name' ...".
"""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from fsbench.datasets.checks import FEW_LEVELS
from fsbench.datasets.cleaning.dates import look_like_dates
from fsbench.datasets.cleaning.identifiers import IDENTIFYING_NAME, name_words
from fsbench.datasets.cleaning.parsers import NUMERIC, Categories, Notation, choose_parser
from fsbench.datasets.cleaning.values import MISSING, Values
from fsbench.errors import InputError

# Matched against a name split into lower-case words.
_SUBJECT = (
    "subject|subj|patient|participant|person|individual|donor|speaker|respondent|volunteer|student|user"
    "|customer|client|household|animal|mouse|rat"
)
SUBJECT_NAME = re.compile(rf"(id )?({_SUBJECT})")
SUBJECT_CODE_NAME = re.compile(
    rf"(.* )?({_SUBJECT}) ?(id|identifier|number|num|nbr|no|nr|code|name|key)|id|usubjid|ptid|qid"
)
DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp|time stamp)( .*)?")
BIRTH_NAME = re.compile(r"birth|\b(dob|born)\b")

MIN_SUBJECTS = 5
MIN_REPEATED_ROWS = 0.2  # the share of rows whose subject has another row
MIN_DATES = 10
SAMPLED_ROWS = 100


def read_subjects(column: pd.Series, notation: Notation) -> np.ndarray:
    """Read the column that the user named in ``dataset.groups``.

    Parameters
    ----------
    column : pandas.Series
    notation : Notation

    Returns
    -------
    numpy.ndarray
    """
    subjects = Categories.of(column, notation).parse(column)
    _refuse_missing(subjects.isna(), column, "names no subject")
    if len(subjects.categories) < 2:
        raise InputError("names a single subject, which cannot be split. Name another in dataset.groups.")
    return np.asarray(subjects)


def read_time(column: pd.Series, notation: Notation) -> np.ndarray:
    """Read the column that the user named in ``dataset.time``.

    Parameters
    ----------
    column : pandas.Series
        Of dates, numbers or ordered categories.
    notation : Notation

    Returns
    -------
    numpy.ndarray
    """
    ordered = column.dtype == "category" and column.cat.ordered
    time = _times(column.cat.codes.where(column.notna()) if ordered else column, notation)
    _refuse_missing(~np.isfinite(time), column, "has no time")
    if np.ptp(time) == 0:
        raise InputError("holds a single time, which cannot be split. Name another in dataset.time.")
    return time


def find_subjects(X: pd.DataFrame, y: pd.Series, n_classes: int, notation: Notation) -> pd.Series | None:
    """Look for a column that names subjects with several rows each.

    Parameters
    ----------
    X : pandas.DataFrame
        Not yet cleaned.
    y : pandas.Series
    n_classes : int
        0 for regression.
    notation : Notation

    Returns
    -------
    pandas.Series or None
        The subjects under the column's name. Of several such columns, the one with the fewest.
    """
    found = []
    for name in X.columns.tolist():
        words = name_words(name)
        if any(pattern.fullmatch(words) for pattern in (SUBJECT_NAME, SUBJECT_CODE_NAME, IDENTIFYING_NAME)):
            with suppress(InputError):  # cleaning reports it, if the column is a feature
                values = Values.of(X[name]).without(MISSING + notation.missing)
                if _names_subjects(words, values, y, n_classes):
                    found.append((len(values.texts), name, values))
    if not found:
        return None
    count, name, values = min(found, key=lambda candidate: candidate[0])
    if (values.codes >= 0).all():
        return pd.Series(read_subjects(X[name], notation), name=name)
    codes = np.append(pd.factorize(values.texts)[0], -1)[values.codes]
    return pd.Series(np.where(codes < 0, count + np.arange(len(X)), codes), name=name)  # each on its own


def find_time(X: pd.DataFrame, notation: Notation, has_subjects: bool) -> pd.Series | None:
    """Look for a column of dates that the rows follow, forward or backward.

    Parameters
    ----------
    X : pandas.DataFrame
        Not yet cleaned.
    notation : Notation
    has_subjects : bool
        If so, dates that start again with each subject do not count.

    Returns
    -------
    pandas.Series or None
        The time of each row under the column's name. A missing one is that of the row before.
    """
    for name, dtype in zip(X.columns.tolist(), X.dtypes, strict=True):
        with suppress(InputError):  # cleaning reports it, if the column is a feature
            if dtype.kind in NUMERIC:
                dated = bool(DATE_NAME.fullmatch(name_words(name)))
            else:
                head = Values.of(X[name].head(SAMPLED_ROWS)).without(MISSING)
                dated = look_like_dates(head.written(), notation.date_format)
            if dated and not BIRTH_NAME.search(name_words(name)):
                time = pd.Series(_times(X[name], notation), name=name)
                known = time[np.isfinite(time)]
                if len(known) > 0.9 * len(X) and _in_order(known, has_subjects):
                    return known.reindex(time.index).ffill().bfill()
    return None


def _times(column: pd.Series, notation: Notation) -> np.ndarray:
    column = column.astype(object) if column.dtype == "category" else column
    parser, _ = choose_parser(column, notation)
    if isinstance(parser, Categories):
        raise InputError(
            "holds neither dates nor numbers. Name another in dataset.time, or give the format of its "
            "dates, as in 'dataset.date_format=\"%b %Y\"'."
        )
    return parser.parse(column)


def _names_subjects(words: str, values: Values, y: pd.Series, n_classes: int) -> bool:
    sizes = values.counts()
    if len(sizes) < MIN_SUBJECTS or sizes[sizes > 1].sum() < MIN_REPEATED_ROWS * len(y):
        return False
    known = values.codes >= 0
    targets = y[known].groupby(values.codes[known]).nunique().to_numpy()
    agreeing = (targets[sizes > 1] == 1).mean() if len(sizes) > n_classes else 0
    if SUBJECT_CODE_NAME.fullmatch(words):
        return bool(agreeing >= 0.9 or sizes.mean() >= 2)
    if SUBJECT_NAME.fullmatch(words):  # a few plain words may be school subjects, or kinds of user
        like_codes = len(sizes) > FEW_LEVELS or values.texts.str.contains(r"\d").all()
        return bool(agreeing >= 0.9 or (sizes.mean() >= 2 and like_codes))
    return bool(agreeing == 1 and len(sizes) >= 2 * MIN_SUBJECTS and not (values.stored % 1 > 0).any())


def _in_order(time: pd.Series, has_subjects: bool) -> bool:
    if time.nunique() < MIN_DATES:
        return False
    if abs(np.corrcoef(time.rank(), np.arange(len(time)))[0, 1]) >= 0.95:
        return True
    steps = np.sign(np.diff(time))  # several series, one below the other
    return not has_subjects and abs(steps[steps != 0].mean()) >= 0.8


def _refuse_missing(missing: np.ndarray, column: pd.Series, fault: str) -> None:
    if missing.any():
        raise InputError(
            f"{fault} in data row {column.index[missing][0] + 1}. Fill it in, or remove the row."
        )
