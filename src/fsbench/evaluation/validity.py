"""Hides a table's columns among as many noise columns, to see how often a selector picks those."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def with_noise_columns(X: Any, seed: int) -> tuple[Any, np.ndarray]:
    """Add a copy of each column with its rows shuffled, and mix the columns so that ties favour none.

    Parameters
    ----------
    X : ndarray, DataFrame or sparse array of shape (n_rows, n_features)
    seed : int

    Returns
    -------
    padded : the same type, of shape (n_rows, 2 * n_features)
    positions : ndarray of shape (n_features,)
        Where each original column now is.

    Examples
    --------
    >>> X = np.arange(6.0).reshape(3, 2)
    >>> padded, positions = with_noise_columns(X, seed=0)
    >>> padded.shape, np.array_equal(padded[:, positions], X)
    ((3, 4), True)
    """
    rng = np.random.default_rng(seed)
    n_rows, n_features = X.shape
    rows, order = rng.permutation(n_rows), rng.permutation(2 * n_features)
    if isinstance(X, pd.DataFrame):
        both = pd.concat([X, X.iloc[rows].set_axis(X.index)], axis="columns")
        padded = both.iloc[:, order].set_axis(range(len(order)), axis="columns")
    else:
        padded = (sparse.hstack([X, X[rows]], X.format) if sparse.issparse(X) else np.hstack([X, X[rows]]))[
            :, order
        ]
    return padded, np.argsort(order)[:n_features]
