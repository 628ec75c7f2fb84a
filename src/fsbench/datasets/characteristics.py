"""The properties of a dataset that the filter study relates to a selector's success."""

import numpy as np
import pandas as pd

from fsbench.datasets.dataset import Dataset

BLOCK = 256
# The pairs grow as m². Past this many columns, a fixed draw of them estimates the mean correlation.
MAX_CORRELATED_COLUMNS = 5000


def characteristics(dataset: Dataset) -> dict[str, float]:
    """Size, class distribution (entropy in bits) and mean correlation. Undefined values are left out."""
    rows, columns = dataset.X.shape
    sizes = dataset.y.value_counts().to_numpy()
    values = {
        "n_features": columns,
        "n_instances": rows,
        "n_classes": np.count_nonzero(sizes),
        "dimensionality": columns / rows,
        "class_balance": class_balance(sizes),
        "class_entropy": class_entropy(sizes),
        "mean_feature_correlation": mean_correlation(dataset.X),
    }
    return {name: float(value) for name, value in values.items() if np.isfinite(value)}


def class_entropy(sizes: np.ndarray) -> float:
    shares = sizes[sizes > 0] / sizes.sum()
    return float(-(shares * np.log2(shares)).sum())


def class_balance(sizes: np.ndarray) -> float:
    classes = np.count_nonzero(sizes)
    return class_entropy(sizes) / np.log2(classes) if classes > 1 else np.nan


def mean_correlation(X: pd.DataFrame) -> float:
    """Mean absolute Pearson correlation over the pairs of numeric columns that have one."""
    numbers = X.select_dtypes("number")
    numbers = numbers.loc[:, numbers.max() > numbers.min()]
    if numbers.shape[1] > MAX_CORRELATED_COLUMNS:
        numbers = numbers.sample(MAX_CORRELATED_COLUMNS, axis="columns", random_state=0)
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
