"""Two baselines: a decision tree's importances, and chance."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state

from .base import Ranker
from .table import Table


class _SeededRanker(Ranker):
    _parameter_constraints = Ranker._parameter_constraints | {"random_state": ["random_state"]}

    def __init__(
        self, n_features_to_select: int = 10, *, random_state: int | np.random.RandomState | None = 0
    ) -> None:
        super().__init__(n_features_to_select)
        self.random_state = random_state


class Entropy(_SeededRanker):
    """Rank columns by their share of the information gained in a decision tree grown on entropy.

    The tree is grown until its leaves are pure, and columns it never splits on score 0.
    Takes O(m n log n) time for each level of the tree.

    Parameters
    ----------
    n_features_to_select : int, default=10
    random_state : int, RandomState or None, default=0
        Decides between equally good splits.

    References
    ----------
    Mitra, Ali, Varam, Sulieman and Kamalov (2024), Variable selection in data analysis.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> Entropy(2).fit(*load_iris(return_X_y=True)).get_support(indices=True).tolist()
    [2, 3]
    """

    def _score(self, table: Table) -> np.ndarray:
        X, owners = table.one_hot()
        # The tree works in float32 and merges values closer than 1e-7. Ranks keep every split, in any unit.
        ranks = np.empty(X.shape, np.float32, order="F")
        for j, column in enumerate(X.T):
            ranks[:, j] = np.unique(column, return_inverse=True)[1]
        tree = DecisionTreeClassifier(criterion="entropy", random_state=self.random_state)
        return np.bincount(owners, tree.fit(ranks, table.y).feature_importances_)


class RandomSubset(_SeededRanker):
    """Pick columns uniformly at random: the baseline that a selector must beat.

    Parameters
    ----------
    n_features_to_select : int, default=10
    random_state : int, RandomState or None, default=0

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> RandomSubset(2).fit_transform(*load_iris(return_X_y=True)).shape
    (150, 2)
    """

    def _score(self, table: Table) -> np.ndarray:
        return check_random_state(self.random_state).random_sample(table.X.shape[1]) * table.varying
