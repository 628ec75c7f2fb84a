"""ReliefF: weights from each row's nearest neighbours in every class."""

from functools import partial
from numbers import Integral

import numpy as np
from sklearn.utils._param_validation import Interval

from ._kernels.native import kernel, map_blocks, require_memory, threads_for
from .base import Ranker
from .neighbours import Space, make_space, nearest, rough_distances
from .table import Table

BATCH = 24  # rows that share one pass over the sketch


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
        weigh = partial(_weigh, space, edges, min(int(self.n_neighbors), n))
        return np.sum(map_blocks(weigh, n, threads_for(n * n * (1 + m / 64), self.n_jobs)), axis=0) / n


@kernel
def _weigh(space: Space, edges: np.ndarray, n_neighbors: int, start: int, stop: int) -> np.ndarray:
    """Sum the weight updates of rows start..stop. Class c holds rows edges[c]..edges[c + 1]."""
    scaled = space.scaled
    n, m = scaled.shape
    weights = np.zeros(m)
    rough = np.empty((BATCH, space.sketch.shape[1]), np.int32)
    rows, best, near = np.empty(n_neighbors, np.intp), np.empty(n_neighbors), np.empty(n, np.intp)
    for i in range(start, stop):
        slot = (i - start) % BATCH
        if slot == 0:
            rough_distances(space, i, rough[: stop - i])
        own = np.searchsorted(edges, i, side="right") - 1
        n_misses = n - (edges[own + 1] - edges[own])
        for c in range(len(edges) - 1):
            found = nearest(space, i, rough[slot], edges[c], edges[c + 1], rows, best, near)
            share = (-1.0 if c == own else (edges[c + 1] - edges[c]) / n_misses) / max(found, 1)
            for row in rows[:found]:
                for j in range(m):
                    weights[j] += share * min(abs(scaled[i, j] - scaled[row, j]), 1.0)
    return weights
