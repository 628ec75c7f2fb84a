"""Ranking by the decrease in Gini impurity."""

import numpy as np

from ._kernels.cuts import best_cuts
from ._kernels.moments import standardise
from ._kernels.native import map_blocks, require_memory
from ._kernels.vectors import LANES
from .base import Ranker
from .counting import Counting
from .information import Counts
from .robust import tame_values
from .table import Table


class Gini(Counting, Ranker):
    """Rank columns by the decrease in Gini impurity at their best threshold between bins.

    A category column has no order of its own: its levels are ordered by their share of each class in turn.
    Missing values go to the better side. On a numeric target, variance takes the place of impurity.

    Parameters
    ----------
    {size}
    {parameters}

    Attributes
    ----------
    {order}
    scores_ : ndarray of shape (n_features_in_,)
        The decrease in impurity, or the share of a numeric target's variance that the threshold explains.

    References
    ----------
    Breiman, Friedman, Olshen and Stone (1984), Classification and regression trees.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> Gini(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [12, 9, 6]
    """

    def _score(self, table: Table) -> np.ndarray:
        counts, target = self._count(table), None
        if table.regression:
            y = table.y[:, None]
            target = (tame_values(y) if self.robust else standardise(y)[0]).ravel()

        def score_blocks(start: int, stop: int) -> np.ndarray:
            return np.concatenate([_score_block(counts, block, target) for block in range(start, stop)])

        blocks = map_blocks(score_blocks, -(-counts.n_columns // LANES), counts.n_threads)
        decrease = np.concatenate(blocks)[: counts.n_columns]
        irregular = np.flatnonzero(counts.table.categorical | counts.has_many_levels)
        for column in np.union1d(irregular, table.incomplete).tolist():
            decrease[column] = _score_column(counts, column, target)
        return decrease


def _score_block(counts: Counts, block: int, target: np.ndarray | None) -> np.ndarray:
    if target is None:
        cells = counts.add_up(block, None)
        return best_cuts(cells, cells.sum(axis=0, dtype=cells.dtype), counts.n_rows)
    sums, sizes = (counts.add_up(block, weights).sum(axis=0) for weights in (target, np.ones(len(target))))
    return best_cuts(sums[None], sizes, counts.n_rows)


def _score_column(counts: Counts, column: int, target: np.ndarray | None) -> float:
    """Try each order of the levels that the kind of column allows."""
    codes, y = counts.codes(column), counts.y
    sizes = np.bincount(codes).astype(float)
    if target is None:
        n_cells = (int(y.max()) + 1) * len(sizes)
        require_memory(32 * n_cells, f"Gini on a column of {len(sizes):,} levels and {y.max() + 1:,} classes")
        sums = np.bincount(y * len(sizes) + codes, minlength=n_cells).reshape(-1, len(sizes))
    else:
        sums = np.bincount(codes, target)[None]
    cells = np.vstack([sums, sizes])
    if counts.table.categorical[column]:
        orders = (_by_mean(cells, row / sizes) for row in sums)
    else:  # the last bin of an incomplete column holds its missing values
        orders = (np.roll(cells, shift, axis=1) for shift in range(1 + (column in counts.table.incomplete)))
    lanes = (np.ascontiguousarray(order[..., None]) for order in orders)
    return max(best_cuts(lane[:-1], lane[-1], counts.n_rows)[0] for lane in lanes)


def _by_mean(cells: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Sort levels by a target's mean, merging equals. Up to two classes, this holds the best split."""
    order = np.argsort(means)
    return np.add.reduceat(cells[:, order], np.unique(means[order], return_index=True)[1], axis=1)
