"""The estimator: the interacting core first, then the other columns by relevance and redundancy."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval
from threadpoolctl import threadpool_limits

from .._kernels.native import require_memory
from ..base import Greedy, rank, take_best
from ..binning import bin_columns
from ..information import Counts
from ..table import Table
from .sample import draw_sample
from .search import CoreSearch

N_BINS = 10


class Synergy(Greedy):
    """Select columns that tell the class together, even if none tells anything alone.

    A subset is judged by how well a vote of each row's neighbours predicts its class, under a distance
    learned for that subset. The most relevant columns, a scan of all pairs and a scan of parities give the
    seeds, which grow and shrink while each column pays its price. That core leads; the rest follow by mRMR.

    Parameters
    ----------
    n_features_to_select : int, default=10
    budget : float, default=1e10
        Operations for the parity scan, and again for growing the seeds. The default is a few seconds' worth.
    max_rows : int, default=1000
        The search for the core sees at most this many rows, drawn as evenly as possible from the classes.
    max_columns : int, default=1000
        It sees at most this many columns: those with the most mutual information with the class.
    random_state : int, RandomState or None, default=0
        Draws the rows and breaks ties between them.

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

    def __init__(
        self,
        n_features_to_select: int = 10,
        *,
        budget: float = 1e10,
        max_rows: int = 1000,
        max_columns: int = 1000,
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_features_to_select)
        self.budget = budget
        self.max_rows = max_rows
        self.max_columns = max_columns
        self.random_state = random_state

    def _picks(self, table: Table) -> Iterator[int]:
        counts = Counts(table, bin_columns(table, N_BINS, "uniform", None), None)
        core, copies = self._find_core(table, rank(counts.relevance, table.varying))
        free, redundancy = table.varying.copy(), np.zeros(len(table.varying))
        free[core] = free[copies] = False
        for size in range(len(core) + free.sum()):
            merit = counts.relevance - redundancy / max(size, 1)
            yield (pick := core[size] if size < len(core) else take_best(merit, free))
            redundancy += counts.redundancy(pick)
        yield from copies

    def _find_core(self, table: Table, ranking: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the core, and the columns that merely copy another."""
        pool = ranking[: min(self.max_columns, table.varying.sum())]
        n_rows = min(self.max_rows, len(table.y))
        require_memory(32 * n_rows**2 + 80 * len(pool) * (len(pool) + n_rows), "Synergy's search")
        # The matrices are small: threads would slow them, and could change how their sums are rounded.
        with threadpool_limits(1):
            sample, columns, copies = draw_sample(table, pool, n_rows, check_random_state(self.random_state))
            return columns[CoreSearch(sample, self.budget).run() if len(columns) > 1 else []], copies
