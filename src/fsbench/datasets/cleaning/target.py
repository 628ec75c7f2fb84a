"""The target column and its task. An InputError raised here continues the sentence "Column 'name' ..."."""

import re

import numpy as np
import pandas as pd

from fsbench.datasets.checks import FEW_LEVELS, format_names
from fsbench.datasets.cleaning.numerals import DECORATED, column_decimal_mark, respelled_numbers
from fsbench.datasets.cleaning.parsers import NUMERIC, Categories, Notation, Numbers, locate
from fsbench.datasets.cleaning.values import MISSING, MISSING_AMONG_NUMBERS, Values
from fsbench.datasets.dataset import Task
from fsbench.errors import InputError

RARE = 0.05
MIN_CLASS_ROWS = 3  # in the median class, where there are many
MANY_VALUES = 100
CLASS_NAME = re.compile(r"(?i)\s*(class|label|category)([ _]?(id|code|label))?\s*")


def read_target(
    column: pd.Series, notation: Notation, task: str = "auto", verbatim: bool = False
) -> tuple[pd.Series, Task]:
    """Read a target as classes or as quantities.

    Parameters
    ----------
    column : pandas.Series
    notation : Notation
    task : {"auto", "classification", "regression"}
    verbatim : bool
        Whether every spelling is a class: "NA" too, and "a" beside "A".

    Returns
    -------
    y : pandas.Series
        For the rows that have a value.
    task : {"classification", "regression"}

    Examples
    --------
    >>> [read_target(pd.Series(y), Notation())[1] for y in ([3, 5, 3, 8], [0.3, 0.5, 0.3, 0.8])]
    ['classification', 'regression']
    """
    if task == "auto" and (verbatim or column.dtype == "category"):
        task = "classification"
    if task == "regression":
        y = _quantities(column, notation)
    elif column.dtype.kind in NUMERIC:
        y = _whole_if_possible(column[~np.isnan(Numbers(notation).parse(column))])
    elif verbatim or column.dtype == "category":
        y = _labels(column, Categories.of(column, notation))
    else:
        return _read_text(column, notation, task)
    decided = _task_of(y, task)
    return y.astype(float) if decided == "regression" else y, decided


def _read_text(column: pd.Series, notation: Notation, task: str) -> tuple[pd.Series, Task]:
    values = Values.of(column).without(MISSING + notation.missing)
    labels = _labels(column, Categories(values.levels(), notation))
    # A few classes such as "1", "2" and "1,2" are no evidence of decimal commas.
    many = len(values.texts) > FEW_LEVELS
    decimal = column_decimal_mark(values.written(), notation.decimal) if many else notation.decimal or "."
    numbers = values.numbers(decimal)
    stray = np.isnan(numbers) | values.texts.str.lower().isin(["true", "false"]).to_numpy()
    spoilt = many and stray.any() and (~stray | values.texts.str.fullmatch(DECORATED)).mean() > 0.5
    if task == "auto" and spoilt and ((numbers % 1 > 0).any() or np.median(values.counts()) < MIN_CLASS_ROWS):
        return read_target(column, notation, "regression")  # which says where the text is
    if values.texts.empty or stray.any():
        _refuse_slips(values, stray)
        return labels, _task_of(labels, task)

    if codes := respelled_numbers(values.texts):
        if task == "classification":
            return labels, _task_of(labels, task)
        if not many or (numbers % 1 == 0).all():
            raise InputError(
                f"holds {codes[0]!r} and {codes[1]!r}, which may be one number or two classes. "
                "Set dataset.task=classification or dataset.task=regression."
            )
    y, decided = read_target(
        pd.Series(values.per_row(numbers), column.index, name=column.name), notation, task
    )
    # Classes written "1" and "2" stay as they are spelled.
    as_spelled = y.dtype.kind == "i" and np.isnan(values.stored).all() and y.nunique() == labels.nunique()
    return labels if as_spelled else y, decided


