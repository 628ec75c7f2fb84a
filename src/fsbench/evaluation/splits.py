"""Stratified folds."""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from fsbench.errors import InputError


def assign_folds(y: np.ndarray, groups: np.ndarray | None, n_folds: int, seed: int) -> np.ndarray:
    """Return the fold in which each row is tested. ``y`` holds class codes."""
    if (largest := np.bincount(y).max()) < n_folds:
        raise InputError(
            f"{n_folds} folds need a class of {n_folds} rows; the largest has {largest}. Lower folds."
        )
    if groups is not None and (n_groups := len(set(groups))) < n_folds:
        raise InputError(f"{n_folds} folds need {n_folds} groups; there are {n_groups}. Lower folds.")
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    fold_of_row = np.empty(len(y), dtype=np.intp)
    with warnings.catch_warnings(action="ignore"):  # a rare class is simply absent from some test folds
        for fold, (train, test) in enumerate(
            splitter(n_folds, shuffle=True, random_state=seed).split(y, y, groups)
        ):
            if len(test) == 0:
                raise InputError(f"The groups are too uneven to fill {n_folds} folds. Lower folds.")
            if np.ptp(y[train]) == 0:
                raise InputError(
                    "A training fold would hold a single class, since the rest are too rare to spread. "
                    "More data is needed, or classifier=none."
                )
            fold_of_row[test] = fold
    return fold_of_row
