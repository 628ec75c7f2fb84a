"""What all the tests share: their level, and corrections for testing many pairs."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import squareform

from fsbench.errors import InputError

DIGITS = 12  # beyond these, two means differ only by the order of summation


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie between 0 and 1, such as 0.05; got {alpha}.")


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down adjustment. (statsmodels' forces a garbage collection on every call.)"""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)
    adjusted = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def pair_matrix(p_values: np.ndarray, methods: list) -> pd.DataFrame:
    """A symmetric table from p-values in the order of `itertools.combinations(methods, 2)`."""
    labels = pd.Index(methods)
    return pd.DataFrame(squareform(p_values) + np.eye(len(methods)), labels, labels)
