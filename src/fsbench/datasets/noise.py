"""Seeded random numbers, and the synthetic toolkit's two kinds of noise.

Under one seed, a larger share of noise includes the smaller one.
"""

import numpy as np

from fsbench.datasets.dataset import IRRELEVANT, Dataset
from fsbench.datasets.options import Count, Share, validated
from fsbench.errors import InputError


def random_stream(purpose: str, seed: int) -> np.random.Generator:
    """Start a stream of its own for each purpose, so that two datasets under one seed share no numbers.

    Parameters
    ----------
    purpose : str
    seed : int

    Returns
    -------
    numpy.random.Generator
    """
    return np.random.default_rng([seed, *purpose.encode()])


@validated
def shift_labels(codes: np.ndarray, share: Share, seed: Count, n_classes: Count | None = None) -> np.ndarray:
    """Move a random share of the rows from class i to class i + 1, and from the last class to the first.

    Parameters
    ----------
    codes : numpy.ndarray of int
    share : float
    seed : int
    n_classes : int, optional
        Give it if the last class may be absent from ``codes``, as in a training fold.

    Returns
    -------
    numpy.ndarray of int

    Examples
    --------
    >>> shift_labels(np.array([0, 1, 2]), share=1, seed=0).tolist()
    [1, 2, 0]
    """
    moved = _draw(np.arange(len(codes)), share, random_stream("shift_labels", seed))
    shifted = codes.copy()
    shifted[moved] = (codes[moved].astype(np.int64) + 1) % (n_classes or int(codes.max()) + 1)
    return shifted


@validated
def drop_irrelevant(dataset: Dataset, share: Share, seed: Count) -> Dataset:
    """Leave out a random share of the irrelevant columns.

    Parameters
    ----------
    dataset : Dataset
        With a ground truth.
    share : float
    seed : int

    Returns
    -------
    Dataset
    """
    if share == 0:
        return dataset
    if dataset.truth is None:
        raise InputError(
            f"noise.drop_irrelevant needs to know which columns are irrelevant, and {dataset.name} has no "
            "ground truth. Use a synthetic dataset, or set noise.drop_irrelevant=0."
        )
    dropped = _draw(
        np.flatnonzero(dataset.truth == IRRELEVANT), share, random_stream("drop_irrelevant", seed)
    )
    return dataset.take_columns(np.delete(np.arange(len(dataset.truth)), dropped))


def _draw(positions: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(positions)[: round(share * len(positions))]
