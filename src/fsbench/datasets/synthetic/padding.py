"""Hiding relevant columns among redundant and irrelevant ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fsbench.datasets.checks import MAX_CELLS
from fsbench.datasets.dataset import IRRELEVANT, Dataset
from fsbench.datasets.noise import random_stream
from fsbench.datasets.options import Count, validated
from fsbench.errors import InputError


@validated
def add_columns(dataset: Dataset, redundant: Count = 0, irrelevant: Count = 0, seed: Count = 0) -> Dataset:
    """Add redundant and irrelevant columns to a dataset, and shuffle all its columns.

    Without a ground truth, each of the dataset's own columns counts as one relevant feature.

    Parameters
    ----------
    dataset : Dataset
        A sparse one becomes dense.
    redundant : int
        Linear copies of relevant columns.
    irrelevant : int
        Columns of noise.
    seed : int

    Returns
    -------
    Dataset

    Examples
    --------
    >>> from fsbench.datasets import wine
    >>> add_columns(wine(), redundant=5, irrelevant=20).X.shape
    (178, 38)
    """
    rows, own = dataset.X.shape
    check_size(rows, own + redundant + irrelevant)
    X = pd.DataFrame(dataset.X.toarray(), columns=dataset.feature_names) if dataset.is_sparse else dataset.X
    truth = np.arange(own) if dataset.truth is None else dataset.truth
    copy_rng, noise_rng = random_stream(f"{dataset.name} columns", seed).spawn(2)
    binary = all(_is_binary(column) for _, column in X.items())

    sources = copy_rng.choice(np.flatnonzero(truth != IRRELEVANT), redundant)
    added = [(f"{X.columns[i]}_red_{n}", _copy(X.iloc[:, i], copy_rng)) for n, i in enumerate(sources, 1)]
    first = own + redundant + 1
    added += [(f"F{n}_Irr", _noise(rows, binary, noise_rng)) for n in range(first, first + irrelevant)]
    columns = dict(X.items())
    for name, values in added:
        while name in columns:
            name = f"_{name}"
        columns[name] = values

    padded = replace(
        dataset,
        X=pd.DataFrame(columns),
        truth=np.concatenate([truth, truth[sources], np.full(irrelevant, IRRELEVANT)]),
        settings={**dataset.settings, "redundant": redundant, "irrelevant": irrelevant},
    )
    return shuffle_columns(padded, seed)


def shuffle_columns(dataset: Dataset, seed: int) -> Dataset:
    """Shuffle the columns. Ties go to the first, so relevant ones at the front would flatter every selector.

    Parameters
    ----------
    dataset : Dataset
    seed : int

    Returns
    -------
    Dataset
    """
    return dataset.take_columns(random_stream(f"{dataset.name} order", seed).permutation(dataset.X.shape[1]))


def check_size(rows: int, columns: int) -> None:
    """Refuse to generate a table that is too large.

    Parameters
    ----------
    rows, columns : int
    """
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows of {columns:,} columns are past the limit of {MAX_CELLS:,} generated cells. "
            "Lower dataset.rows, dataset.redundant or dataset.irrelevant."
        )


def _is_binary(column: pd.Series) -> bool:
    return column.dtype != "category" and bool(column.dropna().isin([0, 1]).all())


def _copy(column: pd.Series, rng: np.random.Generator) -> pd.Series:
    if column.dtype == "category":
        return column.cat.rename_categories(rng.permutation(column.cat.categories))
    if _is_binary(column):
        return 1 - column
    slope = rng.choice([-1, 1]) * rng.uniform(0.5, 10)
    return slope * column + rng.uniform(-10, 10) * np.nan_to_num(column.std())


def _noise(rows: int, binary: bool, rng: np.random.Generator) -> np.ndarray:
    family, scale = rng.integers(3), rng.uniform(0.5, 10)
    if family == 0:
        values = rng.normal(rng.uniform(-10, 10), scale, rows)
    elif family == 1:
        values = rng.gamma(rng.uniform(1, 15), scale, rows)
    else:
        values = rng.exponential(scale, rows)
    return (values > values.mean()).astype(float) if binary else values
