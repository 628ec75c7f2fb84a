"""Selectors built on mutual information. X is a candidate, Y the target and S a selected column."""

from collections.abc import Iterator, Sequence

import numpy as np

from .base import Ranker
from .counting import Counting, GreedyCounting, greedy_picks
from .information import Counts, Merits, ratio
from .table import Table


class MutualInfo(Counting, Ranker):
    """Rank columns by their mutual information with the target, I(X;Y).

    It looks at each column alone, so near-copies of a good column all rank high.

    Parameters
    ----------
    {size}
    {parameters}

    Attributes
    ----------
    {order}
    scores_ : ndarray of shape (n_features_in_,)
        I(X;Y) in bits. If ``robust``, noise scores about 0, on either side.

    References
    ----------
    Shannon (1948), A mathematical theory of communication.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> MutualInfo(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [6, 12, 9]
    """

    def _score(self, table: Table) -> np.ndarray:
        return self._count(table).relevance


class SymmetricalUncertainty(Counting, Ranker):
    """Rank columns by 2 I(X;Y) / (H(X) + H(Y)).

    Dividing by the entropies takes away some of the advantage of columns with many levels.

    Parameters
    ----------
    {size}
    {parameters}

    Attributes
    ----------
    {order}
    scores_ : ndarray of shape (n_features_in_,)
        That ratio: 1 for a recoding of the target, and about 0 for noise.

    References
    ----------
    Hall (1999), Correlation-based feature selection for machine learning.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> SymmetricalUncertainty(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [6, 12, 9]
    """

    def _score(self, table: Table) -> np.ndarray:
        return self._count(table).uncertainty()


class GainRatio(Counting, Ranker):
    """Rank columns by I(X;Y) / H(X), the share of their information that is about the target.

    It favours columns with few or uneven levels, such as a rare flag that is seldom wrong.

    Parameters
    ----------
    {size}
    {parameters}

    Attributes
    ----------
    {order}
    scores_ : ndarray of shape (n_features_in_,)
        That ratio: 1 if the target determines the column, and about 0 for noise.

    References
    ----------
    Quinlan (1986), Induction of decision trees.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> GainRatio(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [6, 12, 9]
    """

    def _score(self, table: Table) -> np.ndarray:
        counts = self._count(table)
        return ratio(counts.relevance, counts.entropy)


class MRMR(GreedyCounting):
    """Minimum redundancy, maximum relevance.

    Each step adds the column with the highest I(X;Y) less its mean I(X;S) over the selected columns S.

    Parameters
    ----------
    {size}
    {parameters}

    Attributes
    ----------
    {order}
    {picks}

    References
    ----------
    Peng, Long and Ding (2005), Feature selection based on mutual information.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> MRMR(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [6, 0, 10]
    """

    @staticmethod
    def _merits(counts: Counts) -> Merits:
        redundancy, size = np.zeros(counts.n_columns), 0
        while True:
            pick = yield counts.relevance - redundancy / max(size, 1)
            redundancy, size = redundancy + counts.redundancy(pick), size + 1


class JMI(GreedyCounting):
    """Joint mutual information.

    After the most relevant column, each step adds the one with the highest sum of I(X;Y|S) over selected S.

    Parameters
    ----------
    {size}
    {parameters}

    Attributes
    ----------
    {order}
    {picks}

    References
    ----------
    Yang and Moody (1999), Data visualization and feature selection.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> JMI(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [6, 9, 12]
    """

    @staticmethod
    def _merits(counts: Counts) -> Merits:
        pick, total = (yield counts.relevance), np.zeros(counts.n_columns)
        while True:
            total += counts.relevance_given(pick)
            pick = yield total


class DISR(GreedyCounting):
    """Double input symmetrical relevance.

    After the most relevant column, each step adds the one with the highest sum of I(X,S;Y) / H(X,S,Y) over
    selected S. This is JMI, with less favour for columns of many levels.

    Parameters
    ----------
    {size}
    {parameters}

    Attributes
    ----------
    {order}
    {picks}

    References
    ----------
    Meyer and Bontempi (2006), On the use of variable complementarity for feature selection in cancer
    classification.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> DISR(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [6, 9, 12]
    """

    @staticmethod
    def _merits(counts: Counts) -> Merits:
        pick, total = (yield counts.relevance), np.zeros(counts.n_columns)
        while True:
            given_pick, given_both = counts.entropies_given(pick)
            pick_and_class = counts.entropy[pick] + counts.class_entropy - counts.relevance[pick]  # H(S,Y)
            total += ratio(counts.relevance[pick] + given_pick - given_both, pick_and_class + given_both)
            pick = yield total


class CMIM(GreedyCounting):
    """Conditional mutual information maximisation.

    Each step adds the column with the highest minimum of I(X;Y) and every I(X;Y|S) over selected S.

    Parameters
    ----------
    {size}
    {parameters}

    Attributes
    ----------
    {order}
    {picks}

    References
    ----------
    Fleuret (2004), Fast binary feature selection with conditional mutual information.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> CMIM(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [6, 9, 0]
    """

    @staticmethod
    def _merits(counts: Counts) -> Merits:
        # The lowest of many corrected estimates is negative, which would put a weak column below a copy's 0.
        return counts.uncorrected().minima(joint=False)


class JMIM(GreedyCounting):
    """Joint mutual information maximisation.

    After the most relevant column, each step adds the one with the highest minimum of I(X,S;Y) over
    selected S.

    Parameters
    ----------
    {size}
    {parameters}

    Attributes
    ----------
    {order}
    {picks}

    References
    ----------
    Bennasar, Hicks and Setchi (2015), Feature selection using joint mutual information maximisation.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> JMIM(3).fit(*load_wine(return_X_y=True)).order_.tolist()
    [6, 9, 12]
    """

    @staticmethod
    def _merits(counts: Counts) -> Merits:
        return counts.minima(joint=True)


def mrmr_picks(
    counts: Counts, free: np.ndarray, given: Sequence[int] | np.ndarray
) -> Iterator[tuple[int, float]]:
    """Continue a selection by mRMR.

    Parameters
    ----------
    counts : Counts
    free : ndarray of bool
        The columns that may be picked.
    given : sequence of int
        The columns that are selected already.

    Returns
    -------
    iterator of (int, float)
        Each other free column, with its merit when it was picked.
    """
    return greedy_picks(MRMR._merits(counts), free, given)
