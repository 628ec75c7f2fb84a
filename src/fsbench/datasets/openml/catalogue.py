"""OpenML's list of datasets, reduced to the candidates for a sample."""

import numpy as np
import pandas as pd

from fsbench.datasets.checks import format_names
from fsbench.errors import InputError

QUALITIES = {
    "NumberOfClasses": "classes",
    "NumberOfFeatures": "columns",
    "NumberOfInstances": "instances",
    "MajorityClassSize": "largest",
    "MinorityClassSize": "smallest",
    "NumberOfMissingValues": "gaps",
    "NumberOfNumericFeatures": "numeric",
    "NumberOfSymbolicFeatures": "symbolic",
}


def eligible(
    listing: pd.DataFrame, max_features: int, max_rows: int, gaps: bool, categories: bool
) -> pd.DataFrame:
    """Active classification datasets within the limits, with their family and their four factors.

    Parameters
    ----------
    listing : pandas.DataFrame
        From ``openml.datasets.list_datasets()``.
    max_features, max_rows, gaps, categories
        As for ``draw_sample``.

    Returns
    -------
    pandas.DataFrame
    """
    if absent := [name for name in ("did", "name", "version", "status", *QUALITIES) if name not in listing]:
        raise InputError(
            f"The catalogue lacks the column(s) {format_names(absent)}. Point dataset.catalogue at a "
            "CSV or Parquet file saved from openml.datasets.list_datasets()."
        )
    numbers = listing[["did", "version", *QUALITIES]].apply(pd.to_numeric, errors="coerce").astype(float)
    table = (
        numbers.rename(columns={"did": "id", **QUALITIES})[listing["status"] == "active"].dropna().astype(int)
    )
    table = table.assign(name=listing["name"].astype(str), features=table["columns"] - 1)  # less the target
    table = table[
        (table["classes"] >= 2)
        & table["features"].between(1, max_features)
        & table["instances"].between(table["largest"] + 1, max_rows)
        & ((table["gaps"] == 0) | gaps)
        & ((table["symbolic"] == 1) | categories)
    ]
    table = table.assign(family=family_of(table["name"]), balance=_estimated_balance(table))
    # Free text counts as neither numeric nor symbolic. Only the download shows whether it is a feature.
    table["has_text"] = table["numeric"] + table["symbolic"] < table["columns"]
    table = table[
        ["id", "name", "version", "family", "has_text", "classes", "features", "instances", "balance"]
    ]
    return table.drop_duplicates("id").sort_values("id", ignore_index=True)


def family_of(names: pd.Series) -> pd.Series:
    """Versions of a name, seeded subsamples of a dataset and the variants of a series are one family each.

    Parameters
    ----------
    names : pandas.Series

    Returns
    -------
    pandas.Series
    """
    parents = names.str.lower().str.replace(
        r"_seed_\d.*|(?<=^fri_c)\d.*|(?<=^forex)_.*|(?<=^volcanoes)-.*|\.arff$", "", regex=True
    )
    return parents.str.replace(r"[-_. ]", "", regex=True)


def _estimated_balance(table: pd.DataFrame) -> pd.Series:
    """The listing has only the largest and the smallest class, so the other rows are spread evenly."""
    from scipy.special import entr

    largest, smallest = table["largest"] / table["instances"], table["smallest"] / table["instances"]
    others = table["classes"] - 2
    each = (1 - largest - smallest).clip(lower=0) / others.clip(lower=1)
    return ((entr(largest) + entr(smallest) + others * entr(each)) / np.log(table["classes"])).clip(upper=1)
