"""The synthetic toolkit's two kinds of noise. Under one seed, a larger share includes the smaller one."""

import numpy as np

from fsbench.datasets.dataset import IRRELEVANT, Dataset
from fsbench.datasets.options import Count, Share, validated
from fsbench.datasets.seeding import stream
from fsbench.errors import InputError


@validated
def shift_labels(codes: np.ndarray, share: Share, seed: Count, n_classes: Count | None = None) -> np.ndarray:
    """Move a random share of the rows from class i to class i + 1, and from the last class to the first.

    Give ``n_classes`` if the last class may be absent from ``codes``, as in a training fold.
    """
    moved = _draw(np.arange(len(codes)), share, stream("shift_labels", seed))
    shifted = codes.copy()
    shifted[moved] = (codes[moved].astype(np.int64) + 1) % (n_classes or int(codes.max()) + 1)
    return shifted


@validated
def drop_irrelevant(dataset: Dataset, share: Share, seed: Count) -> Dataset:
    """Leave out a random share of the irrelevant columns."""
    if share == 0:
        return dataset
    if dataset.truth is None:
        raise InputError(
            f"noise.drop_irrelevant needs to know which columns are irrelevant, and {dataset.name} has no "
            "ground truth. Use a synthetic dataset, or set noise.drop_irrelevant=0."
        )
    dropped = _draw(np.flatnonzero(dataset.truth == IRRELEVANT), share, stream("drop_irrelevant", seed))
    return dataset.take_columns(np.delete(np.arange(len(dataset.truth)), dropped))


def _draw(positions: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(positions)[: round(share * len(positions))]
