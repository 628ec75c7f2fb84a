"""What every source demands of a dataset before it hands it on."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from fsbench.datasets.dataset import Dataset
from fsbench.errors import InputError

# Up to this many distinct values, a column may be a set of labels whatever the values look like.
FEW_LEVELS = 20
MAX_CELLS = 500_000_000  # 4 GB of float64


def checked(dataset: Dataset) -> Dataset:
    """Return the dataset if it is a classification problem, and raise InputError if not."""
    check_target(dataset.y, dataset.name)
    if dataset.X.shape[1] == 0:
        raise InputError(" ".join([f"{dataset.name} has no feature columns to select from.", *dataset.notes]))
    infinite = np.isinf(dataset.X.select_dtypes("number")).any()
    if infinite.any():
        raise InputError(
            f"{dataset.name}: column {some(infinite.index[infinite])} holds infinite values. "
            "Replace them, empty those cells, or leave the column out with dataset.drop."
        )
    return dataset


def check_target(y: pd.Series, source: str) -> None:
    if y.empty:
        raise InputError(
            f"{source}: no row has a label in {y.name!r}. Name the class column with dataset.target."
        )
    sizes = y.value_counts()
    if len(sizes) < 2:
        raise InputError(
            f"{source}: the target {y.name!r} has a single class ({sizes.index[0]}), and "
            "classification needs two. Name another column with dataset.target, or use more rows."
        )
    numeric = y.dtype.kind in "iuf"
    if numeric and np.isinf(sizes.index).any():
        raise InputError(f"{source}: the target {y.name!r} holds infinite values. Empty those cells.")
    fractional = numeric and bool((sizes.index % 1 != 0).any())
    many, scattered = len(sizes) > FEW_LEVELS, sizes.median() < 2
    if (many and (fractional or sizes.median() < 3)) or (fractional and scattered) or sizes.max() == 1:
        kind = "is continuous" if numeric else "is no set of classes"
        raise InputError(
            f"{source}: the target {y.name!r} {kind} ({len(sizes):,} distinct values in {len(y):,} rows), "
            "and fsbench does classification. Name the class column with dataset.target, or bin this one."
        )


def some(names: Iterable[object], limit: int = 12) -> str:
    """Names for a message, cut short if there are many."""
    shown = [repr(str(name)) for name in names]
    more = f" and {len(shown) - limit:,} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + more
