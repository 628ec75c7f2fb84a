"""Turning an equation into a data source."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from fsbench.datasets.checks import checked
from fsbench.datasets.cleaning.cleaner import column_errors
from fsbench.datasets.cleaning.parsers import Notation
from fsbench.datasets.cleaning.target import read_target
from fsbench.datasets.dataset import Dataset
from fsbench.datasets.noise import random_stream
from fsbench.datasets.options import NUMBER, Count, TaskOption, validated
from fsbench.datasets.synthetic.padding import add_columns, check_size
from fsbench.errors import InputError

# Sines and powers differ in their last bit between processors. Rounded, a dataset has one fingerprint on all.
DECIMALS = 8

Rows = Annotated[int, Field(ge=4), NUMBER]
Draw = tuple[np.ndarray, np.ndarray]
Source = Callable[..., Dataset]


def generator(
    *, rows: int, redundant: int, irrelevant: int, task: TaskOption = "auto"
) -> Callable[[Callable[..., Draw]], Source]:
    """Make a data source of ``draw(rng, rows) -> (relevant columns, target)``.

    Parameters
    ----------
    rows, redundant, irrelevant : int
        The default counts.
    task : {"auto", "classification", "regression"}

    Returns
    -------
    decorator
        The source takes ``rows``, ``redundant``, ``irrelevant``, ``seed`` and any further option of ``draw``.

    Examples
    --------
    >>> @generator(rows=50, redundant=1, irrelevant=7)
    ... def product(rng, rows):
    ...     F = rng.normal(size=(rows, 2))
    ...     return F, F[:, 0] * F[:, 1]
    >>> product().X.shape, product().task
    ((50, 10), 'regression')
    """

    def decorate(draw: Callable[..., Draw]) -> Source:
        name = draw.__name__

        def generate(
            *,
            rows: Rows = rows,
            redundant: Count = redundant,
            irrelevant: Count = irrelevant,
            seed: Count = 0,
            **options: Any,
        ) -> Dataset:
            check_size(rows, 10 + redundant + irrelevant)
            features, labels = validated(draw)(random_stream(name, seed), rows, **options)
            X = pd.DataFrame(features, dtype=float).rename(columns=lambda position: f"F{position + 1}")
            y = pd.Series(labels, name="Target")
            if y.nunique() < 2:
                raise InputError(f"{name} drew a single class in {rows} rows. Raise dataset.rows.")
            with column_errors(y.name):
                y, decided = read_target(y.astype(int) if y.dtype == bool else y, Notation(), task)
            if len(y) < rows:
                raise InputError(f"{name} must return a value of the target for each of the {rows:,} rows.")
            settings = {**options, "rows": rows, "relevant": X.shape[1]}
            core = Dataset(name, X, y, settings=settings, task=decided)
            return add_columns(checked(core), redundant, irrelevant, seed)

        for attribute in ("__module__", "__name__", "__qualname__", "__doc__"):
            setattr(generate, attribute, getattr(draw, attribute))
        return validated(generate)

    return decorate
