"""Gives anybody's score function, estimator or selector the interface of ours."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn import feature_selection
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import RFE, SelectFromModel, SequentialFeatureSelector
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from .base import Selection, Selector, Size, rank
from .table import Table

SIZE_PARAMETERS = ("n_features_to_select", "k", "max_features", "n_features")
# The mutual_info functions take sparse data too, but then treat every column as discrete.
SPARSE_FUNCTIONS = [
    getattr(feature_selection, name) for name in ("chi2", "f_classif", "f_regression", "r_regression")
]
# A sparse matrix this small is made dense, since solvers answer the two forms differently.
SMALL_CELLS = 10**7


class OnlySizesItself(ValueError):
    """A wrapped selector was asked for a number of columns, and can only choose its own."""


def as_selector(method: Any) -> Selector:
    """Wrap any method of selection as one of our selectors.

    Parameters
    ----------
    method : callable or estimator
        A function ``f(X, y)`` that returns scores, an estimator with importances, a scikit-learn selector,
        or a Pipeline that ends in one of these two and whose other steps keep the columns in place.

    Returns
    -------
    Selector
        The method itself, if it is one already.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.feature_selection import f_classif
    >>> selector = as_selector(f_classif).set_params(n_features_to_select=2)
    >>> selector.fit(*load_iris(return_X_y=True)).order_.tolist()
    [2, 3]
    """
    if isinstance(method, Selector):
        return method
    if hasattr(method, "fit") and hasattr(method, "get_params"):
        return ExternalSelector(method=method) if _size_parameter(method) else ExternalRanker(method=method)
    if callable(method):
        return ExternalRanker(method=method)
    raise ValueError(
        f"{type(method).__name__} is neither a function of (X, y) nor a scikit-learn estimator. "
        "A class needs a fit method and must inherit from sklearn.base.BaseEstimator."
    )


def with_options(selector: Selector, options: Mapping[str, Any]) -> Selector:
    """Copy a selector with other options.

    Parameters
    ----------
    selector : Selector
    options : mapping
        Named as in its YAML file: those of a wrapped method are its own, and nested ones have dots.

    Returns
    -------
    Selector
    """
    copy = clone(selector)
    if isinstance(copy, External) and not hasattr(copy.method, "fit"):
        return copy.set_params(method=partial(copy.method, **options))
    inner = copy.method if isinstance(copy, External) else copy
    inner.set_params(**{name.replace(".", "__"): value for name, value in options.items()})
    return copy


class External(Selector):
    """Base of the wrappers that `as_selector` makes.

    Parameters
    ----------
    n_features_to_select, keep, task
        As for `Selector`.
    method : callable or estimator
        What is wrapped. It is cloned before each fit.
    """

    def __init__(
        self, n_features_to_select: Size = 10, *, method: Any = None, keep: Any = None, task: str = "auto"
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.method = method

    @property
    def can_size_itself(self) -> bool:  # type: ignore[override]
        """Whether the method has ``get_support``, and its settings leave the size to the data."""
        last, parameter = _last_step(self.method), _size_parameter(self.method)
        if parameter in (None, "max_features"):
            return hasattr(last, "get_support")
        takes_half = isinstance(last, RFE) or (
            isinstance(last, SequentialFeatureSelector) and last.tol is None
        )
        return last.get_params()[parameter] in (None, "auto") and not takes_half

    @property
    def handles_sparse(self) -> bool:  # type: ignore[override]
        """Whether the method is known to read a sparse matrix as it would the dense one."""
        is_estimator = hasattr(self.method, "fit")
        function = getattr(_last_step(self.method), "score_func", None) if is_estimator else self.method
        if function is not None and getattr(function, "func", function) not in SPARSE_FUNCTIONS:
            return False
        return not is_estimator or (
            isinstance(self.method, BaseEstimator) and get_tags(self.method).input_tags.sparse
        )

    def _read(self, X: Any, y: Any, groups: Any) -> Table:
        table = super()._read(X, y, groups)
        return table.dense() if np.prod(table.X.shape) <= SMALL_CELLS else table

    def _search_auto(self, table: Table) -> Selection:
        X, owners = _spread(table, table.varying)
        chosen = owners[_support(clone(self.method), X, table.y)] if len(owners) else []
        return Selection.from_order(list(dict.fromkeys(chosen)), table.X.shape[1])


class ExternalRanker(External):
    """Ranks columns by a function's scores or a fitted estimator's importances.

    Parameters
    ----------
    n_features_to_select, method, keep, task
        As for `External`.
    """

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        X, owners = table.one_hot()
        if hasattr(self.method, "fit"):
            model = clone(self.method)
            model.fit(X, table.y)
            if (scores := _importances(_last_step(model))) is None:
                raise self._no_scores()
        else:
            scores = self.method(X, table.y)
            scores = scores[0] if isinstance(scores, tuple) else scores  # (scores, p-values)
        scores = _per_column(scores, owners)
        order = rank(_levels(scores), table.varying)
        return (Selection(order[:size], scores) for size in sizes)

    def _no_scores(self) -> ValueError:
        cause = (
            f"{type(_last_step(self.method)).__name__} has no scores_, feature_importances_, coef_ or "
            f"ranking_ after fit, nor get_support with one of the parameters {', '.join(SIZE_PARAMETERS)}."
        )
        if self.can_size_itself:
            return OnlySizesItself(
                f"{cause} Let it choose its own size, with subset=auto or the size 'auto'."
            )
        return ValueError(cause)


class ExternalSelector(External):
    """Asks a scikit-learn selector for the wanted number of columns.

    Parameters
    ----------
    n_features_to_select, method, keep, task
        As for `External`.
    """

    nested = False

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        free, kept = table.varying.copy(), table.keep.tolist()
        free[kept] = False
        X, owners = _spread(table, free)
        for size in sizes:
            order: list[int] = []
            wanted = room = min(size - len(kept), free.sum())
            # The indicators of one category count once, so it may take more of them than there is room for.
            while missing := room - len(order):
                order = list(dict.fromkeys(owners[self._choose(X, table.y, wanted)]))[:room]
                wanted += missing if wanted > room else 1
            order = list(dict.fromkeys([*kept, *order, *np.flatnonzero(~table.varying)]))
            yield Selection.from_order(order[:size], table.X.shape[1])

    def _choose(self, X: np.ndarray, y: np.ndarray, size: int) -> np.ndarray:
        if size >= X.shape[1]:
            return np.arange(X.shape[1])
        method = clone(self.method)
        last = _last_step(method).set_params(**{str(_size_parameter(method)): int(size)})
        if isinstance(last, SelectFromModel):
            last.set_params(threshold=-np.inf)
        if len(chosen := _support(method, X, y)) != size:
            raise ValueError(
                f"{type(last).__name__} was asked for {size} columns and selected {len(chosen)}."
            )
        return chosen


def _last_step(method: Any) -> Any:
    return method[-1] if isinstance(method, Pipeline) else method


def _size_parameter(method: Any) -> str | None:
    last = _last_step(method)
    parameters = last.get_params(deep=False) if hasattr(last, "get_support") else {}
    return next((name for name in SIZE_PARAMETERS if name in parameters), None)


def _spread(table: Table, wanted: np.ndarray) -> tuple[Any, np.ndarray]:
    """Return what `Table.one_hot` does, for some columns."""
    X, owners = table.one_hot()
    return (X, owners) if wanted.all() else (X[:, wanted[owners]], owners[wanted[owners]])


def _support(method: Any, X: Any, y: np.ndarray) -> np.ndarray:
    """Fit a selector and return the columns that it keeps, best first if it says which are better."""
    method.fit(X, y)
    last = _last_step(method)
    if len(support := last.get_support()) != X.shape[1]:
        raise ValueError(f"Expected a verdict on each of {X.shape[1]} columns, got {len(support)}.")
    chosen = np.flatnonzero(support)
    for source in (getattr(last, "estimator_", None), last):
        scores = _importances(source)
        if scores is not None and len(scores) in (len(chosen), X.shape[1]):
            scores = scores if len(scores) == len(chosen) else scores[chosen]
            return chosen[np.argsort(-scores, kind="stable")]
    return chosen


def _importances(fitted: Any) -> np.ndarray | None:
    readers: dict[str, Callable[[Any], np.ndarray]] = {
        "scores_": np.asarray,
        "feature_importances_": np.asarray,
        "coef_": lambda weights: np.abs(np.atleast_2d(weights)).sum(axis=0),
        "ranking_": lambda places: -np.asarray(places, dtype=float),
        "variances_": np.asarray,
    }
    if hasattr(fitted, "coef_") and np.shape(getattr(fitted, "scores_", ())) != np.shape(fitted.coef_)[-1:]:
        del readers["scores_"]  # those of LogisticRegressionCV and BayesianRidge are of their fits
    return next(
        (read(getattr(fitted, name)) for name, read in readers.items() if hasattr(fitted, name)), None
    )


def _per_column(scores: Any, owners: np.ndarray) -> np.ndarray:
    """A category scores as its best indicator, and an undefined score is the worst."""
    scores = np.asarray(scores, dtype=float)
    if scores.shape != owners.shape:
        raise ValueError(f"Expected one score for each of {len(owners)} columns, got shape {scores.shape}.")
    if np.isnan(scores).all():
        raise ValueError("Every score is NaN.")
    best = np.full(owners[-1] + 1, -np.inf)
    np.fmax.at(best, owners, scores)
    return best


def _levels(scores: np.ndarray) -> np.ndarray:
    """Ranks that ignore rounding noise, whatever the scale of the scores."""
    mantissa, exponent = np.frexp(scores)
    return rankdata(np.ldexp(mantissa.round(12), exponent), method="dense").astype(float)
