"""The estimator: the interacting core first, then the other columns by relevance and redundancy."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval
from threadpoolctl import threadpool_limits

from .._kernels.native import require_memory
from ..base import Greedy, Selection, Size, rank
from ..criteria import mrmr_picks
from ..information import Counts, count
from ..robust import tame
from ..subjects import design_effects
from ..table import Table
from .sample import draw_sample, with_indicators
from .search import CoreSearch


class _Core(NamedTuple):
    gains: dict[int, float]  # of its columns, in order
    n_sure: int  # the first so many are beyond chance
    copies: list[int]  # columns that were left out of the search because they repeat another


class Synergy(Greedy):
    """Select columns that tell the class together, even if none tells anything alone.

    A subset is judged by how well a vote of each row's neighbours predicts its class, under a distance
    learned for that subset. The most relevant columns, a scan of all pairs and a scan of parities give the
    seeds, which grow and shrink while each column gains more than a penalty. That core leads, and the rest
    follow by mRMR. A numeric target is cut into five classes of equal size. With ``groups``, a row gets no
    votes from its own group.

    Parameters
    ----------
    n_features_to_select : int, float or "auto", default=10
        A count or a share of the columns. "auto" selects as much of the core as is beyond chance.
    budget : float, default=1e10
        Operations for the parity scan, and again for growing the seeds. The default is a few seconds' worth.
    max_rows : int, default=1000
        The search for the core sees at most this many rows, drawn as evenly as possible from the classes.
    max_columns : int, default=1000
        It sees at most this many columns: those with the most mutual information with the class.
    robust : bool, default=True
        Tame wild cells, heavy tails and categories of many levels first, and count as the robust `MRMR` does.
    keep : list of str or int, default=None
        Names or positions of columns that every subset holds. They count towards the size.
    task : {"auto", "classification", "regression"}, default="auto"
        As for `Selector`.
    random_state : int, RandomState or None, default=0
        Draws the rows and breaks ties between them.

    Attributes
    ----------
    order_ : ndarray of int
        The selected columns, best first.
    scores_ : ndarray of shape (n_features_in_,)
        k, k - 1, ..., 1 for the picks, and 0 for the other columns.
    criterion_ : ndarray of shape (len(order_),)
        For a column of the core, the nats per row by which it lowers the loss of those before it. For the
        columns that follow, mRMR's criterion. NaN for a kept or constant column, and for a copy.

    Examples
    --------
    >>> X = np.random.default_rng(0).integers(2, size=(100, 30))
    >>> Synergy(3).fit(X, X[:, 4] ^ X[:, 11] ^ X[:, 25]).get_support(indices=True).tolist()
    [4, 11, 25]
    """

    _parameter_constraints: dict = {
        **Greedy._parameter_constraints,
        "budget": [Interval(Real, 0, None, closed="left")],
        "max_rows": [Interval(Integral, 2, None, closed="left")],
        "max_columns": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }
    can_size_itself = True

    def __init__(
        self,
        n_features_to_select: Size = 10,
        *,
        budget: float = 1e10,
        max_rows: int = 1000,
        max_columns: int = 1000,
        robust: bool = True,
        keep: Any = None,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.budget = budget
        self.max_rows = max_rows
        self.max_columns = max_columns
        self.robust = robust
        self.random_state = random_state

    def _picks(self, table: Table) -> Iterator[int | tuple[int, float]]:
        counts = count(table, robust=self.robust)
        core = self._find_core(table, counts)
        yield from core.gains.items()
        free = table.varying.copy()
        free[core.copies] = False
        yield from mrmr_picks(counts, free, [*table.keep, *core.gains])
        yield from core.copies

    def _search_auto(self, table: Table) -> Selection:
        core = self._find_core(table, count(table, robust=self.robust))
        gains = dict.fromkeys(table.keep.tolist(), np.nan) | dict(list(core.gains.items())[: core.n_sure])
        self.criterion_ = np.array(list(gains.values()))
        return Selection.from_order(list(gains), table.X.shape[1])

    def _find_core(self, table: Table, counts: Counts) -> _Core:
        free = table.varying.copy()
        free[table.keep] = False
        if not free.any():
            return _Core({}, 0, [])
        evidence = counts.relevance / design_effects(table.X, table.classes, table.subjects)
        pool = np.r_[table.keep, rank(evidence, free)[: min(self.max_columns, free.sum())]]
        pooled, owners = with_indicators(tame(table.take(pool)) if self.robust else table.take(pool))
        owners = pool[owners[: len(pooled.keep) + self.max_columns]]
        n_rows = min(self.max_rows, len(table.y))
        require_memory(32 * n_rows**2 + 80 * len(owners) * (len(owners) + n_rows), "Synergy's search")
        # The matrices are small: threads would slow them, and could change how their sums are rounded.
        with threadpool_limits(1):
            rng = check_random_state(self.random_state)
            sample, held, copies = draw_sample(pooled, np.arange(len(owners)), n_rows, rng)
            n_kept = int((held < len(pooled.keep)).sum())
            core, n_sure = CoreSearch(sample, self.budget, n_kept).run() if len(held) > n_kept else ({}, 0)

        # A column and its indicator count as one.
        columns, gains = owners[held[list(core)]].tolist(), dict[int, float]()
        for column, gain in zip(columns, core.values(), strict=True):
            gains[column] = gains.get(column, 0) + gain / n_rows
        copied = owners[copies][~np.isin(owners[copies], owners[held])]
        return _Core(gains, len(set(columns[:n_sure])), list(dict.fromkeys(copied.tolist())))
