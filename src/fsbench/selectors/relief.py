"""ReliefF: weights from each row's nearest neighbours in every class."""

from functools import partial
from numbers import Integral

import numpy as np
from sklearn.utils._param_validation import Interval

from ._kernels.native import map_blocks, require_memory, threads_for
from ._kernels.neighbours import make_space, relieff_updates
from .base import Ranker
from .table import Table


class ReliefF(Ranker):
    """Favour columns on which each row differs from its nearest misses more than from its nearest hits.

    A column's weight is the mean over all rows of::

        sum over other classes c of P(c) / (1 - P(own class)) * diff(c)  -  diff(own class)

    where diff(c) is the column's mean difference between the row and its nearest neighbours in class c.
    Differences are scaled by the column's range (0 or 1 for a category), and their sum is the distance.
    Of equally near rows the earlier one counts. Takes O(n² m) time and O(n m) memory.

    Parameters
    ----------
    n_features_to_select : int, default=10
    n_neighbors : int, default=5
        Neighbours per class. A smaller class gives the rows it has.
    n_jobs : int, default=None
        Threads; -1 uses every core.

    References
    ----------
    Kononenko (1994), Estimating attributes: analysis and extensions of RELIEF.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> ReliefF(2).fit(*load_iris(return_X_y=True)).order_.tolist()
    [3, 2]
    """

    _parameter_constraints = Ranker._parameter_constraints | {
        "n_neighbors": [Interval(Integral, 1, None, closed="left")],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self, n_features_to_select: int = 10, *, n_neighbors: int = 5, n_jobs: int | None = None
    ) -> None:
        super().__init__(n_features_to_select)
        self.n_neighbors = n_neighbors
        self.n_jobs = n_jobs

    def _score(self, table: Table) -> np.ndarray:
        n, m = table.X.shape
        require_memory(14 * n * m, "ReliefF")
        space = make_space(table, np.argsort(table.y, kind="stable"))
        edges = np.r_[0, np.cumsum(np.bincount(table.y))]
        weigh = partial(relieff_updates, space, edges, min(int(self.n_neighbors), n))
        return np.sum(map_blocks(weigh, n, threads_for(n * n * (1 + m / 64), self.n_jobs)), axis=0) / n
