"""Find sets of columns whose parity tells the class, though no part of the set need tell anything.

Every Boolean function is a weighted sum of parities, so any interaction among bits shows in one of them.
"""

from math import comb

import numpy as np
from scipy.stats import chi2
from sklearn.metrics import mutual_info_score

from .._kernels.interactions import best_parity
from .sample import Sample

MAX_ROWS = 512
MAX_SIZE = 8
WORD_COST = 6  # operations charged for 64 rows of one subset


def parity_seeds(sample: Sample, budget: float) -> dict[tuple[int, ...], float]:
    """Find the best subset of each size that the budget covers, if it beats chance.

    Parameters
    ----------
    sample : Sample
    budget : float
        Operations.

    Returns
    -------
    dict
        Each subset's evidence: minus the logarithm of how many of its size would do as well by chance.
    """
    rows = np.sort(sample.shuffle[:MAX_ROWS])
    sizes = np.unique(sample.y[rows], return_counts=True)[1]
    bits = halve(sample.values[:, rows])
    words, word_starts = _pack(bits, sizes)
    n_columns, seeds = len(sample.values), {}
    for size in range(2, min(n_columns, MAX_SIZE) + 1):
        n_subsets = comb(n_columns, size)
        budget -= n_subsets * len(words) * WORD_COST
        if budget < 0:
            break
        subset = best_parity(words, word_starts, sizes, size)[1]
        # The scan's chi-square is quick, but overrates a few rows of a rare class. The G-test does not.
        statistic = 2 * len(rows) * mutual_info_score(sample.y[rows], bits[subset].sum(axis=0) % 2)
        by_chance = chi2.sf(statistic / sample.design_effects[subset].min(), len(sizes) - 1) * n_subsets
        if by_chance < 1:
            seeds[tuple(subset.tolist())] = -np.log(by_chance)
    return seeds


def halve(values: np.ndarray) -> np.ndarray:
    """Cut each column at its median, and put the median's own rows on the smaller side.

    Parameters
    ----------
    values : ndarray of shape (n_columns, n_rows)

    Returns
    -------
    ndarray of bool, of the same shape
    """
    median = np.median(values, axis=1, keepdims=True)
    above, below = values > median, values < median
    return np.where(above.sum(axis=1, keepdims=True) >= below.sum(axis=1, keepdims=True), above, below)


def _pack(bits: np.ndarray, class_sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pack columns × rows of bits into words × columns, and give the word at which each class starts."""
    blocks = [
        np.packbits(np.pad(block, ((0, 0), (0, -block.shape[1] % 64))), axis=1)
        for block in np.split(bits, np.cumsum(class_sizes)[:-1], axis=1)
    ]
    words = np.ascontiguousarray(np.hstack(blocks)).view(np.uint64)
    return np.ascontiguousarray(words.T), np.r_[0, np.cumsum(-(-class_sizes // 64))]
