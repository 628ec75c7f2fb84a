"""What a benchmark relies on in a selector, and what makes one robust, as checks that explain themselves."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from .base import Selector
from .external import OnlySizesItself

N_ROWS, N_COLUMNS, PLANTED = 150, 8, 5


def check_contract(selector: Selector) -> dict[str, str | None]:
    """Try the promises that a selector must keep for a comparison to be fair.

    Parameters
    ----------
    selector : Selector

    Returns
    -------
    dict
        For each promise, what is wrong, or None if it is kept.
    """
    return {promise: _fault(partial(check, selector)) for promise, check in _CHECKS.items()}


def check_robustness(
    selector: Selector, task: str = "binary", seed: int = 0, n_rows: int = 500
) -> dict[str, str | None]:
    """Try whether the strongest column stays first when the table is as awkward as real ones are.

    Parameters
    ----------
    selector : Selector
    task : {"binary", "multiclass", "regression"}, default="binary"
    seed : int, default=0
    n_rows : int, default=500

    Returns
    -------
    dict
        For each case, what went wrong, or None.
    """
    cases = _awkward_tables(task, np.random.default_rng(seed), n_rows)
    return {case: _fault(partial(_stays_first, selector, X, y)) for case, X, y in cases}


def _fault(check: Callable[[], str | None]) -> str | None:
    try:
        return check()
    except Exception as error:  # the selector is anybody's code
        return f"It raised {type(error).__name__}: {error}"


def _awkward_tables(
    task: str, rng: np.random.Generator, n_rows: int
) -> Iterator[tuple[str, Any, np.ndarray]]:
    """Yield each case's name, X and y. Values are positive, which some selectors need."""
    X, cause = rng.normal(6, 1, (n_rows, N_COLUMNS)), rng.normal(size=n_rows)
    y = (
        cause
        if task == "regression"
        else np.digitize(cause, {"binary": [0.0], "multiclass": [-0.4, 0.4]}[task])
    )

    def correlated(strength: float) -> np.ndarray:
        return 6 + strength * cause + np.sqrt(1 - strength**2) * rng.normal(size=n_rows)

    def planted(column: np.ndarray) -> np.ndarray:
        return np.where(np.arange(N_COLUMNS) == PLANTED, column[:, None], X)

    # Chance gives many levels only so much, so the column that they must not beat is a modest one.
    postcodes = pd.DataFrame(planted(correlated(0.65)))
    postcodes[1] = pd.Categorical(rng.integers(n_rows // 2, size=n_rows))
    X[:, 1], strong, wild = correlated(0.4), correlated(0.9), np.isin(np.arange(n_rows), [7, 20, 42])
    yield "a few wild cells", planted(np.where(wild, 9999, strong)), y
    yield "a heavy tail", planted(np.exp(3 * (strong - 6))), y
    yield "a change of units", planted(1e-6 * strong + 1) * 1000, y
    yield "a noise column of many levels", postcodes, y
    if task == "regression":
        yield "a few wild targets", planted(strong), np.where(wild, 9999, y)


def _stays_first(selector: Selector, X: Any, y: np.ndarray) -> str | None:
    if PLANTED not in (order := _select(selector, 1, X, y)):
        return f"Column {PLANTED} is by far the strongest, but it chose {order}."
    return None


def _table() -> tuple[np.ndarray, np.ndarray]:
    """Positive noise, and one column that splits into the two classes."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(6, 1, (N_ROWS, N_COLUMNS)), rng.permutation(N_ROWS) % 2
    X[:, PLANTED] = 4.5 + 3 * y + rng.normal(0, 0.2, N_ROWS)
    return X, y


def _fit(selector: Selector, size: int | str, X: Any, y: np.ndarray) -> Selector:
    try:
        return clone(selector).set_params(n_features_to_select=size).fit(X, y)
    except OnlySizesItself:
        return _fit(selector, "auto", X, y)


def _select(selector: Selector, size: int, X: Any, y: np.ndarray) -> list[int]:
    return _fit(selector, size, X, y).order_.tolist()


def _exactly_k(selector: Selector) -> str | None:
    for size in (1, 3, N_COLUMNS):
        fitted = _fit(selector, size, *_table())
        if fitted.n_features_to_select == "auto":
            return None  # it is never given a size
        order = fitted.order_.tolist()
        if len(order) != size or len(set(order) & set(range(N_COLUMNS))) != size:
            return (
                f"Asked for {size} of {N_COLUMNS} columns, it gave {order}. Sizes must match to be compared."
            )
    return None


def _repeatable(selector: Selector) -> str | None:
    orders = {tuple(_select(selector, N_COLUMNS // 2, *_table())) for _ in range(4)}
    if len(orders) > 1:
        return (
            f"Four fits on one table gave {len(orders)} different selections. "
            "Take a random_state parameter, which fsbench sets, and draw only from it."
        )
    return None


def _input_untouched(selector: Selector) -> str | None:
    X, y = _table()
    _select(selector, 3, X, y)
    if not np.array_equal(X, _table()[0]):
        return "It changed X, which would corrupt the later steps of a pipeline. Work on a copy."
    return None


def _finds_planted(selector: Selector) -> str | None:
    order = _select(selector, 2, *_table())
    if PLANTED not in order:
        return (
            f"Column {PLANTED} separates the classes and the rest are noise, but its best two were {order}. "
            "Larger scores must mean better."
        )
    return None


_CHECKS: dict[str, Callable[[Selector], str | None]] = {
    "selects exactly k": _exactly_k,
    "is repeatable": _repeatable,
    "leaves its input untouched": _input_untouched,
    "finds a planted feature": _finds_planted,
}
