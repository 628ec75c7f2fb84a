"""What runs inside a worker: selecting and fitting on the folds of the problem that it holds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
from sklearn.base import clone

from fsbench.evaluation.fold import Fold
from fsbench.evaluation.problem import Problem
from fsbench.evaluation.timing import Stopwatch, fastest
from fsbench.methods.shipping import unpack
from fsbench.selectors import RandomSubset

from .deadline import deadline
from .worker import Send

MAX_KEPT_BYTES = 1 << 29  # of preprocessed folds; past that, only the latest is kept as well
WARM_UP_ROWS, WARM_UP_COLUMNS = 60, 6

_problem: Problem
_folds: dict[int, Fold] = {}
_warm: set[str] = set()
_unpickled = lru_cache(maxsize=64)(unpack)


def hold(send: Send, problem: Problem) -> None:
    global _problem
    _problem = problem
    _folds.clear()


def select(
    send: Send, index: int, key: str, pickled: bytes, sizes: Sequence[int], limit: float | None
) -> None:
    """Send ``(order, seconds)`` for each size as soon as it is known, and again once its time is stable."""
    fold, selector = _fold(index), clone(_unpickled(pickled))
    if isinstance(selector, RandomSubset):  # one draw for all folds would look perfectly stable
        selector.set_params(random_state=(_problem.seed * _problem.n_folds + index) % 2**32)
    with deadline(send, limit):
        _warm_up(key, fold, lambda X, y: next(selector.search(X, y, [2])))
    orders: list[tuple[int, ...]] = []

    def one_pass() -> list[float]:
        X, laps, first = fold.for_selector(), [], not orders
        _seed_global_state()
        with deadline(send, limit):
            watch, sending = Stopwatch(), 0.0
            for selection in selector.search(X, fold.y_train.copy(), sizes, fold.groups):
                laps.append(watch.seconds() - sending)
                if first:
                    orders.append(tuple(selection.order.tolist()))
                    send((orders[-1], laps[-1]))
                sending = watch.seconds() - laps[-1]
        return laps

    best = fastest(one_pass)
    for order, seconds in zip(orders, best, strict=True):
        send((order, float(seconds)))


def fit(send: Send, index: int, key: str, pickled: bytes, subsets: Sequence[Sequence[int]]) -> None:
    """Send the classifier's fit on each subset."""
    fold, classifier = _fold(index), _unpickled(pickled)
    _warm_up(key, fold, lambda X, y: clone(classifier).fit(X, y).predict(X))
    for subset in subsets:
        _seed_global_state()
        send(fold.measure(classifier, subset))


def _fold(index: int) -> Fold:
    if index not in _folds:
        if sum(fold.nbytes for fold in _folds.values()) > MAX_KEPT_BYTES:
            _folds.popitem()
        _folds[index] = _problem.fold(index)
    return _folds[index]


def _seed_global_state() -> None:
    """Code that draws from NumPy's global generator must not depend on what the worker did before."""
    np.random.seed(_problem.seed)  # noqa: NPY002


def _warm_up(key: str, fold: Fold, work: Callable[[np.ndarray, np.ndarray], object]) -> None:
    """Pay for a method's first call on a corner of the data, outside any timer."""
    if key not in _warm:
        _warm.add(key)
        X = np.random.default_rng(0).random((WARM_UP_ROWS, WARM_UP_COLUMNS))
        with suppress(Exception):  # the corner may not suit it; a real fault shows in the real fit
            work(X, np.arange(len(X)) % 2)
