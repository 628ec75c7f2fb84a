"""Selectors built on mutual information. All take the parameters of `Counting`."""

from collections.abc import Iterator, Sequence

import numpy as np

from .base import Greedy, Ranker, take_best
from .information import Counting, Counts
from .table import Table


class MutualInfo(Counting, Ranker):
    """Rank columns by their mutual information with the class, I(X;Y), in bits."""

    def _score(self, table: Table) -> np.ndarray:
        return self._count(table).relevance


class SymmetricalUncertainty(Counting, Ranker):
    """Rank columns by 2 I(X;Y) / (H(X) + H(Y)), which does not favour columns with many levels."""

    def _score(self, table: Table) -> np.ndarray:
        return self._count(table).uncertainty()


class MRMR(Counting, Greedy):
    """Minimum redundancy, maximum relevance (Peng, Long and Ding 2005).

    Each step adds the column with the highest I(X;Y) less its mean I(X;S) over the selected columns S.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> MRMR(3).fit_transform(X, y).shape
    (178, 3)
    """

    def _picks(self, table: Table) -> Iterator[tuple[int, float]]:
        return mrmr_picks(self._count(table), table.varying, table.keep)


def mrmr_picks(
    counts: Counts, free: np.ndarray, given: Sequence[int] | np.ndarray
) -> Iterator[tuple[int, float]]:
    free, redundancy = free.copy(), np.zeros(len(free))
    free[given] = False
    for size in range(len(given) + free.sum()):
        if size < len(given):
            pick = given[size]
        else:
            merits = counts.relevance - redundancy / max(size, 1)
            yield (pick := take_best(merits, free)), merits[pick]
        redundancy += counts.redundancy(pick)


class JMI(Counting, Greedy):
    """Joint mutual information (Yang and Moody 1999).

    After the most relevant column, each step adds the one with the highest sum of I(X;Y|S) over selected S.
    """

    def _picks(self, table: Table) -> Iterator[int]:
        counts, free = self._count(table), table.varying.copy()
        total = np.zeros(len(free))
        for size in range(free.sum()):
            yield (pick := take_best(total if size else counts.relevance, free))
            total += counts.relevance_given(pick)


class CMIM(Counting, Greedy):
    """Conditional mutual information maximisation (Fleuret 2004).

    Each step adds the column with the highest minimum of I(X;Y) and every I(X;Y|S) over selected S.
    """

    def _picks(self, table: Table) -> Iterator[int]:
        return self._count(table).maximin_picks(table.varying.copy())
