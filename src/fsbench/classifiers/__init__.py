"""The classifiers and regressors that scikit-learn's own need a little help to be."""

from .lda import LDA
from .linear import LinearClassifier, LinearRegressor
from .scaled_target import ScaledMLPRegressor, ScaledSVR

__all__ = ["LDA", "LinearClassifier", "LinearRegressor", "ScaledMLPRegressor", "ScaledSVR"]
