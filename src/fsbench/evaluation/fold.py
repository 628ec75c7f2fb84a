"""One train/test split, preprocessed once, on which selectors and classifiers are fitted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from .metrics import balanced_accuracy
from .preprocessing import category_encoder, numeric_steps
from .timing import timed


class Fit(NamedTuple):
    balanced_accuracy: float
    train_time_s: float
    predict_time_s: float


class Fold:
    """Everything here is learned from the training rows alone. ``y_train`` and ``y_test`` are class codes."""

    def __init__(
        self,
        X_train: pd.DataFrame,
        y_train: np.ndarray,
        X_test: pd.DataFrame,
        y_test: np.ndarray,
        preprocess: str,
        groups: np.ndarray | None = None,
    ) -> None:
        self.y_train, self.y_test, self.groups = y_train, y_test, groups
        self.categorical = np.array([isinstance(dtype, pd.CategoricalDtype) for dtype in X_train.dtypes])
        # Training rows, then test rows, so that one transform serves both.
        rows = pd.concat([X_train, X_test])
        self.values = np.empty(rows.shape)
        for position in np.flatnonzero(self.categorical):
            self.values[:, position] = rows.iloc[:, position].cat.codes
        if not self.categorical.all():
            numbers = rows.loc[:, ~self.categorical].to_numpy(dtype=float)
            steps = numeric_steps(preprocess, len(y_train), impute=bool(np.isnan(numbers).any()))
            self.values[:, ~self.categorical] = steps.fit(numbers[: len(y_train)]).transform(numbers)

    def for_selector(self, columns: np.ndarray | slice = slice(None)) -> np.ndarray | pd.DataFrame:
        """A fresh copy of the training rows, with each category column still one column."""
        train, categorical = self.values[: len(self.y_train), columns].copy(), self.categorical[columns]
        if not categorical.any():
            return train
        return pd.DataFrame(train).astype(dict.fromkeys(np.flatnonzero(categorical).tolist(), "category"))

    def for_classifier(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Training and test rows of the columns in their original order, categories spread out at the end."""
        chosen, n_train = np.sort(columns), len(self.y_train)
        # take() keeps rows contiguous, so that a subset is timed in the same layout as the baseline.
        values = self.values.take(chosen[~self.categorical[chosen]], axis=1)
        if self.categorical[chosen].any():
            codes = self.values.take(chosen[self.categorical[chosen]], axis=1)
            values = np.hstack([values, category_encoder().fit(codes[:n_train]).transform(codes)])
        return values[:n_train], values[n_train:]

    def accuracy(self, classifier: BaseEstimator, columns: Sequence[int]) -> float:
        train, test = self.for_classifier(columns)
        return balanced_accuracy(self.y_test, clone(classifier).fit(train, self.y_train).predict(test))

    def measure(self, classifier: BaseEstimator, columns: Sequence[int]) -> Fit:
        """The accuracy, with the times of training and predicting."""
        train, test = self.for_classifier(columns)
        model, train_seconds = timed(lambda model: model.fit(train, self.y_train), lambda: clone(classifier))
        predicted, predict_seconds = timed(model.predict, lambda: test)
        return Fit(balanced_accuracy(self.y_test, predicted), train_seconds, predict_seconds)
