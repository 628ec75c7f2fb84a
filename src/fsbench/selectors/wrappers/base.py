"""What the wrappers share: their options, and the estimator and table that subsets are scored with."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics import get_scorer_names
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions

from ..base import Selection, Selector, Size
from ..robust import is_unbalanced, tame
from ..table import Table
from .scoring import Subset, SubsetScorer


class Wrapper(Selector):
    """Base of the selectors that judge a subset by cross-validating an estimator on it.

    Parameters
    ----------
    n_features_to_select, estimator, cv, scoring, robust, keep, task, n_jobs
        As for `SFS`.
    """

    _parameter_constraints = Selector._parameter_constraints | {
        "estimator": [HasMethods(["fit"]), None],
        "cv": [Interval(Integral, 2, None, closed="left"), HasMethods(["split", "get_n_splits"]), Iterable],
        "scoring": [StrOptions({"auto", *get_scorer_names()}), callable, None],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self,
        n_features_to_select: Size = 10,
        *,
        estimator: Any = None,
        cv: Any = 5,
        scoring: Any = "auto",
        robust: bool = True,
        keep: Any = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.estimator = estimator
        self.cv = cv
        self.scoring = scoring
        self.robust = robust
        self.n_jobs = n_jobs

    def _scorer(self, table: Table) -> SubsetScorer:
        estimator, scoring = self.estimator, self.scoring
        # The caller's own estimator may rely on the values as they are: counts, say, or a positive target.
        robust = self.robust and estimator is None
        if robust and scoring == "auto" and is_unbalanced(table):
            # By plain accuracy, most subsets would tie with a constant guess.
            estimator, scoring = SVC(class_weight="balanced"), "balanced_accuracy"
        elif estimator is None:
            estimator = SVR() if table.regression else SVC()
        elif table.regression and is_classifier(estimator):
            raise ValueError(
                f"y is a numeric target, and {type(estimator).__name__} is a classifier. Pass a regressor as "
                "estimator, or task='classification' if the values of y are classes."
            )
        if scoring == "auto" or (scoring is None and type(estimator) in (SVC, SVR)):
            scoring = "r2" if table.regression or is_regressor(estimator) else "accuracy"
        if robust:
            y, table = table.y, tame(table)
            if table.regression and scoring != "r2":  # other scores are in the target's own units
                table = replace(table, y=y)
                estimator = TransformedTargetRegressor(estimator, transformer=StandardScaler())
        return SubsetScorer(table, estimator, self.cv, scoring, self.n_jobs)


def free_columns(table: Table) -> Subset:
    """Return the columns that a search decides on.

    Parameters
    ----------
    table : Table

    Returns
    -------
    frozenset of int
        Those that are neither constant nor kept.
    """
    return frozenset(np.setdiff1d(np.flatnonzero(table.varying), table.keep).tolist())


def as_selection(order: list[int], size: int, table: Table) -> Selection:
    """Put the kept columns before those that a search chose, and constant ones after if they are too few.

    Parameters
    ----------
    order : list of int
    size : int
    table : Table

    Returns
    -------
    Selection
    """
    columns = dict.fromkeys([*table.keep, *order, *np.flatnonzero(~table.varying)])
    return Selection.from_order(list(columns)[:size], len(table.varying))
