"""The figures that describe predictions and selections.

The scores equal scikit-learn's, whose functions take longer to check their input than a small fit takes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

Score = float | np.ndarray  # of one fold: a number, or one for each class. NaN where undefined
EPSILON = np.finfo(float).eps


@dataclass
class Predictions:
    """What a model says about the test rows of one fold.

    Attributes
    ----------
    truth, predicted : ndarray
        Class codes, or numbers.
    n_classes : int
        Of the whole dataset; 0 for regression.
    probabilities : ndarray of shape (rows, classes), optional
        NaN for a class that the training rows lack.
    confidence : ndarray of shape (rows, classes), optional
        Orders the rows by how likely each class is.
    positive : int
        The class of interest among two.
    """

    truth: np.ndarray
    predicted: np.ndarray
    n_classes: int = 0
    probabilities: np.ndarray | None = None
    confidence: np.ndarray | None = None
    positive: int = 1

    @classmethod
    def pooled(cls, folds: Sequence[Self]) -> Self:
        """Join the predictions of several folds."""
        arrays = {
            name: np.concatenate([getattr(fold, name) for fold in folds])
            for name, value in vars(folds[0]).items()
            if isinstance(value, np.ndarray)
        }
        return replace(folds[0], **arrays)  # type: ignore[arg-type]

    @cached_property
    def _counts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each class: its rows (NaN for none), the rows predicted to be of it, and the hits."""
        n = self.n_classes
        confusion = np.bincount(self.truth * n + self.predicted, minlength=n * n).reshape(n, n)
        rows = confusion.sum(axis=1)
        return np.where(rows, rows, np.nan), confusion.sum(axis=0), confusion.diagonal()


def _recalls(fold: Predictions) -> Score:
    rows, _, hits = fold._counts
    return hits / rows


def _f1_scores(fold: Predictions) -> Score:
    rows, predicted, hits = fold._counts
    return 2 * hits / (rows + predicted)


def _mcc(fold: Predictions) -> Score:
    rows, predicted, hits = fold._counts
    rows, n = np.fmax(rows, 0), float(len(fold.truth))
    true_spread, predicted_spread = n * n - rows @ rows, n * n - predicted @ predicted
    if not (true_spread and predicted_spread):
        return 0.0 if true_spread else np.nan
    return (hits.sum() * n - rows @ predicted) / (true_spread * predicted_spread) ** 0.5


def _roc_auc(fold: Predictions) -> Score:
    if fold.confidence is None:
        return np.nan
    if fold.n_classes == 2:
        return _class_auc(fold.confidence[:, 1], fold.truth == 1)
    return np.array([_class_auc(column, fold.truth == code) for code, column in enumerate(fold.confidence.T)])


def _class_auc(confidence: np.ndarray, is_member: np.ndarray) -> float:
    members, others = confidence[is_member], confidence[~is_member]
    if not (len(members) and len(others)):
        return np.nan
    others.sort()
    wins_twice = others.searchsorted(members, "left") + others.searchsorted(members, "right")
    return wins_twice.sum() / (2 * len(members) * len(others))


def _average_precision(fold: Predictions) -> Score:
    is_positive = fold.truth == fold.positive
    if fold.confidence is None or not 0 < np.count_nonzero(is_positive) < len(is_positive):
        return np.nan
    doubt = -fold.confidence[:, fold.positive]
    positives, negatives = np.sort(doubt[is_positive]), np.sort(doubt[~is_positive])
    hits, false_alarms = (
        positives.searchsorted(positives, "right"),
        negatives.searchsorted(positives, "right"),
    )
    return (hits / (hits + false_alarms)).sum() / len(hits)


def _log_loss(fold: Predictions) -> Score:
    if fold.probabilities is None:
        return np.nan
    given = fold.probabilities[np.arange(len(fold.truth)), fold.truth]
    given = given[~np.isnan(given)]
    return -np.log(np.maximum(given, EPSILON)).sum() / len(given) if len(given) else np.nan


def _rmse(fold: Predictions) -> Score:
    errors = fold.truth - fold.predicted
    return (errors @ errors / len(errors)) ** 0.5


def _mae(fold: Predictions) -> Score:
    return np.abs(fold.truth - fold.predicted).mean()


def _r2(fold: Predictions) -> Score:
    return 1 - _rmse(fold) ** 2 / fold.truth.var() if np.ptp(fold.truth) else np.nan


class Metric(NamedTuple):
    """A score of predictions.

    Attributes
    ----------
    label : str
        Its name within a sentence.
    tasks : tuple of str
        Which of "binary", "multiclass" and "regression" it applies to.
    larger_is_better : bool
        Its direction.
    compute : callable
        From the ``Predictions`` of a fold to a number, or to one for each class.
    """

    label: str
    tasks: tuple[str, ...]
    larger_is_better: bool
    compute: Callable[[Predictions], Score]


CLASSIFICATION, REGRESSION = ("binary", "multiclass"), ("regression",)
METRICS = {
    "balanced_accuracy": Metric("balanced accuracy", CLASSIFICATION, True, _recalls),
    "roc_auc": Metric("ROC AUC", CLASSIFICATION, True, _roc_auc),
    "average_precision": Metric("average precision", ("binary",), True, _average_precision),
    "log_loss": Metric("log loss", CLASSIFICATION, False, _log_loss),
    "f1_macro": Metric("macro F1", CLASSIFICATION, True, _f1_scores),
    "mcc": Metric("MCC", CLASSIFICATION, True, _mcc),
    "rmse": Metric("RMSE", REGRESSION, False, _rmse),
    "mae": Metric("MAE", REGRESSION, False, _mae),
    "r2": Metric("R²", REGRESSION, True, _r2),
}
# By task: what tables show unless told otherwise, and what tells two good models apart best.
DEFAULT_METRIC = {"binary": "balanced_accuracy", "multiclass": "balanced_accuracy", "regression": "r2"}
SENSITIVE_METRIC = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}


def stability(subsets: Sequence[Sequence[int]], n_features: int) -> float | None:
    """Nogueira's index of how much subsets agree.

    Parameters
    ----------
    subsets : sequence of sequences of int
        The columns selected in each fold.
    n_features : int
        The number of columns to select from.

    Returns
    -------
    float or None
        1 for equal subsets and 0 for random ones. None for one subset, or if all are full or all empty.
    """
    frequency = np.bincount(np.concatenate(subsets).astype(int), minlength=n_features) / len(subsets)
    share = frequency.mean()
    if len(subsets) < 2 or share in (0, 1):
        return None
    variance = frequency @ (1 - frequency) / n_features * len(subsets) / (len(subsets) - 1)
    return float(1 - variance / (share * (1 - share)))


def recovery(subset: Sequence[int], truth: np.ndarray) -> dict[str, float]:
    """Compare a selection with the known relevant features.

    Parameters
    ----------
    subset : sequence of int
        The selected columns.
    truth : ndarray
        The relevant feature that each column is or copies, and a negative number for the rest.

    Returns
    -------
    dict
        ``recovery``, the share of relevant features found, and the counts ``n_repeats`` and ``n_irrelevant``.
    """
    picked = truth[list(subset)]
    relevant = picked[picked >= 0].tolist()
    distinct = len(set(relevant))
    return {
        "recovery": distinct / len(set(truth[truth >= 0].tolist())),
        "n_repeats": len(relevant) - distinct,
        "n_irrelevant": len(picked) - len(relevant),
    }
