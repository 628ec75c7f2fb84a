"""Cheap scores of every column at once, which choose the few subsets worth fitting."""

import numpy as np

from .._kernels.interactions import correlate
from .._kernels.vote import Gradient
from .sample import Sample

NOMINEES = 2  # from each of the four scores
REACHES = (1 / 2, 1 / 8)  # rows are close in a column within this share of its ranks: broad and fine shapes


def nominate(sample: Sample, taken: tuple[int, ...], gradient: Gradient, pulls: np.ndarray) -> list[int]:
    """Find the columns that promise a model most as a slope, a trend, or a weight at either reach.

    Parameters
    ----------
    sample : Sample
    taken : tuple of int
        The model's own columns.
    gradient, pulls
        From `vote_loss` on the model.

    Returns
    -------
    list of int
    """
    as_slope = np.abs(sample.numbers @ gradient.position)
    spread = sample.curves**2 @ (gradient.trend**2).sum(axis=1) + 1e-9
    as_trend = (((sample.curves @ gradient.trend) ** 2).sum(axis=2) / spread).sum(axis=1)
    mutual = np.triu(pulls + pulls.T)
    left, right = np.nonzero(np.abs(mutual) >= np.abs(mutual).mean())
    scores = np.vstack([as_slope, as_trend, _closeness_scores(sample, left, right, -mutual[left, right])])
    others = np.setdiff1d(np.arange(len(sample.values)), taken)
    nominees = others[np.argsort(-scores[:, others], kind="stable")[:, :NOMINEES]]
    return list(dict.fromkeys(nominees.T.ravel().tolist()))


def _closeness_scores(sample: Sample, left: np.ndarray, right: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return reaches × columns: how closeness of the row pairs goes with their weights, like a z-score."""
    centred = (weights - weights.sum() / max(len(weights), 1)).astype(np.float32)
    return np.array([correlate(sample.ranks, left, right, centred, np.float32(reach)) for reach in REACHES])


def pair_seeds(sample: Sample, count: int) -> list[tuple[int, ...]]:
    """Find the pairs of columns that tell most beyond what each tells alone.

    Rows that are neighbours in one column, the anchor, are asked if closeness in the other goes with class.

    Parameters
    ----------
    sample : Sample
    count : int

    Returns
    -------
    list of tuple
        So many pairs, best first.
    """
    n_columns, n_rows = sample.values.shape
    window = int(np.ceil(np.sqrt(n_rows) / 2))
    earlier = np.concatenate([np.arange(n_rows - gap) for gap in range(1, window + 1)])
    later = np.concatenate([np.arange(gap, n_rows) for gap in range(1, window + 1)])
    scores = np.empty((n_columns, len(REACHES), n_columns))
    for anchor, values in enumerate(sample.values):
        order = sample.shuffle[np.argsort(values[sample.shuffle], kind="stable")]
        left, right = order[earlier], order[later]
        strangers = sample.subjects[left] != sample.subjects[right]
        left, right = left[strangers], right[strangers]
        scores[anchor] = _closeness_scores(sample, left, right, _agreement(sample.y, left, right))
    # A column that tells the class alone scores well beside any anchor.
    scores = (scores - np.median(scores, axis=0)).max(axis=1)
    first, second = np.triu_indices(n_columns, 1)
    best = np.argsort(-np.maximum(scores, scores.T)[first, second], kind="stable")[:count]
    return list(zip(first[best].tolist(), second[best].tolist(), strict=True))


def _agreement(y: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Whether each pair shares a class, less how often its two rows do so with their other neighbours."""
    same = (y[left] == y[right]).astype(np.float64)
    ends = np.r_[left, right]
    usual = np.bincount(ends, np.r_[same, same]) / np.maximum(np.bincount(ends), 1)
    return same - usual[left] - usual[right]
