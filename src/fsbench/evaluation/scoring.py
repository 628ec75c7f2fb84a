"""From a fitted model to its scores in one fold, and from all folds to one score."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer
from sklearn.utils.metaestimators import available_if

from fsbench.errors import InputError

from .metrics import METRICS, Predictions, Score
from .splits import Folds
from .task import Task

# These count false alarms, which a fold without the class would hide.
POOLED_IF_RARE = ("average_precision", "f1_macro", "mcc")
# Within one stretch of a random walk, hindsight alone ranks the rows: its peaks are followed by falls.
POOLED_IN_TIME = ("balanced_accuracy", "roc_auc", "r2", *POOLED_IF_RARE)


class Fit(NamedTuple):
    """A classifier's result in one fold.

    Attributes
    ----------
    scores : dict
        By metric, a number or one for each class.
    predictions : Predictions or None
        Kept only if some metric is computed from all folds together.
    train_time_s, predict_time_s : float
    """

    scores: dict[str, Score]
    predictions: Predictions | None = None
    train_time_s: float = np.nan
    predict_time_s: float = np.nan


class Scoring:
    """The metrics of one task on one set of folds.

    Parameters
    ----------
    task : Task
    folds : Folds
    scorers : dict
        Further metrics by name: scikit-learn scorers, or their names.
    in_time : bool
        Whether the folds go forward in time.
    """

    def __init__(self, task: Task, folds: Folds, scorers: Mapping[str, Any], *, in_time: bool) -> None:
        self.task = task
        self.scorers = {name: self._scorer(name, scorer) for name, scorer in scorers.items()}
        self.lacks_classes = task.n_classes > 0 and any(
            not np.bincount(task.y[test], minlength=task.n_classes).all() for test in folds.tests
        )
        pooled = POOLED_IN_TIME if in_time else POOLED_IF_RARE if self.lacks_classes else ()
        self.pooled = [name for name in task.metrics if name in pooled]
        self.by_fold = [name for name in task.metrics if name not in pooled]

    def score(self, model: Any, X: Any, truth: np.ndarray, predicted: Any) -> Fit:
        """Score a fitted model on the test rows X, for which it has already predicted."""
        predictions = Predictions(truth, self._checked(model, predicted, len(truth)), self.task.n_classes)
        if self.task.n_classes:
            predictions.positive = self.task.positive
            with config_context(assume_finite=True):
                predictions.probabilities, predictions.confidence = self._confidence(model, X)
        scores = {name: METRICS[name].compute(predictions) for name in self.by_fold}
        for name, (scorer, labels) in self.scorers.items():
            try:
                if labels is None:
                    scores[name] = float(scorer(model, X, truth))
                else:
                    scores[name] = float(scorer(_Relabelled(model, labels), X, labels[truth]))
            except ValueError:
                if not self.lacks_classes:
                    raise
                scores[name] = np.nan
        return Fit(scores, predictions if self.pooled else None)

    def combine(self, fits: Sequence[Fit]) -> dict[str, np.ndarray]:
        """Return a value of each metric for each fold, whose mean is the score. NaN where undefined.

        Where the score is no plain mean over folds, these are its jackknife pseudo-values, which give tests
        the right variance.
        """
        values = {
            name: _over_classes(np.array([fit.scores[name] for fit in fits])) for name in fits[0].scores
        }
        if predictions := [fit.predictions for fit in fits if fit.predictions]:
            values |= _jackknife(self.pooled, predictions)
        return {name: each for name, each in values.items() if not np.isnan(each).all()}

    def _checked(self, model: Any, predicted: Any, n_rows: int) -> np.ndarray:
        predicted, name, n_classes = np.asarray(predicted), type(model).__name__, self.task.n_classes
        if predicted.size != n_rows:
            raise ValueError(f"{name} predicted {predicted.size} values for {n_rows} rows.")
        predicted = predicted.ravel()
        if predicted.dtype == object:
            predicted = np.array(predicted.tolist())
        if predicted.dtype.kind not in "biuf":
            is_valid = np.zeros(n_rows, dtype=bool)
        elif n_classes:
            is_valid = (predicted >= 0) & (predicted < n_classes) & (predicted % 1 == 0)
        else:
            is_valid = np.isfinite(predicted)
        if not is_valid.all():
            wanted = (
                f"one of the class codes 0 to {n_classes - 1} that it was given" if n_classes else "a number"
            )
            raise ValueError(f"{name} predicted {predicted[~is_valid].tolist()[0]!r}, which is not {wanted}.")
        return predicted.astype(self.task.y.dtype, copy=False)

    def _confidence(self, model: Any, X: Any) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The probabilities, and what ranks the rows: the same as in scikit-learn's scorers."""
        probabilities = confidence = None
        if hasattr(model, "predict_proba"):
            confidence = probabilities = self._by_class(model, model.predict_proba(X))
        # Probabilities rank the rows as the decision function does, unless they round to 0 or 1.
        is_exact = probabilities is not None and (self.task.n_classes > 2 or probabilities.min() > 1e-9)
        if not is_exact and hasattr(model, "decision_function"):
            decision = np.asarray(model.decision_function(X))
            confidence = self._by_class(model, np.c_[-decision, decision] if decision.ndim == 1 else decision)
        if confidence is not None and np.isnan(confidence[0]).any():
            confidence = np.nan_to_num(confidence)  # a class that was never seen ranks all rows alike
        return probabilities, confidence

    def _by_class(self, model: Any, columns: Any) -> np.ndarray | None:
        columns, n_classes = np.asarray(columns, dtype=float), self.task.n_classes
        known = np.asarray(getattr(model, "classes_", range(n_classes)), dtype=int)
        if columns.shape[1:] != known.shape:
            return None  # such as one column for each pair of classes
        spread = np.full((len(columns), n_classes), np.nan)
        spread[:, known] = columns
        return spread

    def _scorer(self, name: str, scorer: Any) -> tuple[Callable, np.ndarray | None]:
        """The scorer, and the labels to show it if they are not the codes."""
        if name in METRICS:
            raise InputError(f"{name} is a metric of fsbench. Give the scorer another name.")
        labels = self.task.labels
        if isinstance(scorer, str) and len(labels) == 2:  # such as "f1", which looks for the label 1
            labels = (np.arange(2) == self.task.positive).astype(int)
        try:
            return get_scorer(scorer), None if np.array_equal(labels, np.arange(len(labels))) else labels
        except ValueError as error:
            raise InputError(
                f"There is no metric {scorer!r}. Choose from {', '.join(self.task.metrics)}, or name a "
                "scikit-learn scorer."
            ) from error


