"""The ten files published with the synthetic toolkit (github.com/ro1406/SynthSelect)."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from fsbench.datasets.checks import format_names
from fsbench.datasets.cleaning.build import build_dataset
from fsbench.datasets.cleaning.roles import Roles
from fsbench.datasets.dataset import IRRELEVANT, Dataset, Unavailable, load_each
from fsbench.datasets.files.formats import read_table
from fsbench.datasets.files.layout import Reading
from fsbench.datasets.options import Count, Location, validated
from fsbench.datasets.synthetic.padding import shuffle_columns
from fsbench.errors import InputError

GENERATOR_OF_FILE = {
    "y=x": "straight_line",
    "Trig": "trigonometric",
    "Hypersphere 3D": "hypersphere",
    "Cone": "cone",
    "Double Spiral": "double_spiral",
    "5Class Multicut": "multicut_5",
    "10Class Multicut": "multicut_10",
    "Yinyang": "yin_yang",
    "4D AND": "and_4d",
    "5D XOR": "xor_5d",
}


@validated
def load_synthselect(path: Location, seed: Count = 0) -> list[Dataset | Unavailable]:
    """Read the published files in a folder, or one file whose columns are named their way.

    Parameters
    ----------
    path : path
    seed : int
        Shuffles the columns.

    Returns
    -------
    list of Dataset or Unavailable
    """
    if path.is_file():
        return [_read(path, seed)]
    files = {name: path / f"{stem}.csv" for stem, name in GENERATOR_OF_FILE.items()}
    if not any(file.is_file() for file in files.values()):
        raise InputError(
            f"{path} holds none of the toolkit's files ({format_names(f.name for f in files.values())}). "
            "Get them from https://github.com/ro1406/SynthSelect and point dataset.path at their folder."
        )
    return load_each(files, lambda file: _read(file, seed))


def _source_of(column: str) -> str | None:
    """The relevant column that a column is or copies, going by its name. None if it is irrelevant."""
    source = column.split("_red")[0]
    return None if source.endswith("_Irr") else source


def _read(file: Path, seed: int) -> Dataset:
    table = read_table(file, Reading(header=True, delimiter=","))
    name = GENERATOR_OF_FILE.get(file.stem, file.stem)
    dataset = build_dataset(name, table, Roles("-1", numbers=table.columns[:-1].tolist()))
    sources = [_source_of(column) for column in dataset.X]
    relevant = sorted(set(filter(None, sources)))
    if not 0 < len(relevant) < len(sources):
        raise InputError(
            f"The column names of {file} give no ground truth: expected some like F1, F1_red_1 and F3_Irr. "
            "Use dataset=file for an ordinary table."
        )
    truth = np.array([relevant.index(source) if source else IRRELEVANT for source in sources])
    return shuffle_columns(
        replace(dataset, truth=truth, settings={"path": str(file), "target": dataset.y.name}), seed
    )
