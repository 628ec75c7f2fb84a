"""The Relief family: weights from the differences between each row and its neighbours."""

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils._param_validation import Interval

from ._kernels import neighbours
from ._kernels.native import map_blocks, require_memory, threads_for
from .base import Ranker, Size
from .robust import tame
from .subjects import design_effects, target_design_effect
from .table import Table

NORMAL_RANGE = 6  # in standard deviations
COARSE_STEPS = 1260  # few enough that 52 numbers add up within 16 bits
FINE_STEPS = 2**50  # fewer past 1,024 columns, so that a distance fits in 64 bits
MAX_WIDENED = 100  # the most neighbours that groups can call for; the time grows with their number
BLOCK_ROWS = 4 * neighbours.LANES  # rows whose neighbours are held at a time


class ReliefF(Ranker):
    """Favour columns on which each row differs from its nearest misses more than from its nearest hits.

    A column's weight is the mean over all rows of::

        sum over other classes c of P(c) / (1 - P(own class)) * diff(c)  -  diff(own class)

    where diff(c) is the column's mean difference between the row and its nearest neighbours in class c.
    Differences are scaled by the column's range (0 or 1 for a category), and their sum is the distance.
    A numeric target gives RReliefF: the mean difference to the nearest neighbours, weighted by the target's
    difference, less that weighted by its complement. Of equally near rows the earlier one counts, and with
    ``groups`` none comes from the row's own group. Takes O(n² m) time and O(n m) memory.

    Parameters
    ----------
    n_features_to_select : int or float, default=10
        A count, or a share of the columns.
    n_neighbors : int, default=5
        Neighbours per class. A smaller class gives the rows it has. With ``robust``, a numeric target counts
        as five classes, so that five times as many are taken.
    robust : bool, default=True
        Tame wild cells, heavy tails and categories of many levels first. Scale a number by its range or six
        standard deviations, whichever is more, and let unequal levels differ by 1/3. Where a subject's rows
        share their target, take that many times more neighbours, and shrink the weights of columns that
        tell subjects apart. False gives the published definition.
    keep, task
        As for `Selector`.
    n_jobs : int, default=None
        Threads; -1 uses every core.

    Attributes
    ----------
    order_ : ndarray of int
        The selected columns, best first.
    scores_ : ndarray of shape (n_features_in_,)
        The weights. A column with missing values also gains that of being missing.

    References
    ----------
    Kononenko (1994), Estimating attributes: analysis and extensions of RELIEF.

    Robnik-Šikonja and Kononenko (2003), Theoretical and empirical analysis of ReliefF and RReliefF.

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
        self,
        n_features_to_select: Size = 10,
        *,
        n_neighbors: int = 5,
        robust: bool = True,
        keep: Any = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.n_neighbors = n_neighbors
        self.robust = robust
        self.n_jobs = n_jobs

    def _score(self, table: Table) -> np.ndarray:
        grid = _Grid(table, self.robust, self.n_jobs)
        n_neighbors = self.n_neighbors * (table.n_classes if self.robust and table.regression else 1)
        if self.robust and table.groups is not None:  # or all of them would come from the one nearest subject
            wider = round(n_neighbors * target_design_effect(table.classes, table.subjects))
            n_neighbors = max(n_neighbors, min(wider, MAX_WIDENED))
        return grid.weights((_rrelieff_sums if table.regression else _relieff_sums)(grid, n_neighbors))


class MultiSURF(Ranker):
    """ReliefF without a number of neighbours: each row takes all those that are unusually near it.

    A row is near if its distance is over half a standard deviation below the mean distance from the given
    row. A column's weight is the mean over all rows of its mean difference to the near misses less that to
    the near hits. With a numeric target, a hit differs in it by less than its standard deviation.
    Differences, distances and ``groups`` are as in `ReliefF`. Takes O(n² m) time and O(n m) memory.

    Parameters
    ----------
    n_features_to_select : int or float, default=10
        A count, or a share of the columns.
    robust, keep, task, n_jobs
        As for `ReliefF`.

    Attributes
    ----------
    order_, scores_
        As for `ReliefF`.

    References
    ----------
    Urbanowicz, Olson, Schmitt, Meeker and Moore (2018), Benchmarking relief-based feature selection methods
    for bioinformatics data mining.

    Examples
    --------
    >>> X = np.random.default_rng(0).integers(2, size=(200, 20))
    >>> MultiSURF(2).fit(X, X[:, 4] ^ X[:, 11]).get_support(indices=True).tolist()
    [4, 11]
    """

    _parameter_constraints = Ranker._parameter_constraints | {"n_jobs": [Integral, None]}

    def __init__(
        self,
        n_features_to_select: Size = 10,
        *,
        robust: bool = True,
        keep: Any = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.robust = robust
        self.n_jobs = n_jobs

    def _score(self, table: Table) -> np.ndarray:
        grid = _Grid(table, self.robust, self.n_jobs)
        y = np.resize(grid.y / (grid.y.std(ddof=1) if table.regression else 1), len(grid.space.numbers))
        sums = grid.add_up(lambda start, stop: neighbours.multisurf_sums(grid.space, y, start, stop))
        return grid.weights(sums / len(grid.y))


class _Grid:
    """A table as the kernels want it: rows by class, and numbers as whole steps along their range."""

    def __init__(self, table: Table, robust: bool, n_jobs: int | None) -> None:
        n, m = table.X.shape
        table = tame(table) if robust else table
        rows = np.arange(n) if table.regression else np.argsort(table.y, kind="stable")
        numeric, categories = np.flatnonzero(~table.categorical), np.flatnonzero(table.categorical)
        levels = table.X[:, categories]
        if table.missing is not None:
            levels, categories = np.c_[levels, table.missing], np.r_[categories, table.incomplete]

        low, high = table.low[numeric].astype(float), table.high[numeric].astype(float)
        dtype = np.dtype("uint16" if robust else "uint64")
        if robust:
            # By range alone, columns of few values would decide who is near, and then never differ. So the
            # unit is a normal column's range, of which two equally common values take up a third.
            steps, mismatch = COARSE_STEPS, COARSE_STEPS // 3
            width = np.maximum(high - low, NORMAL_RANGE)
        else:
            steps = mismatch = FINE_STEPS >> (m // 1024).bit_length()
            width = np.where(high > low, high - low, 1)
        require_memory(n * (len(numeric) * dtype.itemsize + 4 * len(categories)), "Finding neighbours")
        numbers = neighbours.padded(n, len(numeric), dtype)
        X = table.X if len(numeric) == m else table.X[:, numeric]
        totals = neighbours.round_to_grid(X, rows, low, width, steps, numbers)
        codes = neighbours.padded(n, len(categories), np.dtype(np.uint32))
        codes[:n, : len(categories)] = levels[rows]
        groups = np.resize(table.subjects[rows], len(numbers))
        span = min(np.iinfo(dtype).max // steps, 128)
        self.space = neighbours.Space(numbers, codes, totals, groups, n, steps, mismatch, span)

        self.y, self.noise = table.y[rows], np.ones(m)
        if robust and table.groups is not None:  # a weight that rests on few subjects is less certain
            self.noise = np.sqrt(design_effects(table.X, table.classes, table.subjects))
        self.owners = np.r_[numeric, categories]
        self.places = np.r_[: len(numeric), numbers.shape[1] : numbers.shape[1] + len(categories)]
        self.n_threads = threads_for(n * n * (0.5 + m / 128), n_jobs)

    def add_up(self, of_rows: Callable[[int, int], np.ndarray]) -> np.ndarray:
        """Add up ``of_rows(start, stop)`` over blocks of rows, which the threads share."""
        n = len(self.y)
        blocks = [(start, min(start + BLOCK_ROWS, n)) for start in range(0, n, BLOCK_ROWS)]

        def of_blocks(start: int, stop: int) -> Any:
            return sum(of_rows(*block) for block in blocks[start:stop])

        return np.sum(map_blocks(of_blocks, len(blocks), self.n_threads), axis=0)

    def weights(self, sums: np.ndarray) -> np.ndarray:
        """Turn the kernels' sums of steps into one number per column of the table."""
        return np.bincount(self.owners, sums[self.places]) / self.space.steps / self.noise