class _Relabelled(ClassifierMixin, BaseEstimator):
    """A classifier that was fitted on class codes, as it would be had it been fitted on the labels."""

    def __init__(self, model: Any, labels: np.ndarray) -> None:
        self.model, self.labels = model, labels
        known = labels[getattr(model, "classes_", slice(None))]
        self._order = np.argsort(known)
        self.classes_ = known[self._order]

    def predict(self, X: Any) -> np.ndarray:
        return self.labels[np.ravel(self.model.predict(X)).astype(int)]

    @available_if(lambda self: hasattr(self.model, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        return self.model.predict_proba(X)[:, self._order]

    @available_if(lambda self: hasattr(self.model, "decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        decision = self.model.decision_function(X)
        return decision[:, self._order] if decision.ndim == 2 else -decision if self._order[0] else decision


def _over_classes(scores: np.ndarray) -> np.ndarray:
    """Average each class over the folds that test it, and then over the classes."""
    if scores.ndim == 1:
        return scores
    is_tested = ~np.isnan(scores)
    if is_tested.all() or not is_tested.any():
        return scores.mean(axis=1)
    scores, n_tests = scores[:, is_tested.any(axis=0)], is_tested.sum(axis=0)[is_tested.any(axis=0)]
    means = np.nansum(scores, axis=0) / n_tests
    return (means + np.nan_to_num(scores - means) * len(scores) / n_tests).mean(axis=1)


def _jackknife(names: Iterable[str], folds: list[Predictions]) -> dict[str, np.ndarray]:
    """Score all predictions together, and spread the score over the folds by what each one changes."""
    others = [folds[:index] + folds[index + 1 :] or folds for index in range(len(folds))]
    pools = [Predictions.pooled(each) for each in [folds, *others]]
    values = {}
    for name in names:
        whole, *without = (_defined_mean(METRICS[name].compute(pool)) for pool in pools)
        values[name] = whole + (len(folds) - 1) * np.nan_to_num(_defined_mean(without) - np.array(without))
    return values


def _defined_mean(values: Any) -> float:
    defined = np.extract(~np.isnan(values), values)
    return defined.sum() / len(defined) if len(defined) else np.nan
