"""Two baselines: a decision tree's importances, and chance."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import check_random_state

from .base import Ranker, Size
from .robust import tame
from .table import Table


class Entropy(Ranker):
    """Rank columns by their share of the information gained in a decision tree grown on entropy.

    The tree is grown until its leaves are pure, and columns it never splits on score 0. On a numeric target
    it is grown on squared error. Takes O(m n log n) time for each level of the tree.

    Parameters
    ----------
    n_features_to_select : int or float, default=10
        A count, or a share of the columns.
    robust : bool, default=True
        Tame categories of many levels and a numeric target's wild values first. False gives the published
        definition.
    keep, task
        As for `Selector`.
    random_state : int, RandomState or None, default=0
        Decides between equally good splits.

    Attributes
    ----------
    order_ : ndarray of int
        The selected columns, best first.
    scores_ : ndarray of shape (n_features_in_,)
        The tree's importances.

    References
    ----------
    Mitra, Ali, Varam, Sulieman and Kamalov (2024), Variable selection in data analysis.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> Entropy(2).fit(*load_iris(return_X_y=True)).get_support(indices=True).tolist()
    [2, 3]
    """

    _parameter_constraints = Ranker._parameter_constraints | {"random_state": ["random_state"]}

    def __init__(
        self,
        n_features_to_select: Size = 10,
        *,
        robust: bool = True,
        keep: Any = None,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.robust = robust
        self.random_state = random_state

    def _score(self, table: Table) -> np.ndarray:
        table = tame(table) if self.robust else table
        X, owners = table.one_hot()
        # The tree works in float32 and merges values closer than 1e-7. Ranks keep every split, in any unit.
        ranks = np.empty(X.shape, np.float32, order="F")
        for j, column in enumerate(X.T):
            ranks[:, j] = np.unique(column, return_inverse=True)[1]
        if table.regression:  # the tree takes a variance below 1e-16 for none
            tree, y = DecisionTreeRegressor(), (table.y - table.y.min()) / np.ptp(table.y)
        else:
            tree, y = DecisionTreeClassifier(criterion="entropy"), table.y
        tree.set_params(random_state=self.random_state).fit(ranks, y)
        return np.bincount(owners, tree.feature_importances_)


class RandomSubset(Ranker):
    """Pick columns uniformly at random: the baseline that a selector must beat.

    Parameters
    ----------
    n_features_to_select : int or float, default=10
        A count, or a share of the columns.
    keep, task
        As for `Selector`.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    order_ : ndarray of int
        The selected columns, best first.
    scores_ : ndarray of shape (n_features_in_,)
        Random numbers, and 0 for constant columns.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> RandomSubset(2).fit_transform(*load_iris(return_X_y=True)).shape
    (150, 2)
    """

    _parameter_constraints = Ranker._parameter_constraints | {"random_state": ["random_state"]}
    needs_target = False
    handles_missing = handles_sparse = True

    def __init__(
        self, n_features_to_select: Size = 10, *, keep: Any = None, task: str = "auto", random_state: Any = 0
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.random_state = random_state

    def _score(self, table: Table) -> np.ndarray:
        return check_random_state(self.random_state).random_sample(table.X.shape[1]) * table.varying
