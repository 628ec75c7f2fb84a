"""Which selected column stands in for each dropped one."""

from dataclasses import replace

import numpy as np

from .base import TIE
from .information import count
from .robust import MAX_LEVELS
from .table import Table

CHANCE_ROWS = 10  # unrelated columns seldom share more than this over the number of rows


def most_redundant(table: Table, picks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find for every column the pick that shares most information with it.

    Parameters
    ----------
    table : Table
        Its target is not used.
    picks : ndarray of int
        Columns, best first. Of equally redundant ones the earlier counts.

    Returns
    -------
    partners : ndarray of shape (n_columns,)
        The pick, or -1 if none shares more than chance would.
    shares : ndarray of shape (n_columns,)
        Their symmetrical uncertainty: 0 if they are unrelated, and 1 if either is a recoding of the other.
    """
    counts = count(replace(table, y=None), robust=True)
    partners, shares = np.full(counts.n_columns, -1), np.zeros(counts.n_columns)
    many_levels, rng = table.categorical & (table.high >= MAX_LEVELS), np.random.default_rng(0)
    for pick in picks:
        # Counting corrects too little for chance where cells hold a row or two. A shuffle shows what is left.
        thin = many_levels | many_levels[pick]
        chance = thin * counts.shared_with(rng.permutation(counts.codes(pick))) if thin.any() else 0
        most = (counts.entropy + counts.entropy[pick]) / 2
        share = (counts.redundancy(pick) - chance) / np.maximum(most - chance, TIE)
        closer = share > shares + TIE
        partners[closer], shares[closer] = pick, share[closer]
    return np.where(shares > CHANCE_ROWS / counts.n_rows, partners, -1), shares
