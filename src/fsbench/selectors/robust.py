"""What ``robust=True`` means for the selectors that measure distances or fit models on the values."""

import numpy as np
import pandas as pd

from ._kernels.moments import standardise, write_normal_scores
from ._kernels.native import require_memory
from .table import Table

MAX_KURTOSIS = 7  # a normal column has 3, and one with a share p of wild cells about 1 / p
MAX_DEVIATION = 6  # in standard deviations; kurtosis would miss one wild cell in a long column
MAX_LEVELS = 10  # as many as a numeric column has bins
MAX_CLASS_SHARE = 2 / 3
N_FOLDS = 5
PRIOR_ROWS = 5  # a level counts as having this many more rows of the mean target


def tame(table: Table) -> Table:
    """Return the table with no wild values, no units and no category of many levels.

    Parameters
    ----------
    table : Table
        Dense, and without NaN.

    Returns
    -------
    Table
        The same columns after `tame_categories`, with numeric ones and a numeric target as `tame_values`
        gives them.
    """
    table = tame_categories(table)
    X = tame_values(table.X)
    X[:, table.categorical] = table.X[:, table.categorical]
    return table.with_values(X, y=tame_values(table.y[:, None])[:, 0] if table.regression else table.y)


def is_unbalanced(table: Table) -> bool:
    """Tell whether one class is so large that a fit which counts rows equally would just predict that class.

    Parameters
    ----------
    table : Table

    Returns
    -------
    bool
    """
    return not table.regression and np.bincount(table.y).max() > MAX_CLASS_SHARE * len(table.y)


def tame_values(X: np.ndarray) -> np.ndarray:
    """Standardise columns, first replacing those with wild cells or a heavy tail by their normal scores.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_columns)
        Finite floats.

    Returns
    -------
    ndarray of shape (n_rows, n_columns)
        Columns of mean 0 and variance 1, or of zeros where X is constant.
    """
    require_memory(8 * X.size, "Scaling the table")
    tamed, kurtosis, deviation = standardise(X)
    wild = np.flatnonzero((kurtosis > MAX_KURTOSIS) | (deviation > MAX_DEVIATION))
    write_normal_scores(X, wild, tamed, standardised=True)
    return tamed


def normal_scores(X: np.ndarray) -> np.ndarray:
    """Replace each value by the normal quantile of its rank in its column. Equal values share a mean rank.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_columns)
        Finite floats.

    Returns
    -------
    ndarray of shape (n_rows, n_columns)
    """
    scores = np.empty(X.shape)
    write_normal_scores(X, np.arange(X.shape[1]), scores, standardised=False)
    return scores


def tame_categories(table: Table) -> Table:
    """Replace each category of many levels by what other rows of the same level say about the target.

    Many levels fit any target by chance. Encoded out of fold, they keep their signal and lose that freedom.

    Parameters
    ----------
    table : Table
        Dense.

    Returns
    -------
    Table
        Such a column has become the target's mean, or with over two classes a category: the class that its
        level favours most. The table itself if it has no such column.
    """
    columns = np.flatnonzero(table.categorical & (table.high >= MAX_LEVELS))
    if not len(columns) or table.y is None:
        return table
    if table.regression:
        targets = tame_values(table.y[:, None])
    else:
        classes = [1] if table.n_classes == 2 else np.arange(table.n_classes)  # of two, one says it all
        targets = (table.y[:, None] == classes).astype(float)
    codes = table.X[:, columns].astype(np.intp)
    X, categorical = table.X.copy(), table.categorical.copy()
    folds = _folds(table)
    for column, levels in zip(columns, codes.T, strict=True):
        lifts = _lifts_out_of_fold(levels, targets, folds)
        categorical[column] = targets.shape[1] > 1
        X[:, column] = pd.factorize(lifts.argmax(axis=1))[0] if categorical[column] else lifts[:, 0]
    return table.with_values(X, categorical=categorical)


def _folds(table: Table) -> np.ndarray:
    """Return each row's fold. A subject's rows share one."""
    return np.random.default_rng(0).permutation(table.subjects.max() + 1)[table.subjects] % N_FOLDS


def _lifts_out_of_fold(levels: np.ndarray, targets: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Return how far the targets of a row's level lie above their means, in the other folds.

    The lift is exactly 0 for a level that they lack, so that an identifier becomes a constant.
    """
    lifts = np.empty(targets.shape)
    for fold in range(N_FOLDS):
        held = folds == fold
        if held.all():
            return np.zeros(targets.shape)
        sums = np.zeros((levels.max() + 1, targets.shape[1]))
        np.add.at(sums, levels[~held], targets[~held] - targets[~held].mean(axis=0))
        sizes = np.bincount(levels[~held], minlength=len(sums)) + PRIOR_ROWS
        lifts[held] = (sums / sizes[:, None])[levels[held]]
    return lifts
