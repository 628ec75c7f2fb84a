"""Which selected column stands in for each dropped one."""

from dataclasses import replace

import numpy as np

from .base import TIE
from .information import count
from .table import Table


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
    for pick in picks:
        uncertainty = counts.uncertainty(pick)
        closer = uncertainty > shares + TIE
        partners[closer], shares[closer] = pick, uncertainty[closer]
    return partners, shares
