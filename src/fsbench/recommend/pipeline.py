"""The recommended model: cleaning, preprocessing and the classifier, on the chosen columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.multiclass import type_of_target

from fsbench.datasets import fitted_cleaner
from fsbench.evaluation.fold import adapt, fit_with_groups
from fsbench.evaluation.preprocessing import Preprocessor
from fsbench.evaluation.problem import Problem


def fit_pipeline(problem: Problem, columns: Sequence[int], classifier: BaseEstimator) -> Pipeline:
    """Fit a model to all rows.

    Parameters
    ----------
    problem : Problem
    columns : sequence of int
        Without any, the model predicts the largest class or the mean.
    classifier : estimator

    Returns
    -------
    Pipeline
        It takes any raw table that has these columns, and predicts labels as the table spells them.
    """
    dataset, chosen, y = problem.dataset, np.sort(np.array(columns, dtype=int)), problem.dataset.y.to_numpy()
    if problem.task.n_classes and type_of_target(y) == "continuous":  # scikit-learn takes no 0.5 for a class
        y = y.astype(str)
    model, form = adapt(classifier, dataset, chosen)
    if not len(chosen):
        return Pipeline([("classifier", model.fit(np.empty((len(y), 0)), y))])
    dataset = dataset.take_columns(chosen)
    encode = Preprocessor(problem.preprocess, dataset.categorical, form)
    fit_with_groups(model, encode.fit_transform(dataset.X), y, problem.splitter.inner_groups())
    if dataset.is_sparse:
        clean = FunctionTransformer(_sparse_columns, kw_args={"columns": chosen})
    else:
        clean = fitted_cleaner(problem.dataset, dataset.feature_names)
    return Pipeline([("clean", clean), ("encode", encode), ("classifier", model)])


def _sparse_columns(X: Any, columns: np.ndarray) -> csr_array:
    """A LIBSVM file is only as wide as its last non-zero column."""
    X = csr_array(X, dtype=float, copy=True)
    X.resize(X.shape[0], max(X.shape[1], columns[-1] + 1))
    return X[:, columns]
