"""Ranking by the decrease in Gini impurity."""

import numpy as np

from .base import Ranker
from .binning import TOP_CODE, bin_count
from .information import Counting
from .native import kernel, map_blocks, require_memory, threads_for
from .table import Table


class Gini(Counting, Ranker):
    """Rank columns by the decrease in Gini impurity at their best threshold between bins.

    A category column has no order of its own: its levels are ordered by their share of each class in turn.
    It takes the parameters of `Counting`.
    """

    def _score(self, table: Table) -> np.ndarray:
        counts = self._count(table)
        n_levels = max(bin_count(len(table.y), self.n_bins), TOP_CODE + 1)
        out = np.zeros(counts.tiles.shape[::2])
        arguments = counts.tiles, n_levels, counts.rows_by_class, counts.class_edges, out
        n_threads = threads_for(table.X.size, self.n_jobs)
        map_blocks(lambda *block: _best_thresholds(*arguments, *block), len(out), n_threads)
        decrease = out.ravel()[: counts.n_columns]
        for column in np.flatnonzero(table.categorical):
            n_cells = (int(table.high[column]) + 1) * table.n_classes
            require_memory(24 * n_cells, "Gini on a category column with this many levels and classes")
            cells = counts.codes(column).astype(np.intp) * table.n_classes + table.y
            decrease[column] = _best_grouping(
                np.bincount(cells, minlength=n_cells).reshape(-1, table.n_classes)
            )
        return decrease


@kernel
def _decrease(size: float, squares: float, products: float, n: float, all_squares: float) -> float:
    """The decrease for a left side of this size, from its class counts l and the table's t.

    ``squares`` is the sum of l², ``products`` of l·t and ``all_squares`` of t².
    """
    if size == 0 or size == n:
        return 0.0
    return (squares / size + (all_squares - 2 * products + squares) / (n - size) - all_squares / n) / n


@kernel
def _best_thresholds(
    tiles: np.ndarray,
    n_levels: int,
    rows: np.ndarray,
    edges: np.ndarray,
    out: np.ndarray,
    start: int,
    stop: int,
) -> None:
    n_lanes = tiles.shape[2]
    for t in range(start, stop):
        sums = np.zeros((n_levels, 3, n_lanes))
        counts = np.zeros((n_levels, n_lanes), np.uint32)
        left = np.zeros(n_lanes)
        all_squares = 0.0
        for c in range(len(edges) - 1):
            counts[:], left[:] = 0, 0
            for row in rows[edges[c] : edges[c + 1]]:
                for lane in range(n_lanes):
                    # Only category columns reach past the last level, and they are scored apart.
                    counts[min(np.uintp(tiles[t, row, lane]), np.uintp(n_levels - 1)), lane] += 1
            in_class = float(edges[c + 1] - edges[c])
            all_squares += in_class**2
            for level in range(n_levels):
                for lane in range(n_lanes):
                    left[lane] += counts[level, lane]
                    sums[level, 0, lane] += left[lane]
                    sums[level, 1, lane] += left[lane] ** 2
                    sums[level, 2, lane] += left[lane] * in_class
        for level in range(n_levels):
            for lane in range(n_lanes):
                size, squares, products = sums[level, 0, lane], sums[level, 1, lane], sums[level, 2, lane]
                out[t, lane] = max(out[t, lane], _decrease(size, squares, products, len(rows), all_squares))


def _best_grouping(counts: np.ndarray) -> float:
    """Split a levels × classes table in two. With two classes no other split is better (Breiman 1984)."""
    shares = counts / counts.sum(axis=1, keepdims=True)
    totals = counts.sum(axis=0).astype(float)
    return max(_best_cut(counts, totals, np.argsort(share), share.copy()) for share in shares.T)


@kernel
def _best_cut(counts: np.ndarray, totals: np.ndarray, order: np.ndarray, share: np.ndarray) -> float:
    left = np.zeros(len(totals))
    n, all_squares = totals.sum(), (totals**2).sum()
    best = size = squares = products = 0.0
    for i in range(len(order) - 1):
        for c, count in enumerate(counts[order[i]]):
            size += count
            squares += count * (2 * left[c] + count)
            products += count * totals[c]
            left[c] += count
        if share[order[i]] < share[order[i + 1]]:  # levels with equal shares have no order, so stay together
            best = max(best, _decrease(size, squares, products, n, all_squares))
    return best