def _relieff_sums(grid: _Grid, n_neighbors: int) -> np.ndarray:
    sizes = np.bincount(grid.y)
    edges, n_neighbors = np.r_[0, np.cumsum(sizes)], int(min(n_neighbors, sizes.max()))

    def of_rows(start: int, stop: int) -> np.ndarray:
        found, own = neighbours.nearest(grid.space, edges, n_neighbors, start, stop), grid.y[start:stop]
        shares = sizes / (len(grid.y) - sizes[own, None])
        shares[np.arange(len(own)), own] = -1
        shares /= np.maximum((found >= 0).sum(axis=2), 1)
        return neighbours.sum_differences(grid.space, start, found, shares)

    return grid.add_up(of_rows) / len(grid.y)


def _rrelieff_sums(grid: _Grid, n_neighbors: int) -> np.ndarray:
    n = len(grid.y)
    edges, n_neighbors, y = np.array([0, n]), int(min(n_neighbors, n)), grid.y / np.ptp(grid.y)

    def of_rows(start: int, stop: int) -> np.ndarray:
        """Return two rows, for unlike and like targets: the pairs' total weight, then their sums."""
        found = neighbours.nearest(grid.space, edges, n_neighbors, start, stop)[:, 0]
        influence = (found >= 0) / (found >= 0).sum(axis=1, keepdims=True)
        unlike = influence * np.abs(y[start:stop, None] - y[found])
        sums = partial(neighbours.sum_differences, grid.space, start, found[..., None])
        return np.array([np.r_[shares.sum(), sums(shares)] for shares in (unlike, influence - unlike)])

    unlike, like = (sums[1:] / (sums[0] or 1) for sums in grid.add_up(of_rows))
    return unlike - like
