"""What all selectors share: the scikit-learn interface, sizes, kept columns and the tie rule."""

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
from sklearn.utils._param_validation import Interval, RealNotInt, StrOptions
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .inputs import as_frame, is_numeric_dtype, read_table
from .table import Table

TIE = 1e-10  # scores closer than this differ by rounding alone

Size = int | float | str  # a count, a share of the columns, or "auto"


class Selection(NamedTuple):
    """The answer for one size.

    Attributes
    ----------
    order : ndarray of int
        The selected columns, best first.
    scores : ndarray of shape (n_features,)
        One score per column; larger is better.
    """

    order: np.ndarray
    scores: np.ndarray

    @classmethod
    def from_order(cls, order: Sequence[int] | np.ndarray, n_features: int) -> Self:
        """Score the picks of a search k, k-1, ..., 1, and the other columns 0.

        Parameters
        ----------
        order : sequence of int
            The selected columns, best first.
        n_features : int
            The number of columns in the table.

        Returns
        -------
        Selection
        """
        picks, scores = np.array(order, dtype=np.intp), np.zeros(n_features)
        scores[picks] = np.arange(len(picks), 0, -1)
        return cls(picks, scores)


class Selector(SelectorMixin, BaseEstimator):
    """Base of all selectors.

    Parameters
    ----------
    n_features_to_select : int, float or "auto", default=10
        A count, a share of the columns in (0, 1], or "auto" for a selector that can size itself.
    keep : list of str or int, default=None
        Names or positions of columns that are always selected. They come first and count towards the size.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", y is a quantity if it has fractions, or over 30 whole values that are not numbered from
        0 or 1. Otherwise it holds classes.

    Attributes
    ----------
    order_ : ndarray of int
        The selected columns, best first.
    scores_ : ndarray of shape (n_features_in_,)
        One score per column; larger is better.
    """

    _parameter_constraints: dict = {
        "n_features_to_select": [
            Interval(Integral, 1, None, closed="left"),
            Interval(RealNotInt, 0, 1, closed="right"),
            StrOptions({"auto"}),
        ],
        "keep": ["array-like", str, Integral, None],
        "task": [StrOptions({"auto", "classification", "regression"})],
        "robust": ["boolean"],
    }

    # What a subclass may declare, as an attribute or a property.
    nested = True  # the search for one size passes through the answers for others, so one search serves all
    can_size_itself = False  # it has `_search_auto`
    needs_target = True
    handles_missing = False  # it takes NaN in the table, rather than medians and a note of where they are
    handles_sparse = False  # it takes a sparse table, rather than a dense copy

    # A subclass has these two even if its constructor does not take them.
    keep: Any = None
    task = "auto"
    robust = False  # as were the selectors that were pickled before there was a choice

    def __init__(self, n_features_to_select: Size = 10, *, keep: Any = None, task: str = "auto") -> None:
        self.n_features_to_select = n_features_to_select
        self.keep = keep
        self.task = task

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Select ``n_features_to_select`` columns of X, or all if it has fewer.

        Parameters
        ----------
        X : array-like, sparse matrix, or a pandas, Polars or Arrow table
            Numbers, booleans, dates, text or categories, with or without missing values.
        y : array-like of shape (n_rows,)
            Classes or numbers.
        groups : array-like of shape (n_rows,), default=None
            The subject of each row, for the methods that compare rows or cross-validate.

        Returns
        -------
        self
        """
        self.order_, self.scores_ = next(self.search(X, y, [self.n_features_to_select], groups))
        return self

    def search(self, X: Any, y: Any, sizes: Sequence[Size], groups: Any = None) -> Iterator[Selection]:
        """Find what ``fit`` would select for each of several sizes, sharing the work.

        Parameters
        ----------
        X, y, groups
            As for `fit`.
        sizes : sequence of int, float or "auto"
            Values of ``n_features_to_select``.

        Returns
        -------
        iterator of Selection
            One per distinct number of columns, each as soon as it is known, and the automatic one last.
        """
        if "auto" in sizes and not self.can_size_itself:
            raise ValueError(
                f"{type(self).__name__} cannot choose its own size. "
                "Give n_features_to_select as a count or a share of the columns."
            )
        table = self._read(X, y, groups)
        counts = sorted({_count(size, table.X.shape[1]) for size in sizes if size != "auto"})
        if counts and counts[0] < len(table.keep):
            raise ValueError(
                f"keep holds {len(table.keep)} columns, which count towards the size, and only {counts[0]} "
                "are to be selected. Raise n_features_to_select."
            )
        return self._selections(table, counts, "auto" in sizes)

    def _selections(self, table: Table, counts: list[int], auto: bool) -> Iterator[Selection]:
        for order, scores in self._search(table, counts) if counts else ():
            yield Selection(_kept_first(order, table)[: len(order)], scores)
        if auto:
            order, scores = self._search_auto(table)
            yield Selection(_kept_first(order, table), scores)

    def _read(self, X: Any, y: Any, groups: Any) -> Table:
        self._validate_params()
        table = read_table(X, y, groups, task=self.task, keep=self.keep, n_jobs=getattr(self, "n_jobs", None))
        validate_data(self, X, y, skip_check_array=True)  # records the names, and asks for y if it is needed
        self.n_features_in_ = table.X.shape[1]
        table = table if self.handles_sparse else table.dense()
        return table if self.handles_missing else table.filled()

    @abstractmethod
    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        """Yield one selection per size, in the order the method finds them. Sizes ascend within 1..m.

        Columns of ``table.keep`` that a selection lacks will take the places of its last ones.
        """

    def _search_auto(self, table: Table) -> Selection:
        """Return the selection of the size that the method chooses. ``table.keep`` will be added to it."""
        raise NotImplementedError

    def transform(self, X: Any) -> Any:
        """Reduce X to the selected columns, in their original order.

        Parameters
        ----------
        X : array-like, sparse matrix, or a pandas, Polars or Arrow table
            With the columns seen in `fit`.

        Returns
        -------
        ndarray, sparse matrix or table
            Sparse if X is. After ``set_output``, a table whose columns keep their types.
        """
        frame = as_frame(X)
        if frame is None and not isinstance(X, pd.DataFrame):
            return super().transform(X)
        # scikit-learn would first cast all columns to one type, which dates and text do not survive.
        columns = self.get_support(indices=True)
        validate_data(self, X, reset=False, skip_check_array=True)
        output = _get_output_config("transform", self)["dense"]
        if frame is not None and output == "polars":
            return frame[:, columns.tolist()].to_polars()
        selected = (X if frame is None else frame.to_pandas()).iloc[:, columns]
        if output != "default":
            return selected
        if len(columns) and all(map(is_numeric_dtype, selected.dtypes)):
            return check_array(selected, accept_sparse="csr", dtype=None, ensure_all_finite=False)
        return selected.to_numpy()

    def explain(self, X: Any) -> pd.DataFrame:
        """Say for each column where it was picked, or which pick it is most redundant with.

        Parameters
        ----------
        X : array-like, sparse matrix, or a pandas, Polars or Arrow table
            The rows on which to measure redundancy: usually those passed to `fit`.

        Returns
        -------
        DataFrame
            A row per column, the picks first. A pick has its ``rank`` and, from a greedy selector, the
            ``criterion``'s value. A dropped column has ``redundant_with``, the pick that shares most
            information with it, and that ``redundancy`` as symmetrical uncertainty, from 0 to 1.
            No pick is named if chance would explain that much.
        """
        from .redundancy import most_redundant  # which builds on this module

        dropped = np.flatnonzero(~self.get_support())
        table = read_table(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        names = pd.Series(getattr(self, "feature_names_in_", range(self.n_features_in_)), dtype=object)
        partners, shares = (each[dropped] for each in most_redundant(table, self.order_))
        picks = {
            "rank": pd.array(range(1, len(self.order_) + 1), "Int64"),
            "criterion": getattr(self, "criterion_", np.nan),
        }
        others = {"redundant_with": names.reindex(partners).to_numpy(), "redundancy": shares}
        return pd.concat([pd.DataFrame(picks, names[self.order_]), pd.DataFrame(others, names[dropped])])

    def set_params(self, **params: Any) -> Self:
        """Set parameters, ``keep`` and ``task`` among them whether or not the constructor takes these.

        Parameters
        ----------
        **params
            Values by name.

        Returns
        -------
        self
        """
        self.keep, self.task = params.pop("keep", self.keep), params.pop("task", self.task)
        return super().set_params(**params)

    def __sklearn_clone__(self) -> Self:
        copy = super().__sklearn_clone__()
        copy.keep, copy.task = self.keep, self.task
        return copy

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "order_")
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.needs_target
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Ranker(Selector):
    """Base of the selectors that score every column once and keep the best. A subclass writes `_score`.

    Parameters
    ----------
    n_features_to_select, keep, task
        As for `Selector`.
    """

    @abstractmethod
    def _score(self, table: Table) -> np.ndarray:
        """Return one score per column; larger is better."""

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        scores = self._score(table)
        order = rank(scores, table.varying)
        return (Selection(order[:size], scores) for size in sizes)


class Greedy(Selector):
    """Base of the selectors that add one column at a time. A subclass writes `_picks`.

    Parameters
    ----------
    n_features_to_select, keep, task
        As for `Selector`.

    Attributes
    ----------
    criterion_ : ndarray of shape (len(order_),)
        The criterion's value at each pick. NaN for a kept or constant column, and if the method has none.
    """

    @abstractmethod
    def _picks(self, table: Table) -> Iterator[int | tuple[int, float]]:
        """Yield every varying column, best first, doing no work ahead of the next pick.

        Yield a column alone, or with the criterion's value. Those of ``table.keep`` are selected already:
        condition on them. They are skipped if yielded.
        """

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        picks = chain(self._picks(table), np.argsort(~table.varying, kind="stable").tolist())
        values = dict.fromkeys(table.keep.tolist(), np.nan)
        for size in sizes:
            while len(values) < size:
                pick = next(picks)
                column, value = pick if isinstance(pick, tuple) else (pick, np.nan)
                values.setdefault(column, value)
            self.criterion_ = np.array(list(values.values()))
            yield Selection.from_order(list(values), table.X.shape[1])


def rank(scores: np.ndarray, varying: np.ndarray) -> np.ndarray:
    """Order columns by falling score, with ties going to the lowest index and constant columns last.

    Parameters
    ----------
    scores : ndarray of shape (n_features,)
    varying : ndarray of bool
        Which columns are not constant.

    Returns
    -------
    ndarray of int
        All columns, best first.
    """
    order, size = np.argsort(-scores), len(scores)
    falling = scores[order]
    level = np.cumsum(np.r_[False, falling[1:] < falling[:-1] - TIE])
    # One key for constancy, level and index, since NumPy sorts plain integers many times faster.
    return np.sort((~varying[order] * size + level) * size + order) % size


def take_best(scores: np.ndarray, free: np.ndarray) -> int:
    """Find the free column with the highest score, ties going to the lowest index, and mark it taken.

    Parameters
    ----------
    scores : ndarray of shape (n_features,)
    free : ndarray of bool
        Which columns may be taken. It is changed in place.

    Returns
    -------
    int
    """
    scores = np.where(free, scores, -np.inf)
    column = int((scores >= scores.max() - TIE).argmax())
    free[column] = False
    return column


def _count(size: Any, n_columns: int) -> int:
    if isinstance(size, int | np.integer) and size > 0:
        return min(int(size), n_columns)
    if isinstance(size, float | np.floating) and 0 < size <= 1:
        return max(round(float(size) * n_columns), 1)
    raise ValueError(f"A size is a count from 1, a share in (0, 1] or 'auto', and {size!r} is none of these.")


def _kept_first(order: np.ndarray, table: Table) -> np.ndarray:
    return np.r_[table.keep, order[~np.isin(order, table.keep)]] if len(table.keep) else order