def _quantities(column: pd.Series, notation: Notation) -> pd.Series:
    if column.dtype.kind not in NUMERIC:
        values = Values.of(column).without(MISSING_AMONG_NUMBERS + notation.missing)
        notation = Notation(notation.missing, column_decimal_mark(values.written(), notation.decimal))
        if (stray := np.isnan(values.numbers(str(notation.decimal)))).any():
            raise InputError(
                f"is to be predicted as a number, but is none in {locate(values, stray, column)}. Correct "
                "that, list a mark for missing values in dataset.missing, or set dataset.task=classification."
            )
    return pd.Series(Numbers(notation).parse(column), column.index, name=column.name).dropna()


def _labels(column: pd.Series, parser: Categories) -> pd.Series:
    codes = parser.parse(column).codes
    return pd.Series(parser.levels.take(codes[codes >= 0]), column.index[codes >= 0], name=column.name)


def _whole_if_possible(labels: pd.Series) -> pd.Series:
    values = np.asarray(labels.to_numpy())
    if values.dtype.kind == "f" and (np.abs(values) < 2**53).all() and (values % 1 == 0).all():
        values = values.astype(np.int64)
    return pd.Series(values, labels.index, name=labels.name)


def _refuse_slips(values: Values, stray: np.ndarray) -> None:
    """A slip of the hand would become a class of its own, and weigh as much as any other in the accuracy."""
    remedy = (
        "Correct it, list it in dataset.missing, or list the column in dataset.categories if it is a class."
    )
    if lookalikes := values.lookalikes():
        raise InputError(
            f"has the classes {format_names(lookalikes)}, which look like one class respelled. {remedy}"
        )
    if (~stray).sum() > 1 and np.nanmean(values.per_row(stray)) < RARE:
        raise InputError(f"holds numbers, and in a few rows {format_names(values.texts[stray])}. {remedy}")


def _task_of(y: pd.Series, task: str) -> Task:
    """Refuses a target that is neither classes nor quantities."""
    sizes = y.value_counts().sort_index()
    if y.empty:
        raise InputError("is empty, so no row has a label. Name the target with dataset.target.")
    if len(sizes) < 2:
        raise InputError(
            f"has a single class or value ({sizes.index[0]}), so there is nothing to predict. "
            "Name another column with dataset.target, or use more rows."
        )
    numeric = y.dtype.kind in "iuf"
    if numeric and np.isinf(sizes.index).any():
        raise InputError("holds infinite values. Empty those cells.")
    spread = f"{len(sizes):,} distinct values in {len(y):,} rows"
    if task == "auto" and numeric:
        task = _task_of_numbers(sizes, str(y.name))
        if task == "auto":
            raise InputError(
                f"holds whole numbers from {sizes.index[0]} to {sizes.index[-1]} ({spread}), which could be "
                "classes or quantities. Set dataset.task=classification or dataset.task=regression, or name "
                "another column with dataset.target."
            )
    if task == "regression":
        return "regression"
    if sizes.max() == 1 or (task == "auto" and len(sizes) > FEW_LEVELS and sizes.median() < MIN_CLASS_ROWS):
        remedy = ", or set dataset.task=regression" if numeric else ""
        raise InputError(f"is no set of classes ({spread}). Name the target with dataset.target{remedy}.")
    return "classification"


def _task_of_numbers(sizes: pd.Series, name: str) -> str:
    """Judge by the rows of each value, in ascending order. "auto" means that it could be either."""
    values = sizes.index.to_numpy()
    if (values % 1 != 0).any():
        return "regression" if len(values) > 2 else "classification"
    if len(values) <= FEW_LEVELS:
        return "classification" if sizes.max() > 1 else "auto"
    scattered = sizes.median() < MIN_CLASS_ROWS
    numbered = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    balanced = sizes.max() <= 1.5 * sizes.min()
    if not scattered and (CLASS_NAME.fullmatch(name) or (numbered and balanced)):
        return "classification"
    return "regression" if not numbered and (scattered or len(values) > MANY_VALUES) else "auto"
