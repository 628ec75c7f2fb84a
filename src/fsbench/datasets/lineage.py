"""Keys by which two datasets are known to be the same data, even if they share only some columns."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fsbench.digest import digest

MAX_KEYS = 100
SAMPLED_ROWS = 256
SAMPLED_SPARSE_COLUMNS = 1000
MIN_VARYING_ROWS = 8  # unrelated tables may well share a column that is constant, or nearly so
KEY_DIGITS = 12


def column_keys(X: Any, y: pd.Series) -> tuple[str, ...]:
    """Hash each column together with the target, whatever the column is called.

    A wide table keeps its first hash and its smallest ones, which a subset of its columns is likely to
    keep too (MinHash).

    Parameters
    ----------
    X : pandas.DataFrame or scipy.sparse.csr_array
    y : pandas.Series

    Returns
    -------
    tuple of str
    """
    rows = np.unique(np.linspace(0, len(y) - 1, min(len(y), SAMPLED_ROWS), dtype=int))
    sample = _sample(X, rows)
    varying = (sample != np.sort(sample, axis=0)[len(rows) // 2]).sum(axis=0)
    telling = sample[:, varying >= min(MIN_VARYING_ROWS, varying.max(initial=0))]
    weights = np.random.default_rng(int(_target_key(y), 16)).integers(2**64, size=len(rows), dtype=np.uint64)
    hashes = weights @ telling
    kept = dict.fromkeys([*hashes[:1], *np.unique(hashes)[:MAX_KEYS]])
    return tuple(f"{key:016x}"[-KEY_DIGITS:] for key in kept)


def table_key(table: pd.DataFrame, y: pd.Series) -> str:
    """Hash the first and last rows of a whole table, which links two disjoint sets of its columns.

    Parameters
    ----------
    table : pandas.DataFrame
        As it was read, before any column was dropped.
    y : pandas.Series
        The cleaned target.

    Returns
    -------
    str
    """
    ends = table.iloc[[*range(min(len(table), 5)), -1], :MAX_KEYS]
    return digest(ends.to_numpy().tolist(), _target_key(y))[:KEY_DIGITS]


def _target_key(y: pd.Series) -> str:
    """Of which rows have equal targets, so that it does not matter how the classes are spelled."""
    return hashlib.sha256(pd.factorize(y)[0].astype(np.int64).tobytes()).hexdigest()


def _sample(X: Any, rows: np.ndarray) -> np.ndarray:
    """A hash of each cell of these rows."""
    if sparse.issparse(X):
        X = X[rows]
        fullest = np.argsort(-X.count_nonzero(axis=0), kind="stable")[:SAMPLED_SPARSE_COLUMNS]
        values = X[:, np.sort(fullest)].toarray()
    else:
        X = X.iloc[rows]
        for name, column in X.select_dtypes(exclude="number").items():
            X[name] = pd.factorize(column)[0]
        values = X.to_numpy(dtype=float)
    return pd.util.hash_array(values.ravel()).reshape(values.shape)
