"""One train/test split, on which selectors and classifiers are fitted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils import get_tags

from fsbench.datasets import Dataset

from .preprocessing import Preprocessor
from .scoring import Fit, Scoring
from .timing import timed

MAX_KEPT_CELLS = 1 << 22  # a larger table is preprocessed anew for each use, so that it is not held twice
# How much of a sparse table may be made dense: all its columns, for a baseline, or a selection.
MAX_DENSE_TABLE_CELLS, MAX_DENSE_SELECTION_CELLS = 1 << 24, 1 << 28


class Fold:
    """Training and test rows, with preprocessing that is learned from the training rows alone.

    Parameters
    ----------
    dataset : Dataset
    train, test : ndarray of int
        The positions of the rows.
    y_train : ndarray
        The coded target of the training rows.
    groups : ndarray or None
        Which training rows belong together, for methods that make folds of their own.
    preprocess : {"scaled", "binned"}
    scoring : Scoring

    Attributes
    ----------
    y_test : ndarray
    nbytes : int
        The memory that the fold holds beside the dataset.
    """

    def __init__(
        self,
        dataset: Dataset,
        train: np.ndarray,
        test: np.ndarray,
        y_train: np.ndarray,
        groups: np.ndarray | None,
        preprocess: str,
        scoring: Scoring,
    ) -> None:
        self.y_train, self.y_test, self.groups, self.scoring = y_train, scoring.task.y[test], groups, scoring
        self._dataset, self.categorical = dataset, dataset.categorical
        self._X, self._columns = dataset.X, np.arange(dataset.X.shape[1])
        self._rows = np.concatenate([train, test])  # so that one transform serves both
        self._train, self._test = slice(len(train)), slice(len(train), None)
        self.preprocessor = Preprocessor(preprocess, self.categorical).fit(self._X, rows=train)
        self._kept = None
        self.nbytes = 8 * (3 * len(self._rows) + 4 * len(self._columns))
        if not issparse(self._X) and len(self._rows) * len(self._columns) <= MAX_KEPT_CELLS:
            self._kept = self._values(slice(None), self._columns)
            self.nbytes += self._kept.nbytes

    def for_selector(self, columns: np.ndarray | None = None) -> Any:
        """Return a fresh copy of the training rows, of all columns or of some in rising order.

        Missing numbers are NaN, each category is still one column, and a sparse table stays sparse.
        """
        columns = self._columns if columns is None else columns
        if issparse(self._X):
            return self.preprocessor.sparse_values(self._X, self._rows[self._train], columns)
        values = self._values(self._train, columns)
        if not self.categorical[columns].any():
            return values
        frame = pd.DataFrame(values, copy=False)
        for position in np.flatnonzero(self.categorical[columns]):
            codes, levels = pd.factorize(values[:, position], sort=True)
            frame.isetitem(position, pd.Categorical.from_codes(codes, levels, validate=False))
        return frame

    def for_classifier(self, columns: Sequence[int] | np.ndarray, form: str = "dense") -> tuple[Any, Any]:
        """Return the training and test rows of some columns, in their original order and in an input form."""
        chosen = np.sort(np.asarray(columns, dtype=np.intp))
        if form == "sparse":
            values = self.preprocessor.sparse_values(self._X, self._rows, chosen)
        else:
            values = self.preprocessor.encode(
                self._values(slice(None), chosen), chosen, native=form == "native"
            )
        return values[self._train], values[self._test]

    def measure(self, classifier: BaseEstimator, columns: Sequence[int] | np.ndarray) -> Fit:
        """Score a classifier on some columns, and time its training and predicting.

        Without columns, the class shares or the mean of the training rows are the prediction.
        """
        classifier, form = adapt(classifier, self._dataset, columns)
        train, test = self.for_classifier(columns, form)
        model, train_seconds = timed(
            lambda model: fit_with_groups(model, train, self.y_train, self.groups), lambda: clone(classifier)
        )
        predicted, predict_seconds = timed(model.predict, lambda: test)
        fit = self.scoring.score(model, test, self.y_test, predicted)
        return fit._replace(train_time_s=train_seconds, predict_time_s=predict_seconds)

    def _values(self, part: slice, columns: np.ndarray) -> np.ndarray:
        if self._kept is None:
            return self.preprocessor.values(self._X, self._rows[part], columns)
        # Both keep rows contiguous, so that a subset is timed in the same layout as the baseline.
        kept = self._kept[part]
        return kept.copy() if len(columns) == len(self._columns) else kept.take(columns, axis=1)


def adapt(classifier: Any, dataset: Dataset, columns: Sequence[int] | np.ndarray) -> tuple[Any, str]:
    """Prepare a classifier for some columns of a dataset.

    Parameters
    ----------
    classifier : estimator
    dataset : Dataset
    columns : sequence of int

    Returns
    -------
    classifier : estimator
        Told which columns are categories, if it takes them as they are. Without columns, a blind guess.
    form : {"dense", "sparse", "native"}
        The input that it gets.

    Raises
    ------
    MemoryError
        If it needs dense input, and the sparse columns are too many.
    """
    X = dataset.X
    if len(columns) == 0:
        return DummyRegressor() if dataset.task == "regression" else DummyClassifier(), "dense"
    if dataset.is_sparse:
        takes_sparse = hasattr(classifier, "__sklearn_tags__") and get_tags(classifier).input_tags.sparse
        if takes_sparse and not np.isnan(X.data).any():
            return classifier, "sparse"
        limit = MAX_DENSE_TABLE_CELLS if len(columns) == X.shape[1] else MAX_DENSE_SELECTION_CELLS
        if (cells := X.shape[0] * len(columns)) > limit:
            raise MemoryError(
                f"{type(classifier).__name__} needs dense input, and {len(columns):,} sparse columns would "
                f"take {cells * 8 / 1e6:,.0f} MB. classifier=linear takes sparse input."
            )
    if hasattr(classifier, "categorical_features") and get_tags(classifier).input_tags.allow_nan:
        is_category = dataset.categorical[np.sort(columns)]
        mask = is_category if is_category.any() else None
        return clone(classifier).set_params(categorical_features=mask), "native"
    return classifier, "dense"


def fit_with_groups(model: Any, X: Any, y: np.ndarray, groups: np.ndarray | None) -> Any:
    """Fit a model, handing it the groups if it tunes itself on folds of its own.

    Parameters
    ----------
    model : estimator
    X, y, groups
        The training rows.

    Returns
    -------
    estimator
    """
    model.fit(X, y, **({"groups": groups} if getattr(model, "takes_groups", False) else {}))
    return model
