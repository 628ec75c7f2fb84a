"""Turning an equation into a data source."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from fsbench.datasets.checks import checked
from fsbench.datasets.dataset import Dataset
from fsbench.datasets.options import NUMBER, Count, validated
from fsbench.datasets.seeding import stream
from fsbench.datasets.synthetic.padding import add_columns, check_size
from fsbench.errors import InputError

Rows = Annotated[int, Field(ge=4), NUMBER]
Draw = tuple[np.ndarray, np.ndarray]
Source = Callable[..., Dataset]


def generator(*, rows: int, redundant: int, irrelevant: int) -> Callable[[Callable[..., Draw]], Source]:
    """Make a source of ``draw(rng, rows) -> (relevant columns, labels)``, with these default counts.

    The source takes ``rows``, ``redundant``, ``irrelevant``, ``seed`` and any further option of ``draw``.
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
            features, labels = validated(draw)(stream(name, seed), rows, **options)
            X = pd.DataFrame(features, dtype=float).rename(columns=lambda position: f"F{position + 1}")
            y = pd.Series(labels, name="Target")
            if y.nunique() < 2:
                raise InputError(f"{name} drew a single class in {rows} rows. Raise dataset.rows.")
            settings = {**options, "rows": rows, "relevant": X.shape[1]}
            core = Dataset(name, X, y.astype(int) if y.dtype == bool else y, settings=settings)
            return add_columns(checked(core), redundant, irrelevant, seed)

        for attribute in ("__module__", "__name__", "__qualname__", "__doc__"):
            setattr(generate, attribute, getattr(draw, attribute))
        return validated(generate)

    return decorate
