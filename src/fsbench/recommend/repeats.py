"""Finds the columns that can add nothing: constants, and repeats such as one length in two units."""

import numpy as np
import pandas as pd

from fsbench.datasets import Dataset
from fsbench.evaluation.columns import column_blocks

CONSTANT = -1


def find_originals(dataset: Dataset, keep: list[int]) -> np.ndarray:
    """Find for each column the first one of which it is a·x + b.

    Standardised repeats are equal up to their sign, so a few random projections tell them apart from the rest
    without comparing all pairs. The target plays no part.

    Parameters
    ----------
    dataset : Dataset
    keep : list of int
        These columns count as the first.

    Returns
    -------
    ndarray of int
        The position of that column, which is its own if it repeats none, or ``CONSTANT``.
    """
    X, columns = dataset.X, np.arange(dataset.X.shape[1])
    if dataset.is_sparse:  # in which rare columns are equal by chance, and not in new rows
        return np.where(X.min(axis=0).toarray() == X.max(axis=0).toarray(), CONSTANT, columns)
    directions, signatures = np.random.default_rng(0).normal(size=(3, len(X))), np.zeros((4, len(columns)))
    is_constant = np.zeros(len(columns), dtype=bool)
    for part, values in column_blocks(X, dataset.categorical, slice(None), columns):
        missing = np.isnan(values)
        values = np.nan_to_num(values - np.fmin.reduce(values, axis=0))
        is_constant[part] = ~values.any(axis=0) & (missing == missing[0]).all(axis=0)
        values = np.where(missing, 0, values - values.sum(axis=0) / np.maximum((~missing).sum(axis=0), 1))
        lengths = np.linalg.norm(values, axis=0)
        signatures[:3, part] = np.abs(directions @ values) / np.where(lengths, lengths, 1)
        signatures[3, part] = directions[0] @ missing
    order = np.argsort(~np.isin(columns, keep), kind="stable")
    keys = [*signatures.round(6)[:, order], dataset.categorical[order]]
    originals = pd.Series(order, index=order).groupby(keys).transform("first").sort_index()
    return np.where(is_constant, CONSTANT, originals)
