"""Writing a dataset and its ground truth to files."""

from pathlib import Path

import numpy as np
import pandas as pd

from fsbench.datasets.dataset import IRRELEVANT, Dataset
from fsbench.spreadsheet import without_formulas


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
    file.parent.mkdir(parents=True, exist_ok=True)
    without_formulas(table).to_csv(file, index=False)
