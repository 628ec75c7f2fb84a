"""A file, or a folder of files, as datasets."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from fsbench.datasets.checks import some
from fsbench.datasets.cleaning import from_frame
from fsbench.datasets.dataset import Dataset, Unavailable
from fsbench.datasets.options import Location, Name, Names, validated
from fsbench.datasets.suite import gather
from fsbench.errors import InputError


@validated
def load_file(
    path: Location, target: Name | None = None, drop: Names = (), groups: Name | None = None
) -> Dataset | list[Dataset | Unavailable]:
    """Read a table, or every table in a folder."""
    if not path.is_dir():
        return read_dataset(path, path.stem, target, drop, groups)
    files = {file.stem: file for file in sorted(path.iterdir()) if file.suffix in (".csv", ".parquet")}
    return gather(files, lambda file: read_dataset(file, file.stem, target, drop, groups))


def read_dataset(
    file: Path,
    name: str,
    target: str | None = None,
    drop: Names = (),
    groups: str | None = None,
    keep_identifiers: bool = False,
) -> Dataset:
    if not file.is_file():
        raise InputError(f"There is no file {file}. Check dataset.path.")
    table = pd.read_parquet(file) if file.suffix == ".parquet" else pd.read_csv(file)
    target = target or table.columns[-1]
    named = [target, *drop, *([groups] if groups else [])]
    for column in named:
        if column not in table:
            raise InputError(f"{file.name} has no column {column!r}. Its columns are {some(table.columns)}.")
    subjects = table[groups] if groups else None
    dataset = from_frame(table.drop(columns=named), table[target], subjects, name, keep_identifiers)
    return replace(dataset, settings={"path": str(file), "target": target})
