"""Finds columns that only repeat another, such as one length in centimetres and in inches."""

import numpy as np
import pandas as pd


def are_copies(X: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """True for each column that is a·x + b of an earlier one.

    Standardised copies are equal up to their sign, so a few random projections tell them apart from the rest
    without comparing all pairs.
    """
    centred = X - X.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    projected = np.random.default_rng(0).normal(size=(4, len(X))) @ centred / np.where(lengths, lengths, 1)
    return pd.DataFrame(np.abs(projected).round(6).T).assign(kind=categorical).duplicated().to_numpy()
