"""The factors by which the filter study sorts datasets, and the code of one digit for each."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from fsbench.datasets.characteristics import class_balance
from fsbench.datasets.dataset import Dataset

Factor = Literal["classes", "features", "instances", "balance"]
FACTORS: tuple[Factor, ...] = get_args(Factor)
Edges = dict[str, list[float]]

# The study's edges are not published. These lie in the gaps between its bins, and give its codes.
STUDY_EDGES: Edges = {"classes": [2.5], "features": [21], "instances": [843], "balance": [0.82]}


def factors_of(dataset: Dataset) -> dict[str, float]:
    """Measure the four factors.

    Parameters
    ----------
    dataset : Dataset
        For classification.

    Returns
    -------
    dict
    """
    sizes = dataset.y.value_counts().to_numpy()
    rows, columns = dataset.X.shape
    return {
        "classes": len(sizes),
        "features": columns,
        "instances": rows,
        "balance": float(class_balance(sizes)),
    }


def factor_code(values: Mapping[Any, Any], edges: Edges) -> str:
    """Give each factor the digit of its bin.

    Parameters
    ----------
    values : mapping
    edges : dict

    Returns
    -------
    str

    Examples
    --------
    >>> factor_code({"classes": 3, "features": 13, "instances": 178, "balance": 0.99}, STUDY_EDGES)
    '1001'
    """
    return "".join(str(np.searchsorted(cuts, values[factor], side="right")) for factor, cuts in edges.items())


def find_edges(candidates: pd.DataFrame, factors: Sequence[str], bins: int) -> Edges:
    """Split classes into binary and multiclass, and the other factors by k-means on the logarithm.

    Parameters
    ----------
    candidates : pandas.DataFrame
    factors : sequence of str
    bins : int

    Returns
    -------
    dict
    """
    return {
        factor: [2.5] if factor == "classes" else _k_means_edges(candidates[factor].to_numpy(float), bins)
        for factor in FACTORS
        if factor in factors
    }


def _k_means_edges(values: np.ndarray, bins: int) -> list[float]:
    from sklearn.cluster import KMeans

    logs = np.log(values).round(9)
    # A fixed seed: the bins belong to the catalogue, not to the draw.
    fit = KMeans(min(bins, len(np.unique(logs))), n_init=20, tol=0, random_state=0).fit(logs[:, None])
    centres = np.sort(fit.cluster_centers_[:, 0])
    return [float(f"{edge:.6g}") for edge in np.exp((centres[:-1] + centres[1:]) / 2)]
