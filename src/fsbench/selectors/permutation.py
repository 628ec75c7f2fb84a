"""Permutation importance of any scikit-learn model, on rows that it was not fitted on."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GroupShuffleSplit
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import HasMethods, Interval

from .base import Ranker, Size
from .table import Table


class PermutationImportance(Ranker):
    """Rank columns by how much a model's error on held-out rows grows when the column is shuffled.

    The error is the squared error of the predicted numbers or class probabilities. Unlike scikit-learn's
    ``permutation_importance``, this shuffles the indicators of a category together, and skips the columns
    that a tree model never used, which on a wide table are most.

    Parameters
    ----------
    n_features_to_select : int or float, default=10
    estimator : estimator
        A regressor, or a classifier with ``predict_proba``.
    n_repeats : int, default=3
        Shuffles per column.
    test_size : float, default=0.3
        The share of the rows, or of the groups, that is held out.
    keep : list of str or int, default=None
    task : {"auto", "classification", "regression"}, default="auto"
    random_state : int, RandomState or None, default=0

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> PermutationImportance(2, estimator=Ridge(0.1), task="regression").fit(X, y).get_feature_names_out()
    array(['bmi', 's5'], dtype=object)
    """

    _parameter_constraints: dict = {
        **Ranker._parameter_constraints,
        "estimator": [HasMethods(["fit", "predict"])],
        "n_repeats": [Interval(Integral, 1, None, closed="left")],
        "test_size": [Interval(Real, 0, 1, closed="neither")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_features_to_select: Size = 10,
        *,
        estimator: Any,
        n_repeats: int = 3,
        test_size: float = 0.3,
        keep: Any = None,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.estimator = estimator
        self.n_repeats = n_repeats
        self.test_size = test_size
        self.random_state = random_state

    def _score(self, table: Table) -> np.ndarray:
        X, owners = table.one_hot()
        rng = check_random_state(self.random_state)
        splitter = GroupShuffleSplit(test_size=self.test_size, random_state=rng)
        train, test = next(splitter.split(X, groups=table.subjects))
        model = clone(self.estimator).fit(X[train], table.y[train])

        shuffled = np.concatenate([rng.permutation(test) for _ in range(self.n_repeats)])
        test = np.tile(test, self.n_repeats)
        held = X[test]
        truth = table.y[test] if table.regression else table.y[test, None] == model.classes_
        predict = model.predict if table.regression else model.predict_proba

        def error() -> float:
            return ((predict(held) - truth) ** 2).sum()

        before, rises = error(), np.zeros(table.X.shape[1])
        for column in np.unique(owners[getattr(model, "feature_importances_", np.ones(len(owners))) > 0]):
            own = np.flatnonzero(owners == column)
            held[:, own] = X[np.ix_(shuffled, own)]
            rises[column] = error() - before
            held[:, own] = X[np.ix_(test, own)]
        return rises / (np.abs(rises).max() or 1)  # free of the target's units, for the tie rule
