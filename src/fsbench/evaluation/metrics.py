"""The figures that describe predictions and selections."""

from collections.abc import Sequence

import numpy as np


def balanced_accuracy(truth: np.ndarray, predicted: np.ndarray) -> float:
    """Mean recall over the class codes in ``truth``. scikit-learn's version takes longer than a small fit."""
    sizes = np.bincount(truth)
    hits = np.bincount(truth, weights=truth == predicted)
    return float(np.mean(hits[sizes > 0] / sizes[sizes > 0]))


def stability(subsets: Sequence[Sequence[int]], n_features: int) -> float | None:
    """Nogueira's index: 1 for equal subsets, 0 for random ones. Undefined for one subset or full ones."""
    frequency = np.bincount(np.concatenate(subsets), minlength=n_features) / len(subsets)
    share = frequency.mean()
    if len(subsets) < 2 or share == 1:
        return None
    variance = np.mean(frequency * (1 - frequency)) * len(subsets) / (len(subsets) - 1)
    return float(1 - variance / (share * (1 - share)))


def recovery(subset: Sequence[int], truth: np.ndarray) -> dict[str, float]:
    """``truth`` gives the relevant feature that each column is or copies, and is negative for the rest."""
    picked = truth[list(subset)]
    relevant = picked[picked >= 0]
    distinct = len(set(relevant))
    return {
        "recovery": distinct / len(set(truth[truth >= 0])),
        "n_repeats": len(relevant) - distinct,
        "n_irrelevant": len(picked) - len(relevant),
    }
