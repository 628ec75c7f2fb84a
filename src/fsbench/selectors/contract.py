"""What a benchmark relies on in a selector, as checks that explain their failures."""

from collections.abc import Callable

import numpy as np
from sklearn.base import clone

from .base import Selector

N_ROWS, N_COLUMNS, PLANTED = 150, 8, 5


def check_contract(selector: Selector) -> dict[str, str | None]:
    """For each promise, what is wrong, or None if it is kept."""
    faults: dict[str, str | None] = {}
    for promise, check in _CHECKS.items():
        try:
            faults[promise] = check(selector)
        except Exception as error:  # the selector is anybody's code
            faults[promise] = f"It raised {type(error).__name__}: {error}"
    return faults


def _table() -> tuple[np.ndarray, np.ndarray]:
    """Positive noise, and one column that splits into the two classes."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(6, 1, (N_ROWS, N_COLUMNS)), rng.permutation(N_ROWS) % 2
    X[:, PLANTED] = 4.5 + 3 * y + rng.normal(0, 0.2, N_ROWS)
    return X, y


def _select(selector: Selector, size: int, X: np.ndarray, y: np.ndarray) -> list[int]:
    return clone(selector).set_params(n_features_to_select=size).fit(X, y).order_.tolist()


def _exactly_k(selector: Selector) -> str | None:
    for size in (1, 3, N_COLUMNS):
        order = _select(selector, size, *_table())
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
