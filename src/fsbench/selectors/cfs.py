"""Correlation-based feature selection."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from .base import TIE, Greedy, Selection, take_best
from .information import Counting
from .table import Table

PATIENCE = 5  # steps without gain that end the best-first search


class Subset:
    """Columns, with the running sums that give the merit of adding any other."""

    def __init__(self, relevance: np.ndarray, varying: np.ndarray) -> None:
        self.columns: tuple[int, ...] = ()
        self.varying = varying
        self.relevance = relevance
        self.total_relevance = self.total_redundancy = 0.0
        self.redundancy = np.zeros(len(varying))
        self.free = varying.copy()

    def merits(self) -> np.ndarray:
        spread = len(self.columns) + 1 + 2 * (self.total_redundancy + self.redundancy)
        return (self.total_relevance + self.relevance) / np.sqrt(spread)

    def plus(self, column: int, uncertainty: Callable[[int], np.ndarray]) -> "Subset":
        grown = Subset(self.relevance, self.varying)
        grown.columns = (*self.columns, column)
        grown.total_relevance = self.total_relevance + self.relevance[column]
        grown.total_redundancy = self.total_redundancy + self.redundancy[column]
        grown.redundancy = self.redundancy + uncertainty(column)
        grown.free[list(grown.columns)] = False
        return grown


class CFS(Counting, Greedy):
    """Correlation-based feature selection (Hall 1999). It takes the parameters of `Counting`.

    Each step adds the column that gives the subset the highest merit: the sum of SU(X,Y) over the root of
    its size plus twice the sum of its pairwise SU. With ``n_features_to_select="auto"``, a best-first
    search finds the size too.
    """

    can_size_itself = True

    def _search_auto(self, table: Table) -> Selection:
        return Selection.from_order(self._best_first(table), table.X.shape[1])

    def _picks(self, table: Table) -> Iterator[int]:
        counts = self._count(table)
        subset = Subset(counts.uncertainty(), table.varying)
        while subset.free.any():
            yield (pick := take_best(subset.merits(), subset.free))
            subset = subset.plus(pick, counts.uncertainty)

    def _best_first(self, table: Table) -> Sequence[int]:
        counts = self._count(table)
        uncertainty = cache(counts.uncertainty)
        queue: list[tuple[int, list[int], int, float, Subset]] = []
        seen = set()

        def offer(parent: Subset) -> None:
            """Queue only the best new extension of a subset: the next one matters once that is taken."""
            merits = parent.merits()
            while parent.free.any():
                column = take_best(merits, parent.free)
                if (members := frozenset((*parent.columns, column))) not in seen:
                    seen.add(members)
                    merit = merits[column]
                    heapq.heappush(queue, (-round(merit / TIE), sorted(members), column, merit, parent))
                    return

        offer(Subset(counts.uncertainty(), table.varying))
        leader: Sequence[int] = [0]  # stands only if every column is constant
        record, stale = -np.inf, 0
        while queue and stale < PATIENCE:
            *_, column, merit, parent = heapq.heappop(queue)
            subset = parent.plus(column, uncertainty)
            stale += 1
            if merit > record + TIE:
                leader, record, stale = subset.columns, merit, 0
            offer(parent)
            offer(subset)
        return leader
