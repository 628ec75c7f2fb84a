"""Ranking by the decrease in Gini impurity."""

import numpy as np

from ._kernels.native import kernel, map_blocks, require_memory
from ._kernels.tally import tabulate
from .base import Ranker
from .information import Counting
from .table import Table


class Gini(Counting, Ranker):
    """Rank columns by the decrease in Gini impurity at their best threshold between bins.

    A category column has no order of its own: its levels are ordered by their share of each class in turn.
    It takes the parameters of `Counting`.
    """

    def _score(self, table: Table) -> np.ndarray:
        counts = self._count(table)
        used, by_class = counts.used, (counts.rows_by_class, counts.class_edges)

        def score_tiles(start: int, stop: int) -> np.ndarray:
            tables = (tabulate(counts.tiles[t], used[t], *by_class) for t in range(start, stop))
            return np.concatenate([_best_cuts(cells) for cells in tables])

        decrease = np.concatenate(map_blocks(score_tiles, len(used), counts.n_threads))[: counts.n_columns]
        has_many_levels = used.ravel()[: counts.n_columns] < 0
        for column in np.flatnonzero(table.categorical | has_many_levels).tolist():
            cells = _cross_table(table.classes, counts.codes(column))
            arrangements = (_by_share(cells, row) for row in cells) if table.categorical[column] else [cells]
            decrease[column] = max(
                _best_cuts(levels.astype(np.uint32, "C")[..., None])[0] for levels in arrangements
            )
        return decrease


def _cross_table(y: np.ndarray, codes: np.ndarray) -> np.ndarray:
    n_classes, n_levels = int(y.max()) + 1, int(codes.max()) + 1
    require_memory(
        32 * n_classes * n_levels, f"Gini on a column of {n_levels:,} levels and {n_classes:,} classes"
    )
    return np.bincount(y * n_levels + codes, minlength=n_classes * n_levels).reshape(n_classes, n_levels)


def _by_share(cells: np.ndarray, of_class: np.ndarray) -> np.ndarray:
    """Sort levels by their share of a class, merging equals. With two classes this holds the best split."""
    shares = of_class / cells.sum(axis=0)
    order = np.argsort(shares)
    return np.add.reduceat(cells[:, order], np.unique(shares[order], return_index=True)[1], axis=1)


@kernel
def _best_cuts(cells: np.ndarray) -> np.ndarray:
    """Return each lane's largest decrease, given counts by class, level and lane."""
    n_classes, n_levels, n_lanes = cells.shape
    left, total = np.zeros((n_classes, n_lanes)), np.zeros((n_classes, n_lanes))
    n, squares = np.zeros(n_lanes), np.zeros(n_lanes)
    for c in range(n_classes):
        for level in range(n_levels):
            for lane in range(n_lanes):
                total[c, lane] += cells[c, level, lane]
        for lane in range(n_lanes):
            n[lane] += total[c, lane]
            squares[lane] += total[c, lane] ** 2

    best, size = np.zeros(n_lanes), np.zeros(n_lanes)
    for level in range(n_levels - 1):
        left_squares, right_squares = np.zeros(n_lanes), np.zeros(n_lanes)
        for c in range(n_classes):
            for lane in range(n_lanes):
                left[c, lane] += cells[c, level, lane]
                size[lane] += cells[c, level, lane]
                left_squares[lane] += left[c, lane] ** 2
                right_squares[lane] += (total[c, lane] - left[c, lane]) ** 2
        for lane in range(n_lanes):
            if 0 < size[lane] < n[lane]:
                purity = left_squares[lane] / size[lane] + right_squares[lane] / (n[lane] - size[lane])
                best[lane] = max(best[lane], (purity - squares[lane] / n[lane]) / n[lane])
    return best
