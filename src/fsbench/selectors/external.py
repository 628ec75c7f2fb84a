"""Gives anybody's score function, estimator or selector the interface of ours."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel

from .base import Selection, Selector, Size, rank
from .table import Table

SIZE_PARAMETERS = ("n_features_to_select", "k", "max_features", "n_features")


def as_selector(method: Any) -> Selector:
    """Wrap a scikit-learn selector, an estimator with importances or a function ``f(X, y) -> scores``."""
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
    """A copy with other options, named as in its YAML file."""
    copy = clone(selector)
    if isinstance(copy, External) and not hasattr(copy.method, "fit"):
        return copy.set_params(method=partial(copy.method, **options))
    inner = copy.method if isinstance(copy, External) else copy
    inner.set_params(**{name.replace(".", "__"): value for name, value in options.items()})
    return copy


class External(Selector):
    def __init__(
        self, n_features_to_select: Size = 10, *, method: Any = None, keep: Any = None, task: str = "auto"
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.method = method


class ExternalRanker(External):
    """Ranks columns by a function's scores or a fitted estimator's importances."""

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        X, owners = table.one_hot()
        if hasattr(self.method, "fit"):
            scores = _importances(clone(self.method).fit(X, table.y))
            if scores is None:
                raise ValueError(
                    f"{type(self.method).__name__} has no scores_, feature_importances_, coef_ or ranking_ "
                    f"after fit, nor get_support with one of the parameters {', '.join(SIZE_PARAMETERS)}."
                )
        else:
            scores = self.method(X, table.y)
            scores = scores[0] if isinstance(scores, tuple) else scores  # (scores, p-values)
        scores = _per_column(scores, owners)
        order = rank(_levels(scores), table.varying)
        return (Selection(order[:size], scores) for size in sizes)


class ExternalSelector(External):
    """Asks a scikit-learn selector for the wanted number of columns."""

    nested = False

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        X, owners = table.one_hot()
        if not (keep := table.varying[owners]).all():
            X, owners = X[:, keep], owners[keep]
        for size in sizes:
            order: list[int] = []
            wanted = size
            # The indicators of one category count once, so it may take more than `size` of them.
            while missing := min(size, table.varying.sum()) - len(order):
                order = list(dict.fromkeys(owners[self._choose(X, table.y, wanted)]))[:size]
                wanted += missing if wanted > size else 1
            order += list(np.flatnonzero(~table.varying)[: size - len(order)])
            yield Selection.from_order(order, table.X.shape[1])

    def _choose(self, X: np.ndarray, y: np.ndarray, size: int) -> np.ndarray:
        if size >= X.shape[1]:
            return np.arange(X.shape[1])
        method = clone(self.method).set_params(**{str(_size_parameter(self.method)): size})
        if isinstance(method, SelectFromModel):
            method.set_params(threshold=-np.inf)
        chosen = np.flatnonzero(method.fit(X, y).get_support())
        if len(chosen) != size:
            raise ValueError(
                f"{type(method).__name__} was asked for {size} columns and selected {len(chosen)}."
            )
        for source in (getattr(method, "estimator_", None), method):
            scores = _importances(source)
            if scores is not None and len(scores) in (size, X.shape[1]):
                return chosen[np.argsort(-(scores if len(scores) == size else scores[chosen]), kind="stable")]
        return chosen


def _size_parameter(method: Any) -> str | None:
    parameters = method.get_params(deep=False) if hasattr(method, "get_support") else {}
    return next((name for name in SIZE_PARAMETERS if name in parameters), None)


def _importances(fitted: Any) -> np.ndarray | None:
    readers: dict[str, Callable[[Any], np.ndarray]] = {
        "scores_": np.asarray,
        "feature_importances_": np.asarray,
        "coef_": lambda weights: np.abs(np.atleast_2d(weights)).sum(axis=0),
        "ranking_": lambda places: -np.asarray(places, dtype=float),
        "variances_": np.asarray,
    }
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
