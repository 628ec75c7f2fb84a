"""Deciding what a column holds: numbers, dates or categories."""

import numpy as np
import pandas as pd


def as_feature(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "biuf":
        return column.astype(np.float64)
    return column.astype("category").cat.remove_unused_categories()
