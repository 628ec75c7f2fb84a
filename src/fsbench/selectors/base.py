"""What all selectors share: the scikit-learn interface, the tie rule and the place of constant columns."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_is_fitted, validate_data

from .table import Table, category_mask, read_table

TIE = 1e-10  # scores closer than this differ by rounding alone


class Selection(NamedTuple):
    order: np.ndarray
    scores: np.ndarray

    @classmethod
    def from_order(cls, order: Sequence[int] | np.ndarray, n_features: int) -> Self:
        """Score the picks of a search k, k-1, ..., 1, and the other columns 0."""
        picks, scores = np.array(order, dtype=np.intp), np.zeros(n_features)
        scores[picks] = np.arange(len(picks), 0, -1)
        return cls(picks, scores)


class Selector(SelectorMixin, BaseEstimator):
    """Base of all selectors.

    Attributes
    ----------
    order_ : The selected column indices, best first.
    scores_ : One score per input column; larger is better.
    """

    _parameter_constraints: dict = {"n_features_to_select": [Interval(Integral, 1, None, closed="left")]}

    # True if the search for one size passes through the answers for others, so that one search serves all.
    nested = True

    def __init__(self, n_features_to_select: int = 10) -> None:
        self.n_features_to_select = n_features_to_select

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Select ``n_features_to_select`` columns of X, or all if it has fewer."""
        self.order_, self.scores_ = next(self.search(X, y, [self.n_features_to_select], groups))
        return self

    def search(self, X: Any, y: Any, sizes: Sequence[int], groups: Any = None) -> Iterator[Selection]:
        """Yield for each size what ``fit`` would select, as soon as it is known."""
        table = self._read(X, y, groups)
        return self._search(table, sorted({min(size, table.X.shape[1]) for size in sizes}))

    def _read(self, X: Any, y: Any, groups: Any) -> Table:
        self._validate_params()
        return read_table(self, X, y, groups)

    @abstractmethod
    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        """Yield one selection per size, in the order the method finds them. Sizes ascend within 1..m."""

    def transform(self, X: Any) -> Any:
        """Reduce X to the selected columns, in their original order."""
        if not (isinstance(X, pd.DataFrame) and category_mask(X).any()):
            return super().transform(X)
        # scikit-learn would turn every column into objects, and refuse a missing level, which fit accepts.
        support = self.get_support()
        validate_data(self, X, reset=False, skip_check_array=True)
        wants_array = _get_output_config("transform", self)["dense"] == "default"
        return X.loc[:, support].to_numpy() if wants_array else X.loc[:, support]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "order_")
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Ranker(Selector):
    """A selector that scores every column once and keeps the best."""

    @abstractmethod
    def _score(self, table: Table) -> np.ndarray:
        """Return one score per column; larger is better."""

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        scores = self._score(table)
        order = rank(scores, table.varying)
        return (Selection(order[:size], scores) for size in sizes)


class Greedy(Selector):
    """A selector that adds one column at a time."""

    @abstractmethod
    def _picks(self, table: Table) -> Iterator[int]:
        """Yield every varying column, best first, doing no work ahead of the next pick."""

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        picks = chain(self._picks(table), np.flatnonzero(~table.varying).tolist())
        order: list[int] = []
        for size in sizes:
            order.extend(next(picks) for _ in range(size - len(order)))
            yield Selection.from_order(order, table.X.shape[1])


def rank(scores: np.ndarray, varying: np.ndarray) -> np.ndarray:
    """Order columns by falling score, with ties going to the lowest index and constant columns last."""
    order = np.argsort(-scores, kind="stable")
    falling = scores[order]
    level = np.cumsum(np.r_[False, falling[1:] < falling[:-1] - TIE])
    return order[np.lexsort((order, level, ~varying[order]))]


def take_best(scores: np.ndarray, free: np.ndarray) -> int:
    """Return the free column with the highest score, ties going to the lowest index, and mark it taken."""
    scores = np.where(free, scores, -np.inf)
    column = int((scores >= scores.max() - TIE).argmax())
    free[column] = False
    return column
