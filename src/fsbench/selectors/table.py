"""Validated training data, in the one form that every selector works on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data


@dataclass(frozen=True, eq=False)
class Table:
    """Finite floats in the caller's own memory (never write to them), and classes coded 0..C-1.

    A category column holds codes 0..levels-1, whose order and spacing mean nothing.
    """

    X: np.ndarray
    y: np.ndarray
    categorical: np.ndarray
    low: np.ndarray
    high: np.ndarray
    groups: np.ndarray | None = None

    @cached_property
    def n_classes(self) -> int:
        return int(self.y.max()) + 1

    @cached_property
    def varying(self) -> np.ndarray:
        return self.high > self.low

    def one_hot(self) -> tuple[np.ndarray, np.ndarray]:
        """Return X with each category column spread into indicators, and the column each came from."""
        if not self.categorical.any():
            return self.X, np.arange(self.X.shape[1])
        blocks = [
            column[:, None] == np.arange(high + 1) if is_category else column[:, None]
            for column, high, is_category in zip(self.X.T, self.high, self.categorical, strict=True)
        ]
        owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        return np.hstack(blocks, dtype=self.X.dtype), owners


def read_table(selector: BaseEstimator, X: Any, y: Any, groups: Any = None) -> Table:
    """Validate what was passed to ``fit``, and record its width and names on the selector."""
    categorical = None
    if isinstance(X, pd.DataFrame):
        categorical = np.array([isinstance(dtype, pd.CategoricalDtype) for dtype in X.dtypes], dtype=bool)
        X = X.copy(deep=False)
        for position in np.flatnonzero(categorical):
            X.isetitem(position, pd.factorize(X.iloc[:, position], use_na_sentinel=False)[0])
    X, y = validate_data(selector, X, y, dtype=[np.float64, np.float32])
    check_classification_targets(y)
    return Table(
        X,
        np.unique(y, return_inverse=True)[1],
        np.zeros(X.shape[1], dtype=bool) if categorical is None else categorical,
        X.min(axis=0),
        X.max(axis=0),
        None if groups is None else np.asarray(groups),
    )
