"""How much less the rows of one subject tell than as many independent rows: Kish's design effect."""

import numpy as np
from scipy.sparse import csr_array


def target_design_effect(classes: np.ndarray, subjects: np.ndarray) -> float:
    """Find how many rows are worth one independent row, given that a subject's rows tend to share a class.

    Parameters
    ----------
    classes, subjects : ndarray of int
        Codes from 0, one per row.

    Returns
    -------
    float
        From 1 up to about the number of rows per subject.

    Examples
    --------
    >>> subjects = np.arange(40) // 5
    >>> target_design_effect(subjects % 2, subjects), target_design_effect(np.arange(40) % 2, subjects)
    (5.0, 1.0)
    """
    sizes, shares = np.bincount(subjects), np.bincount(classes) / len(classes)
    if sizes.max() == 1:
        return 1.0
    counts = _members(subjects) @ _members(classes).T
    squares = (counts**2).sum() - 2 * sizes @ (counts @ shares) + (sizes @ sizes) * (shares @ shares)
    return max(float(squares / (len(classes) * shares @ (1 - shares))), 1.0)


def design_effects(X: np.ndarray, classes: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Find by what factor subjects inflate the evidence that chance gives each column (Moulton 1986).

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_columns)
    classes, subjects : ndarray of int
        Codes from 0, one per row.

    Returns
    -------
    ndarray of shape (n_columns,)
        From 1, for a column that varies freely within subjects, to the target's design effect, for one that
        only tells them apart.
    """
    effect, sizes = target_design_effect(classes, subjects), np.bincount(subjects)
    if effect == 1:
        return np.ones(X.shape[1])
    residuals = X - (_members(classes) @ X / np.bincount(classes)[:, None])[classes]
    squares = (residuals**2).sum(axis=0)
    products = ((_members(subjects) @ residuals) ** 2).sum(axis=0) - squares  # of pairs within a subject
    correlation = products / (sizes @ (sizes - 1)) * len(X) / np.where(squares > 0, squares, np.inf)
    return 1 + (effect - 1) * np.clip(correlation, 0, 1)


def _members(codes: np.ndarray) -> csr_array:
    return csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
