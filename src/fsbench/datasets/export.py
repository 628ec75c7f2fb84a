"""Writing a dataset and its ground truth to files."""

from pathlib import Path

import numpy as np
import pandas as pd

from fsbench.datasets.cleaning.numerals import is_number
from fsbench.datasets.dataset import IRRELEVANT, Dataset


def relevant_columns(dataset: Dataset) -> list[str]:
    """The relevant columns themselves. A copy's name extends its source's, so the shortest is the source."""
    return [min(dataset.X.columns[dataset.truth == n], key=len) for n in range(dataset.n_relevant or 0)]


def ground_truth(dataset: Dataset) -> pd.DataFrame:
    """For each column, its role and the relevant column that it is or copies."""
    sources = np.array([*relevant_columns(dataset), ""])[dataset.truth]
    roles = np.select(
        [dataset.truth == IRRELEVANT, dataset.X.columns == sources], ["irrelevant", "relevant"], "redundant"
    )
    return pd.DataFrame({"column": dataset.X.columns, "role": roles, "source": sources})


def write_csv(table: pd.DataFrame, file: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    inert = table.rename(columns=_inert)
    for name in inert.select_dtypes(exclude=["number", "bool"]):
        inert[name] = inert[name].astype(object).map(_inert)
    file.parent.mkdir(parents=True, exist_ok=True)
    inert.to_csv(file, index=False)


def _inert(cell: object) -> object:
    if not isinstance(cell, str) or len(cell) < 2 or cell[0] not in "=+-@\t\r" or is_number(cell):
        return cell
    return f"'{cell}"
