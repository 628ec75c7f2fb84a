"""Linear models that choose their own L2 penalty."""

import warnings
from abc import abstractmethod
from functools import cache
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.utils import Tags
from sklearn.utils.extmath import row_norms
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

STEP, MAX_STEPS = 4.0, 12  # the factor between two penalties, and how far the search goes either way
MIN_GAIN = 1e-3  # the share of the loss that a step must save
ENOUGH_ROWS = 1000  # held out, to compare penalties by
N_FOLDS = 4
MAX_NEWTON_WEIGHTS = 150  # past this many, Newton's steps cost more than they save


class _TunedLinear(BaseEstimator):
    takes_groups = True

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose the penalty on held-out rows, with each of the ``groups`` on one side, and fit all rows."""
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float, y_numeric=not is_classifier(self))
        if is_classifier(self):
            check_classification_targets(y)
            self.classes_, y = np.unique(y, return_inverse=True)
        to_columns = None
        if not issparse(X) and X.shape[1] > X.shape[0]:
            # The penalty is the same in any rotation, and the rows span few directions.
            to_columns, triangle = np.linalg.qr(X.T)
            X = triangle.T
        with config_context(assume_finite=True, skip_parameter_validation=True):
            with warnings.catch_warnings(action="ignore"):  # a penalty that is too weak may not converge
                self.alpha_, model = self._tune(X, y, groups)
            self.model_ = self._fit(model, self.alpha_, X, y)
        if to_columns is not None:
            self.model_.coef_, self.model_.n_features_in_ = self.model_.coef_ @ to_columns.T, len(to_columns)
        self.coef_, self.intercept_ = self.model_.coef_, self.model_.intercept_
        return self

    def _tune(self, X: Any, y: np.ndarray, groups: Any) -> tuple[float, Any]:
        """Start where all columns together may explain about the noise, and walk while the loss falls."""
        start = float(row_norms(X, squared=True).mean() - np.square(X.mean(axis=0)).sum())
        start = start if start > 1e-12 else 1.0
        folds = [(X[~held], y[~held], X[held], y[held]) for held in self._held_out(y, groups)]
        models = [self._model(X) for _ in range(max(len(folds), 1))]

        @cache
        def loss(step: int) -> float:
            return sum(
                self._loss(self._fit(model, start * STEP**step, train, y_train), test, y_test)
                for model, (train, y_train, test, y_test) in zip(models, folds, strict=False)
            )

        best = 0
        for direction in (-1, 1):
            while abs(best) < MAX_STEPS and loss(best) * (1 - MIN_GAIN) > loss(best + direction):
                best += direction
        return start * STEP**best, models[0]

    def _held_out(self, y: np.ndarray, groups: Any) -> list[np.ndarray]:
        """Deal the groups out in the order of their targets, and never hold out all of a class."""
        groups = np.arange(len(y)) if groups is None else groups
        _, first_rows, groups = np.unique(groups, return_index=True, return_inverse=True)
        shuffle = np.random.default_rng(self.random_state).random(len(first_rows))
        fold_of_row = np.argsort(np.lexsort((shuffle, y[first_rows])))[groups] % N_FOLDS
        folds: list[np.ndarray] = []
        for fold in range(N_FOLDS):
            held = fold_of_row == fold
            if is_classifier(self):
                held &= np.isin(y, y[~held])
            if 0 < held.sum() < len(y) and np.sum(folds) < ENOUGH_ROWS:
                folds.append(held)
        return folds

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", reset=False)

    @abstractmethod
    def _model(self, X: Any) -> Any: ...

    @abstractmethod
    def _fit(self, model: Any, alpha: float, X: Any, y: np.ndarray) -> Any: ...

    @abstractmethod
    def _loss(self, model: Any, X: Any, y: np.ndarray) -> float: ...

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class LinearClassifier(ClassifierMixin, _TunedLinear):
    """Logistic regression with the L2 penalty that gives the lowest log loss on held-out training rows.

    One penalty serves all columns, so scale them first.

    Parameters
    ----------
    random_state : int, optional
        Seeds the choice of held-out rows.

    Attributes
    ----------
    alpha_ : float
        The penalty, which is 1 / C.
    classes_, coef_, intercept_ : ndarray
        As in ``LogisticRegression``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> LinearClassifier().fit(X, y).score(X, y) > 0.95
    True
    """

    def predict(self, X: Any) -> np.ndarray:
        """Return the most likely class of each row."""
        X = self._checked(X)
        return self.classes_[self.model_.predict(X)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class for each row."""
        X = self._checked(X)
        return self.model_.predict_proba(X)

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the log odds of each row."""
        X = self._checked(X)
        return self.model_.decision_function(X)

    def _model(self, X: Any) -> LogisticRegression:
        n_weights = X.shape[1] * (1 if len(self.classes_) == 2 else len(self.classes_))
        solver = "newton-cholesky" if n_weights <= MAX_NEWTON_WEIGHTS else "lbfgs"
        return LogisticRegression(solver=solver, warm_start=True, max_iter=300)

    def _fit(self, model: Any, alpha: float, X: Any, y: np.ndarray) -> Any:
        if hasattr(model, "alpha"):  # scikit-learn 1.10 deprecates C for it
            model.alpha = alpha
        else:
            model.C = 1 / alpha
        return model.fit(X, y)

    def _loss(self, model: Any, X: Any, y: np.ndarray) -> float:
        return -np.log(np.maximum(model.predict_proba(X)[np.arange(len(y)), y], 1e-15)).sum()


class LinearRegressor(RegressorMixin, _TunedLinear):
    """Ridge regression with the penalty that gives the lowest squared error on held-out training rows.

    One penalty serves all columns, so scale them first.

    Parameters
    ----------
    random_state : int, optional
        Seeds the choice of held-out rows.

    Attributes
    ----------
    alpha_ : float
        The penalty.
    coef_, intercept_ : ndarray and float
        As in ``Ridge``.

    Examples
    --------
    >>> LinearRegressor().fit([[x] for x in range(20)], range(20)).predict([[30]]).round().tolist()
    [30.0]
    """

    def predict(self, X: Any) -> np.ndarray:
        """Return the predicted number for each row."""
        X = self._checked(X)
        return self.model_.predict(X)

    def _model(self, X: Any) -> Ridge:
        return Ridge()

    def _fit(self, model: Any, alpha: float, X: Any, y: np.ndarray) -> Any:
        model.alpha = alpha
        return model.fit(X, y)

    def _loss(self, model: Any, X: Any, y: np.ndarray) -> float:
        return np.square(model.predict(X) - y).sum()
