"""Regressors whose defaults suit a target in any unit."""

from typing import Any, Self

import numpy as np
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR


class _StandardisesTarget:
    """Unlike ``TransformedTargetRegressor``, it leaves the regressor's parameters under their own names."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model to the rows X and the standardised numbers y."""
        y = np.asarray(y, dtype=float)
        self.target_mean_, self.target_scale_ = y.mean(), y.std() or 1.0
        return super().fit(X, (y - self.target_mean_) / self.target_scale_, sample_weight)  # type: ignore[misc]

    def predict(self, X: Any) -> np.ndarray:
        """Predict the target of the rows X, in its own unit."""
        return super().predict(X) * self.target_scale_ + self.target_mean_  # type: ignore[misc]


class ScaledSVR(_StandardisesTarget, SVR):
    """scikit-learn's ``SVR`` on the standardised target, without which it predicts a constant for prices.

    Attributes
    ----------
    target_mean_, target_scale_ : float
        The mean and standard deviation of the training target.
    """


class ScaledMLPRegressor(_StandardisesTarget, MLPRegressor):
    """scikit-learn's ``MLPRegressor`` on the standardised target, without which it may never reach its mean.

    Attributes
    ----------
    target_mean_, target_scale_ : float
        The mean and standard deviation of the training target.
    """
