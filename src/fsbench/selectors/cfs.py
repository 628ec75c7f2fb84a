"""Correlation-based feature selection."""

import heapq
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from .base import TIE, Selection, take_best
from .counting import GreedyCounting
from .information import Counts, Merits
from .table import Table

PATIENCE = 5  # steps without gain that end the best-first search


class _Subset:
    """Columns, with the running sums that give the merit of adding any other."""

    def __init__(self, relevance: np.ndarray, varying: np.ndarray) -> None:
        self.columns: tuple[int, ...] = ()
        self.values: tuple[float, ...] = ()  # the merit after each column
        self.varying = varying
        self.relevance = relevance
        self.total_relevance = self.total_redundancy = 0.0
        self.redundancy = np.zeros(len(varying))
        self.free = varying.copy()

    def merits(self, added: int | slice = slice(None)) -> Any:
        spread = len(self.columns) + 1 + 2 * (self.total_redundancy + self.redundancy[added])
        return (self.total_relevance + self.relevance[added]) / np.sqrt(spread)

    def plus(self, column: int, uncertainty: Callable[[int], np.ndarray]) -> "_Subset":
        grown = _Subset(self.relevance, self.varying)
        grown.columns = (*self.columns, column)
        grown.values = (*self.values, self.merits(column))
        grown.total_relevance = self.total_relevance + self.relevance[column]
        grown.total_redundancy = self.total_redundancy + self.redundancy[column]
        grown.redundancy = self.redundancy + uncertainty(column)
        grown.free[list(grown.columns)] = False
        return grown


class CFS(GreedyCounting):
    """Correlation-based feature selection.

    Each step adds the column that gives the subset the highest merit: the sum of SU(X,Y) over the root of
    its size plus twice the sum of its pairwise SU, where SU is symmetrical uncertainty.

    Parameters
    ----------
    n_features_to_select : int, float or "auto", default=10
        A count, a share of the columns in (0, 1], or "auto" for the best subset of a best-first search that
        stops after five steps without gain. That is no test of significance: without a strong column,
        it keeps noise.
    {parameters}

    Attributes
    ----------
    {order}
    {picks}

    References
    ----------
    Hall (1999), Correlation-based feature selection for machine learning.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> CFS(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [6, 12, 9]
    """

    can_size_itself = True

    @staticmethod
    def _merits(counts: Counts) -> Merits:
        subset = _Subset(counts.uncertainty(), counts.table.varying)
        while True:
            subset = subset.plus((yield subset.merits()), counts.uncertainty)

    def _search_auto(self, table: Table) -> Selection:
        counts = self._count(table)
        uncertainty = cache(counts.uncertainty)
        queue: list[tuple[int, list[int], int, float, _Subset]] = []
        seen = set()

        def offer(parent: _Subset) -> None:
            """Queue only the best new extension of a subset: the next one matters once that is taken."""
            merits = parent.merits()
            while parent.free.any():
                column = take_best(merits, parent.free)
                if (members := frozenset((*parent.columns, column))) not in seen:
                    seen.add(members)
                    merit = merits[column]
                    heapq.heappush(queue, (-round(merit / TIE), sorted(members), column, merit, parent))
                    return

        kept = _Subset(counts.uncertainty(), counts.table.varying)
        for column in table.keep[kept.varying[table.keep]].tolist():
            kept = kept.plus(column, uncertainty)
        offer(kept)
        leader, record, stale = kept, kept.values[-1] if kept.columns else -np.inf, 0
        while queue and stale < PATIENCE:
            *_, column, merit, parent = heapq.heappop(queue)
            subset = parent.plus(column, uncertainty)
            stale += 1
            if merit > record + TIE:
                leader, record, stale = subset, merit, 0
            offer(parent)
            offer(subset)
        values = dict.fromkeys(table.keep.tolist(), np.nan)
        values |= list(zip(leader.columns, leader.values, strict=True))[len(kept.columns) :]
        values = values or {0: np.nan}  # every column is constant
        self.criterion_ = np.array(list(values.values()))
        return Selection.from_order(list(values), counts.n_columns)
