"""What the selectors that count binned values share: their parameters, and the greedy loop."""

import inspect
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from .base import Greedy, Selector, Size, take_best
from .information import Counts, Merits, count
from .table import Table

# Written once, and filled into the docstring of each selector.
SHARED_DOCS = {
    "{size}": """n_features_to_select : int or float, default=10
        A count, or a share of the columns in (0, 1].""",
    "{parameters}": """robust : bool, default=True
        Bin by rank, correct information for chance, and encode a category of many levels out of fold, so
        that wild cells, heavy tails and identifiers do no harm. False gives the published definition.
    n_bins : int or "auto", default="auto"
        Bins per column, and of a numeric target: 6 if ``robust``, and otherwise 10. Never more than a third
        of the rows. Categories and columns of a few codes keep their levels, and missing values get a bin.
    strategy : {"auto", "normal", "quantile", "uniform"}, default="auto"
        Bins by rank that are narrower in the tails, bins of equal size, or bins of equal width. "auto" is
        "normal" if ``robust``, and otherwise "uniform".
    keep : list of str or int, default=None
        Names or positions of columns that are always selected. They come first and count towards the size.
    task : {"auto", "classification", "regression"}, default="auto"
        What y holds. With "auto", fractions or many scattered whole numbers mean a regression.
    n_jobs : int, default=None
        Threads, on tables large enough to gain from them. -1 means all cores.""",
    "{order}": """order_ : ndarray of int
        The selected columns, best first.""",
    "{picks}": """criterion_ : ndarray of shape (len(order_),)
        The criterion's value at each pick; NaN for a kept or constant column. See also `explain`.
    scores_ : ndarray of shape (n_features_in_,)
        k, k - 1, ..., 1 for the picks, and 0 for the other columns.""",
}


class Counting(Selector):
    """Base of the selectors that count binned values.

    Parameters
    ----------
    n_features_to_select, robust, n_bins, strategy, keep, task, n_jobs
        As for `MutualInfo`.
    """

    _parameter_constraints: dict = {
        **Selector._parameter_constraints,
        "n_bins": [Interval(Integral, 2, None, closed="left"), StrOptions({"auto"})],
        "strategy": [StrOptions({"auto", "normal", "quantile", "uniform"})],
        "n_jobs": [Integral, None],
    }

    handles_missing = handles_sparse = True

    def __init__(
        self,
        n_features_to_select: Size = 10,
        *,
        robust: bool = True,
        n_bins: int | str = "auto",
        strategy: str = "auto",
        keep: Any = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.robust = robust
        self.n_bins = n_bins
        self.strategy = strategy
        self.n_jobs = n_jobs

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for placeholder, text in SHARED_DOCS.items():
            cls.__doc__ = cls.__doc__ and inspect.cleandoc(cls.__doc__).replace(
                placeholder, text.replace("\n    ", "\n")
            )

    def _count(self, table: Table) -> Counts:
        return count(
            table, robust=self.robust, n_bins=self.n_bins, strategy=self.strategy, n_jobs=self.n_jobs
        )


class GreedyCounting(Counting, Greedy):
    """Base of the counting selectors that add one column at a time. A subclass writes `_merits`.

    Parameters
    ----------
    {size}
    {parameters}
    """

    @abstractmethod
    def _merits(self, counts: Counts) -> Merits:
        """Yield the criterion's value for every column, and again after being sent each pick."""

    def _picks(self, table: Table) -> Iterator[tuple[int, float]]:
        counts = self._count(table)
        return greedy_picks(
            self._merits(counts), counts.table.varying, table.keep[counts.table.varying[table.keep]]
        )


def greedy_picks(
    criterion: Merits, free: np.ndarray, given: Sequence[int] | np.ndarray
) -> Iterator[tuple[int, float]]:
    """Keep picking the column of the highest merit.

    Parameters
    ----------
    criterion : generator
        Yields every column's merit, and again after being sent each selected column.
    free : ndarray of bool
        The columns that may be picked.
    given : sequence of int
        The columns that are selected already.

    Returns
    -------
    iterator of (int, float)
        Each other free column, with its merit when it was picked.
    """
    free, merits = free.copy(), next(criterion)
    for column in given:
        free[column], merits = False, criterion.send(column)
    for _ in range(free.sum()):
        yield (pick := take_best(merits, free)), merits[pick]
        merits = criterion.send(pick)
