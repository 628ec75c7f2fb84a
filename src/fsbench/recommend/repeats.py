"""Finds the columns that can add nothing: constants, and repeats such as one length in two units."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from fsbench.datasets import Dataset
from fsbench.evaluation.columns import column_blocks

CONSTANT = -1
NEAR = 0.03  # how far fine rounding takes a column's projections, which have a standard deviation of 1
MAX_PAIRS = 2000  # more near pairs than this are a spectrum, not copies
MIN_VALUES = 30  # a column of fewer values is a grouping of its source, and may be the more useful


def find_originals(dataset: Dataset, keep: list[int]) -> np.ndarray:
    """Find for each column the first one of which it is a·x + b, exactly or rounded to fewer digits.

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
    originals = (
        pd.Series(order, index=order).groupby(keys).transform("first").sort_index().to_numpy(copy=True)
    )

    numbers = order[((originals == columns) & ~is_constant & ~dataset.categorical)[order]]
    tree = KDTree(signatures[:, numbers].T)
    if tree.count_neighbors(tree, NEAR) - len(numbers) <= 2 * MAX_PAIRS:
        for first, later in (numbers[list(pair)] for pair in sorted(tree.query_pairs(NEAR))):
            if originals[first] == first and _is_rounded(X.iloc[:, later], X.iloc[:, first]):
                originals[originals == later] = first
    return np.where(is_constant, CONSTANT, originals)


def _is_rounded(copy: pd.Series, source: pd.Series) -> bool:
    """Whether ``copy`` strays from a line in ``source`` by no more than half of its own finest step."""
    present = copy.notna()
    if not present.equals(source.notna()) or copy.nunique() < MIN_VALUES:
        return False
    x, y = source[present].to_numpy(), copy[present].to_numpy()
    strays = y - np.polynomial.Polynomial.fit(x, y, 1)(x)
    return np.abs(strays).max() <= 0.6 * np.diff(np.unique(y)).min()  # the fitted line is a little off
