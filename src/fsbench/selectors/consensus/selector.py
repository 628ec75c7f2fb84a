"""The estimator."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils._param_validation import Interval

from ..base import Selection, Selector, Size
from ..table import Table
from ..trees import coded_targets, generator
from .elimination import Elimination
from .stepwise import WAVES, Stepwise
from .terms import Terms

LEAST_ENTRY_LEVEL = 0.1  # all stricter rates share one model, and so one set of q-values


class Consensus(Selector):
    """Select the columns that serve linear and tree models alike. Use it when you do not know which to use.

    Boosted trees and a ridge regression each divide one vote among the columns, by what they would lose
    without each, and the model that fits better counts for more. The weakest columns are dropped and both
    vote again, until one is left. Scans of products and parities protect columns that only tell together.

    With "auto", each column is instead tested given the others that pass, in a regression on curves and
    products of the columns.

    Parameters
    ----------
    n_features_to_select : int, float or "auto", default=10
        With "auto", the columns whose q-value is at most ``fdr``, of which there may be none.
    fdr : float, default=0.1
        For "auto", the false discovery rate: the expected share of the picks that tell nothing about the
        target beyond the other picks. Its control is measured in simulations, not proven.
    n_estimators : int, default=200
        Trees per round. More give a steadier ranking. Past 20,000 rows fewer are grown, down to a quarter.
    robust : bool, default=True
        Tames wild values and heavy tails in a numeric target and in the regressions' columns.
    keep : list of str or int, default=None
        Columns that are always selected. The others are judged by what they add to these.
    task : {"auto", "classification", "regression"}, default="auto"
    random_state : int, RandomState or None, default=0
        For the ranking. "auto" draws nothing.

    Attributes
    ----------
    order_ : ndarray of int
        The selected columns, best first.
    scores_ : ndarray of shape (n_features_in_,)
        The number of columns that each ranks above, plus one.
    q_values_ : ndarray of shape (n_features_in_,)
        After "auto", the lowest false discovery rate at which each column is selected.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(300, 50))
    >>> y = X[:, 7] + X[:, 20] * X[:, 33] > 0
    >>> Consensus(3).fit(X, y).get_support(indices=True).tolist()
    [7, 20, 33]
    >>> Consensus("auto", fdr=0.05).fit(X, y).get_support(indices=True).tolist()
    [7, 20, 33]
    """

    _parameter_constraints: dict = {
        **Selector._parameter_constraints,
        "fdr": [Interval(Real, 0, 1, closed="neither")],
        "n_estimators": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }
    can_size_itself = True

    def __init__(
        self,
        n_features_to_select: Size = 10,
        *,
        fdr: float = 0.1,
        n_estimators: int = 200,
        robust: bool = True,
        keep: Any = None,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.fdr = fdr
        self.n_estimators = n_estimators
        self.robust = robust
        self.random_state = random_state

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        order = Elimination(table, self.robust, self.n_estimators, generator(self.random_state)).run()
        scores = Selection.from_order(order, len(order)).scores
        return (Selection(order[:size], scores) for size in sizes)

    def _search_auto(self, table: Table) -> Selection:
        terms, targets = Terms.of(table, self.robust, WAVES), coded_targets(table, self.robust)
        model = Stepwise(terms, targets, table.subjects, table.keep)
        self.q_values_ = model.q_values(table.X.shape[1], max(self.fdr, LEAST_ENTRY_LEVEL))
        order = np.lexsort((self.q_values_, ~table.varying))
        return Selection(
            order[: (self.q_values_ <= self.fdr).sum()], Selection.from_order(order, len(order)).scores
        )
