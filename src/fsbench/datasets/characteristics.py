"""The properties of a dataset that the filter study relates to a selector's success."""

import math

import numpy as np
import pandas as pd
from scipy import sparse

from fsbench.datasets.dataset import Dataset

BLOCK = 256
# The pairs grow as m². Past this many columns, a fixed draw of them estimates the mean correlation.
MAX_CORRELATED_COLUMNS = 5000
MAX_CORRELATED_ROWS = 100_000  # likewise, so that a tall table is not copied


def characteristics(dataset: Dataset) -> dict[str, float]:
    """Measure a dataset's size, class distribution and mean correlation.

    Parameters
    ----------
    dataset : Dataset

    Returns
    -------
    dict
        By the name of the metric. Undefined ones, such as the classes of a regression, are left out.

    Examples
    --------
    >>> from fsbench.datasets import wine
    >>> round(characteristics(wine())["class_balance"], 3)
    0.989
    """
    rows, columns = dataset.X.shape
    values = {"n_features": columns, "n_instances": rows, "dimensionality": columns / rows}
    if dataset.task == "classification":
        sizes = dataset.y.value_counts().to_numpy()
        values["n_classes"] = np.count_nonzero(sizes)
        values["class_balance"] = class_balance(sizes)
        values["class_entropy"] = _class_entropy(sizes)
    correlation = _sparse_mean_correlation if dataset.is_sparse else _mean_correlation
    values["mean_feature_correlation"] = correlation(dataset.X)
    return {name: float(value) for name, value in values.items() if np.isfinite(value)}


def class_balance(sizes: np.ndarray) -> float:
    """The entropy of the classes, as a share of the most that so many classes can have.

    Parameters
    ----------
    sizes : numpy.ndarray
        The rows of each class.

    Returns
    -------
    float
    """
    classes = np.count_nonzero(sizes)
    return _class_entropy(sizes) / np.log2(classes) if classes > 1 else np.nan


def _class_entropy(sizes: np.ndarray) -> float:
    shares = sizes[sizes > 0] / sizes.sum()
    return float(-(shares * np.log2(shares)).sum())


def _sparse_mean_correlation(X: sparse.csr_array) -> float:
    """From the products of the non-zeros alone. Columns with missing values are left out."""
    X = X.tocsc()
    X = X[:, _draw_columns(X.max(axis=0).toarray() > X.min(axis=0).toarray())]
    if X.shape[1] < 2:
        return np.nan
    X = (X / abs(X).max(axis=0).toarray()).tocsc()  # squares of huge values stay finite
    means = X.mean(axis=0)
    deviations = np.sqrt(X.power(2).mean(axis=0) - means**2)
    total = 0.0
    for start in range(0, X.shape[1], BLOCK):
        block = slice(start, start + BLOCK)
        products = (X[:, block].T @ X[:, start:]).toarray() / X.shape[0]
        covariances = products - np.outer(means[block], means[start:])
        total += np.triu(np.abs(covariances) / np.outer(deviations[block], deviations[start:]), 1).sum()
    return min(total / math.comb(X.shape[1], 2), 1.0)


def _draw_columns(varying: np.ndarray) -> np.ndarray:
    positions = pd.Series(np.flatnonzero(varying))
    if len(positions) > MAX_CORRELATED_COLUMNS:
        positions = positions.sample(MAX_CORRELATED_COLUMNS, random_state=0)
    return positions.to_numpy()


def _mean_correlation(X: pd.DataFrame) -> float:
    """Mean absolute Pearson correlation over the pairs of numeric columns that have one."""
    if len(X) > MAX_CORRELATED_ROWS:
        X = X.iloc[np.sort(np.random.default_rng(0).choice(len(X), MAX_CORRELATED_ROWS, replace=False))]
    numbers = X.select_dtypes("number")
    numbers = numbers.iloc[:, _draw_columns((numbers.max() > numbers.min()).to_numpy())]
    if numbers.shape[1] < 2:
        return np.nan
    values = numbers.to_numpy(dtype=float, copy=True)
    present = ~np.isnan(values)
    values -= numbers.mean().to_numpy()
    values[~present] = 0
    values /= np.maximum(values.max(axis=0), -values.min(axis=0))  # squares of huge values stay finite
    values /= np.sqrt(np.einsum("ij,ij->j", values, values))
    weights = None if present.all() else present.astype(float)

    total, pairs = 0.0, 0
    for start in range(0, values.shape[1], BLOCK):
        block = _correlations(values[:, start:], None if weights is None else weights[:, start:])
        above = block[np.triu_indices(block.shape[0], 1, block.shape[1])]
        total += np.nansum(np.abs(above))
        pairs += int(np.isfinite(above).sum())
    return min(total / pairs, 1.0) if pairs else np.nan


def _correlations(values: np.ndarray, present: np.ndarray | None) -> np.ndarray:
    """The first block of unit columns against all of them, each pair over the rows where both are present."""
    block = values[:, :BLOCK]
    products = block.T @ values
    if present is None:
        return products
    in_block = present[:, :BLOCK]
    rows = np.maximum(in_block.T @ present, 1)
    left, right = block.T @ present, in_block.T @ values
    left_spread = (block**2).T @ present - left**2 / rows
    right_spread = in_block.T @ values**2 - right**2 / rows
    defined = (left_spread > 1e-12) & (right_spread > 1e-12)
    return (products - left * right / rows) / np.sqrt(np.where(defined, left_spread * right_spread, np.nan))
