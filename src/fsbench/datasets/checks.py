"""What every source demands of a dataset before it hands it on."""

import re
import shlex
from collections.abc import Iterable

import numpy as np

from fsbench.datasets.dataset import Dataset
from fsbench.errors import InputError

# Up to this many distinct values, a column may be a set of labels whatever the values look like.
FEW_LEVELS = 20
MAX_CELLS = 1_000_000_000  # 8 GB of float64


def checked(dataset: Dataset) -> Dataset:
    """Refuse a dataset that has no features, or infinite values among them.

    Parameters
    ----------
    dataset : Dataset

    Returns
    -------
    Dataset
        The same one.
    """
    X = dataset.X
    if X.shape[1] == 0:
        raise InputError(" ".join([f"{dataset.name} has no feature columns to select from.", *dataset.notes]))
    if dataset.is_sparse:
        infinite = [dataset.feature_names[j] for j in np.unique(X.indices[np.isinf(X.data)])]
    else:
        numbers = X.select_dtypes("number")
        infinite = numbers.columns[np.isinf(numbers).any()].tolist()
    if infinite:
        raise InputError(
            f"{dataset.name}: column {format_names(infinite)} holds infinite values. "
            "Replace them, empty those cells, or leave the column out with dataset.drop."
        )
    return dataset


def format_names(names: Iterable[object], limit: int = 12) -> str:
    """List names for a message.

    Parameters
    ----------
    names : iterable
    limit : int
        How many to show.

    Returns
    -------
    str

    Examples
    --------
    >>> format_names("abcd", limit=2)
    "'a', 'b' and 2 more"
    """
    shown = [repr(str(name)) for name in names]
    more = f" and {len(shown) - limit:,} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + more


def override(option: str, value: object) -> str:
    """Write an option so that it can be pasted into a command, past the shell and Hydra.

    Parameters
    ----------
    option : str
    value : object

    Returns
    -------
    str

    Examples
    --------
    >>> print(override("target", "label"), override("target", "mass (g)"))
    dataset.target=label 'dataset.target="mass (g)"'
    """
    if re.fullmatch(r"[\w./-]+", text := str(value), re.ASCII):
        return f"dataset.{option}={text}"
    return shlex.quote('dataset.{}="{}"'.format(option, text.replace('"', r"\"")))
