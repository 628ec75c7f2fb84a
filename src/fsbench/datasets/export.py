"""Writing a dataset, its ground truth and its picture to files."""

from pathlib import Path

import numpy as np
import pandas as pd

from fsbench.datasets.dataset import IRRELEVANT, Dataset
from fsbench.spreadsheet import without_formulas


def export_dataset(dataset: Dataset, folder: Path, stem: str) -> None:
    """Write ``STEM.csv``, ``STEM.png`` and ``about/STEM-truth.csv``.

    Parameters
    ----------
    dataset : Dataset
        With a ground truth.
    folder : pathlib.Path
    stem : str
    """
    from fsbench.datasets.pictures import draw_relevant_features

    names = dataset.X.columns
    # A copy's name extends its source's, so the shortest is the source.
    relevant = [min(names[dataset.truth == n], key=len) for n in range(dataset.n_relevant or 0)]
    sources = np.array([*relevant, ""])[dataset.truth]
    roles = np.select(
        [dataset.truth == IRRELEVANT, names == sources], ["irrelevant", "relevant"], "redundant"
    )
    structure = {dataset.groups_column: dataset.groups, dataset.time_column: dataset.time}
    keys = [pd.Series(values, name=name) for name, values in structure.items() if name]

    write_csv(pd.concat([*keys, dataset.X, dataset.y], axis="columns"), folder / f"{stem}.csv")
    truth = pd.DataFrame({"column": names, "role": roles, "source": sources})
    write_csv(truth, folder / "about" / f"{stem}-truth.csv")
    if figure := draw_relevant_features(dataset, relevant):
        figure.savefig(folder / f"{stem}.png", dpi=110)


def write_csv(table: pd.DataFrame, file: Path) -> None:
    """Write a table that a spreadsheet can open safely.

    Parameters
    ----------
    table : pandas.DataFrame
    file : pathlib.Path
    """
    file.parent.mkdir(parents=True, exist_ok=True)
    without_formulas(table).to_csv(file, index=False)
