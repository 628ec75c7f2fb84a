"""Boruta: every column that does better in a forest than the best of the shuffled ones."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.special import bdtr
from sklearn.utils._param_validation import Interval

from .base import Selection, Selector, Size
from .table import Table
from .trees import BinnedTable, generator

REJECTED, TENTATIVE, CONFIRMED = range(3)
DECISIONS = np.array(["rejected", "tentative", "confirmed"])
MIN_SHADOWS = 5
MIN_TRIED = 1 / 16  # of the columns, at a node. On a wide table the square root would leave most untried
MIN_LEAF = 3  # small, so that a column that marks a dozen rows can be confirmed
OPENING_ROUNDS = 20  # with all shadows. Some column must hit in all of them but one for any to be confirmed
LATER_SHADOWS = 1 / 3  # of the columns, at least


class Boruta(Selector):
    """Select all columns that tell about the target, redundant ones included.

    Each round grows a forest on the columns and their *shadows*, which are copies with the rows shuffled. A
    column scores a hit if it is more important than every shadow. It is confirmed once it has hit in
    significantly more than half of the rounds, and rejected and removed once in significantly fewer.

    Parameters
    ----------
    n_features_to_select : int, float or "auto", default="auto"
        With "auto", the confirmed columns, of which there may be none. A count or a share is filled from the
        confirmed, the tentative and then the rejected columns, each by importance.
    alpha : float, default=0.01
        The level of the binomial tests of the hits, before it is divided by the number of columns.
    max_iter : int, default=100
        The most rounds. Columns that are undecided by then stay tentative.
    n_estimators : int, default=100
        Trees per round.
    max_depth : int, default=7
    robust : bool, default=True
        Keeps luck from being confirmed. The first 20 rounds have a shadow for every column, rejected or not,
        and some column must hit in 19 of them; later rounds have at least a third as many. Also tames a
        numeric target. False gives the published rule, under which the luckiest meet ever fewer shadows.
    keep : list of str or int, default=None
        Columns that are always selected.
    task : {"auto", "classification", "regression"}, default="auto"
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    order_ : ndarray of int
        The selected columns, best first.
    scores_ : ndarray of shape (n_features_in_,)
        The number of columns that each ranks above, plus one.
    decisions_ : ndarray of shape (n_features_in_,)
        "confirmed", "tentative" or "rejected".
    importances_ : ndarray of shape (n_features_in_,)
        Each column's gain on held-out rows, per tree, over the rounds that it took part in.
    n_iter_ : int
        The number of rounds.

    References
    ----------
    Kursa and Rudnicki (2010), Feature selection with the Boruta package.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> X, y = make_friedman1(500, 20, random_state=0)
    >>> Boruta().fit(X, y).get_support(indices=True).tolist()
    [0, 1, 2, 3, 4]
    """

    _parameter_constraints: dict = {
        **Selector._parameter_constraints,
        "alpha": [Interval(Real, 0, 0.5, closed="neither")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "n_estimators": [Interval(Integral, 1, None, closed="left")],
        "max_depth": [Interval(Integral, 1, 30, closed="both")],
        "random_state": ["random_state"],
    }
    can_size_itself = True

    def __init__(
        self,
        n_features_to_select: Size = "auto",
        *,
        alpha: float = 0.01,
        max_iter: int = 100,
        n_estimators: int = 100,
        max_depth: int = 7,
        robust: bool = True,
        keep: Any = None,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.alpha = alpha
        self.max_iter = max_iter
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.robust = robust
        self.random_state = random_state

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        order, scores = self._rank(table)
        return (Selection(order[:size], scores) for size in sizes)

    def _search_auto(self, table: Table) -> Selection:
        order, scores = self._rank(table)
        return Selection(order[self.decisions_[order] == "confirmed"], scores)

    def _rank(self, table: Table) -> Selection:
        decisions, self.importances_ = self._decide(table)
        self.decisions_ = DECISIONS[decisions]
        order = np.lexsort((-self.importances_, -decisions, ~table.varying))
        return Selection.from_order(order, len(order))

    def _decide(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """Return each column's decision and mean importance."""
        binned, rng = BinnedTable.of(table, self.robust), generator(self.random_state)
        varying = np.flatnonzero(table.varying)
        decisions = np.where(table.varying, TENTATIVE, REJECTED)
        hits, rounds, importances = np.zeros((3, len(decisions)))
        self.n_iter_ = openings_lost = 0
        while self.n_iter_ < self.max_iter and len(playing := np.flatnonzero(decisions != REJECTED)):
            opening = self.robust and self.n_iter_ < OPENING_ROUNDS
            if not opening and TENTATIVE not in decisions:
                break
            n_shadows = len(varying) if opening else self.robust * int(LATER_SHADOWS * len(varying))
            shadowed = rng.permutation(varying)[:n_shadows] if n_shadows > len(playing) else playing
            gains, best_shadow = self._play(binned, playing, shadowed, rng)
            self.n_iter_ += 1
            openings_lost += opening and gains.max() <= best_shadow
            rounds[playing] += 1
            importances[playing] += gains
            hits[playing] += gains > best_shadow

            tentative, level = np.flatnonzero(decisions == TENTATIVE), self.alpha / len(varying)
            decisions[tentative[bdtr(hits[tentative], self.n_iter_, 0.5) < level]] = REJECTED
            decisions[tentative[bdtr(self.n_iter_ - hits[tentative], self.n_iter_, 0.5) < level]] = CONFIRMED

        # Shadows are drawn anew and the luck of a real column is not, so on pure noise the luckiest one wins
        # most rounds in every other table. The opening rounds are a permutation test of that column.
        if openings_lost > 1:
            decisions[decisions == CONFIRMED] = TENTATIVE
        return decisions, importances / np.maximum(rounds, 1) / self.n_estimators

    def _play(
        self, binned: BinnedTable, columns: np.ndarray, shadowed: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, float]:
        """Return the columns' importances in one forest, and the one that they must beat."""
        both = binned.take(np.r_[columns, np.resize(shadowed, max(len(shadowed), MIN_SHADOWS))])
        # One shuffle serves all shadows, which so keep their correlations. A subject's rows move together,
        # so that the shadow of a column that tells subjects apart does so too.
        subjects, shadows = binned.subjects, both.codes[len(columns) :]
        shuffled = np.argsort(rng.permutation(subjects.max() + 1)[subjects], kind="stable")
        shadows[:] = shadows.take(shuffled[subjects.argsort(kind="stable").argsort()], axis=1)
        n_tried = max(np.sqrt(len(both.codes)), MIN_TRIED * len(both.codes))
        gains, _ = both.grow(
            rng, n_trees=self.n_estimators, n_tried=n_tried, max_depth=self.max_depth, min_leaf=MIN_LEAF
        )
        return gains[: len(columns)], max(gains[len(columns) :].max(), 0)
