"""The target column. An InputError raised here continues the sentence "Column 'name' ..."."""

import re

import numpy as np
import pandas as pd

from fsbench.datasets.checks import FEW_LEVELS, format_names
from fsbench.datasets.cleaning.cells import GAPS, Cells, Spelling
from fsbench.datasets.cleaning.columns import without_marked_gaps
from fsbench.datasets.cleaning.numerals import parse_numbers
from fsbench.datasets.dataset import Task
from fsbench.errors import InputError

RARE = 0.05
MIN_CLASS_ROWS = 3  # in the median class, where there are many
MANY_VALUES = 100
CLASS_NAME = re.compile(r"(?i)\s*(class|label|category)([ _]?(id|code|label))?\s*")


def as_labels(column: pd.Series, spelling: Spelling, verbatim: bool = False) -> pd.Series:
    """The labels of the rows that have one. ``verbatim`` takes "NA" for a class, and "a" and "A" for two."""
    if column.dtype == "category":
        labels = without_marked_gaps(column, spelling).dropna()
        return labels.astype(labels.cat.categories.dtype)
    if column.dtype.kind in "biuf":
        return _whole_if_possible(without_marked_gaps(column, spelling).dropna())

    cells = Cells.of(column).without((("",) if verbatim else GAPS) + spelling.missing)
    numbers, _ = parse_numbers(cells.texts, spelling.decimal or ".")
    was_text = np.isnan(cells.numbers).all()
    # "1" and "2" stay as they are spelled. "1,5" must become a number to be known for continuous.
    if not np.isnan(numbers).any() and (not was_text or ((numbers % 1 > 0).any() and not verbatim)):
        return _whole_if_possible(pd.Series(cells.per_row(numbers), column.index, name=column.name).dropna())
    labels = pd.Series(cells.categorical(), column.index, name=column.name).dropna()
    if not verbatim:
        _refuse_slips(cells, numbers)
    return pd.Series(labels.cat.categories.take(labels.cat.codes), labels.index, name=column.name)


def _whole_if_possible(labels: pd.Series) -> pd.Series:
    values = np.asarray(labels.to_numpy())
    if values.dtype.kind == "f" and (np.abs(values) < 2**53).all() and (values % 1 == 0).all():
        values = values.astype(np.int64)
    return pd.Series(values, labels.index, name=labels.name)


def _refuse_slips(cells: Cells, numbers: np.ndarray) -> None:
    """A slip of the hand would become a class of its own, and weigh as much as any other in the accuracy."""
    remedy = (
        "Correct it, list it in dataset.missing, or list the column in dataset.categories if it is a class."
    )
    if twins := cells.near_twins():
        raise InputError(
            f"has the classes {format_names(twins)}, which look like one class respelled. {remedy}"
        )
    stray = np.isnan(numbers)
    if stray.any() and (~stray).sum() > 1 and np.nanmean(cells.per_row(stray)) < RARE:
        raise InputError(
            f"has numbers for classes, and in a few rows {format_names(cells.texts[stray])}. {remedy}"
        )


def task_of(y: pd.Series, task: str = "auto") -> Task:
    """Decide whether a target holds classes or quantities, and refuse one that is neither.

    Parameters
    ----------
    y : pandas.Series
        Without missing values.
    task : {"auto", "classification", "regression"}

    Returns
    -------
    {"classification", "regression"}

    Examples
    --------
    >>> task_of(pd.Series([3, 5, 3, 8])), task_of(pd.Series([0.3, 0.5, 0.3, 0.8]))
    ('classification', 'regression')
    """
    sizes = y.value_counts().sort_index()
    if y.empty:
        raise InputError("has no values: no row has a label. Name the target with dataset.target.")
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
        if y.dtype.kind not in "biuf":
            raise InputError(
                f"holds text such as {sizes.index[-1]!r}, and regression needs numbers. Correct it, list it "
                "in dataset.missing, or set dataset.task=classification."
            )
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
