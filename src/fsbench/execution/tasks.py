"""The unit of work, one selector on one fold with its classifiers, and how it is carried out."""

import random
import socket
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from fsbench.evaluation.fold import Fit, Fold
from fsbench.evaluation.problem import Problem
from fsbench.evaluation.summary import FoldResult
from fsbench.evaluation.timing import Stopwatch, fastest
from fsbench.evaluation.validity import with_noise_columns
from fsbench.methods.method import Method
from fsbench.selectors.base import Selector

from .workers import Context, Failure, WorkerPool

Size = int | Literal["auto"]
Subset = tuple[int, ...]

MAX_KEPT_BYTES = 1 << 29  # of preprocessed folds in a worker; past that, only the latest is kept as well
WARM_UP_SHAPE = 60, 6
_FOR_DEVELOPERS = DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning


class Task(NamedTuple):
    """One selector on one fold.

    Attributes
    ----------
    fold : int
    selector : Method
    wanted : list of (size, Method or None)
        The subset sizes to select, each with the classifier to score it by.
    time_limit : float or None
        Seconds for one fit of the selector or of a classifier.
    validity : bool
        Whether to select once more, with as many noise columns added.
    """

    fold: int
    selector: Method
    wanted: list[tuple[Size, Method | None]]
    time_limit: float | None
    validity: bool


class Measured(NamedTuple):
    """What a task found for one size and classifier.

    Attributes
    ----------
    result : FoldResult
    warnings : tuple of str
        Each message once for each fit that raised it.
    validity : float or None
        The share of the picks that were no noise columns.
    """

    result: FoldResult
    warnings: tuple[str, ...] = ()
    validity: float | None = None


class _Fitted(NamedTuple):
    fit: Fit | None
    warnings: tuple[str, ...]


class TaskRunner(WorkerPool):
    """The workers of one sweep on one machine. They share every fit: a baseline is just another subset.

    Parameters
    ----------
    n_workers : int
    """

    def __init__(self, n_workers: int) -> None:
        super().__init__(n_workers)
        self._fits: Callable[..., dict[Subset, _Fitted | Failure]] = lru_cache(maxsize=256)(lambda *key: {})

    def run_task(self, problem: Problem, task: Task) -> list[Measured | Failure]:
        """Select, then fit the classifiers. Return one outcome for each of ``task.wanted``."""
        selected = self._select(problem, task)
        everything = tuple(range(problem.dataset.X.shape[1]))
        subsets = {
            size: tuple(sorted(each.result.order))
            for size, each in selected.items()
            if isinstance(each, Measured)
        }
        fits = {}
        for classifier in dict.fromkeys(each for size, each in task.wanted if each and size in subsets):
            own = [subsets[size] for size, each in task.wanted if each is classifier and size in subsets]
            fits[classifier] = self._fit(problem, task, classifier, [everything, *own])
        return [
            _scored(selected[size], fits[each].get(subsets[size]), fits[each][everything])
            if each and size in subsets
            else selected[size]
            for size, each in task.wanted
        ]

    def _select(self, problem: Problem, task: Task) -> dict[Size, Measured | Failure]:
        sizes = list(dict.fromkeys(size for size, _ in task.wanted))
        counts = sorted(size for size in sizes if size != "auto")
        together: list[Size] = [*counts] if task.selector.is_nested else []
        selected: dict[Size, Measured | Failure] = {}
        for batch in filter(None, [together, *([size] for size in sizes if size not in together)]):
            sent, failure = self._run(problem, _select, task._replace(wanted=[]), batch)
            selected |= (dict.fromkeys(batch, failure) if failure else {}) | dict(sent)
        return selected

    def _fit(
        self, problem: Problem, task: Task, classifier: Method, subsets: list[Subset]
    ) -> dict[Subset, _Fitted | Failure]:
        """The first subset is the baseline. All go in one request, so that the worker need not wait."""
        known = self._fits(problem.key, task.fold, classifier.key)
        while not _is_fatal(known.get(subsets[0])) and (
            missing := [subset for subset in dict.fromkeys(subsets) if subset not in known]
        ):
            sent, failure = self._run(problem, _fit, task.fold, classifier, missing, task.time_limit)
            for subset, outcome in zip(missing, [*sent, failure] if failure else sent, strict=False):
                known.setdefault(subset, outcome)
        return known

    def _run(self, problem: Problem, job: Callable, *arguments: Any) -> tuple[list[Any], Failure | None]:
        """Return all that the job sent, even if it then failed."""
        worker, sent = self.worker(), list[Any]()
        if worker.holds != problem.key:
            failure = worker.run(sent.append, _hold, problem)
            worker.holds = None if failure else problem.key
            if failure:
                return sent, failure
        return sent, worker.run(sent.append, job, *arguments)


def _is_fatal(baseline: _Fitted | Failure | None) -> bool:
    """A baseline that is too large for the memory is left out. Any other failure of it fails its cells."""
    return isinstance(baseline, Failure) and baseline.cause != "memory"


def _scored(selected: Any, target: Any, baseline: Any) -> Measured | Failure:
    if _is_fatal(baseline):
        return baseline
    if isinstance(target, Failure):
        return target
    if isinstance(baseline, Failure):
        baseline = _Fitted(None, (f"The baseline on all features is left out. {baseline.summary}",))
    own = () if target is baseline else target.warnings
    result = selected.result._replace(target=target.fit, baseline=baseline.fit)
    return selected._replace(result=result, warnings=selected.warnings + own + baseline.warnings)


# The jobs below run in a worker.


def _hold(context: Context, problem: Problem) -> None:
    context.state.update(problem=problem, folds={})


def _select(context: Context, task: Task, sizes: Sequence[Size]) -> None:
    """Send ``(size, Measured)`` for each size as soon as it is known, and again once its time is stable."""
    problem, fold = context.state["problem"], _fold(context, task.fold)
    # One seed for all folds would make a random method look perfectly stable.
    seed = (problem.seed * problem.n_folds + task.fold) % 2**32
    found: dict[Size, Measured] = {}

    def search(selector: Selector, X: Any) -> Iterator[tuple[Size, Subset]]:
        for selection in selector.search(X, fold.y_train.copy(), sizes, fold.groups):
            yield "auto" if "auto" in sizes else len(selection.order), tuple(selection.order.tolist())

    def one_pass() -> list[float]:
        selector, X, laps = task.selector.make(seed, problem.dataset.feature_names), fold.for_selector(), []
        seed_global_generators(seed)
        with context.time_limit(task.time_limit, "selector"):
            watch, sending = Stopwatch(), 0.0
            for size, order in search(selector, X):
                laps.append(watch.seconds() - sending)
                if size not in found:
                    found[size] = Measured(FoldResult(socket.gethostname(), order, laps[-1]))
                    context.send((size, found[size]))
                sending = watch.seconds() - laps[-1]
        return laps

    def validities() -> dict[Size, float]:
        X, positions = with_noise_columns(fold.for_selector(), seed)
        selector = task.selector.make(seed, problem.dataset.feature_names)
        selector.set_params(keep=None if selector.keep is None else positions[selector.keep].tolist())
        with context.time_limit(task.time_limit, "selector"), warnings.catch_warnings(action="ignore"):
            return {size: np.isin(order, positions).mean() for size, order in search(selector, X) if order}

    with context.time_limit(task.time_limit, "selector"):
        _warm_up(context, task.selector, lambda X, y: next(task.selector.make(seed).search(X, y, [2])))
    best, raised = _with_warnings(fastest, one_pass)
    validity = validities() if task.validity else {}
    for (size, first), seconds in zip(found.items(), best, strict=True):
        result = first.result._replace(fs_runtime_s=float(seconds))
        context.send((size, Measured(result, raised, validity.get(size))))


def _fit(
    context: Context, index: int, method: Method, subsets: Sequence[Subset], limit: float | None
) -> None:
    """Send the classifier's fit on each subset."""
    seed, fold = context.state["problem"].seed, _fold(context, index)
    classifier = method.make(seed)
    with context.time_limit(limit, "classifier"):
        _warm_up(context, method, lambda X, y: method.make(seed).fit(X, y).predict(X))
    for subset in subsets:
        seed_global_generators(seed)
        with context.time_limit(limit, "classifier"):
            fitted = _Fitted(*_with_warnings(fold.measure, classifier, subset))
        context.send(fitted)


def _fold(context: Context, index: int) -> Fold:
    folds = context.state["folds"]
    if index not in folds:
        if sum(fold.nbytes for fold in folds.values()) > MAX_KEPT_BYTES:
            folds.popitem()
        with warnings.catch_warnings(action="ignore"):  # those of preprocessing are not the user's to act on
            folds[index] = context.state["problem"].fold(index)
    return folds[index]


def seed_global_generators(seed: int) -> None:
    """Code that draws from a global generator must not depend on what the worker did before.

    Parameters
    ----------
    seed : int
    """
    np.random.seed(seed)  # noqa: NPY002
    random.seed(seed)


def _with_warnings(function: Callable[..., Any], *arguments: Any) -> tuple[Any, tuple[str, ...]]:
    with warnings.catch_warnings(record=True, action="default") as caught:
        result = function(*arguments)
    shown = (each for each in caught if not issubclass(each.category, _FOR_DEVELOPERS))
    texts = (f"{each.category.__name__}: {' '.join(str(each.message).split())[:300]}" for each in shown)
    return result, tuple(dict.fromkeys(texts))


def _warm_up(context: Context, method: Method, work: Callable[[np.ndarray, np.ndarray], object]) -> None:
    """Pay for a method's first call on a tiny table, outside any timer."""
    if method.key in (warm := context.state.setdefault("warm", set())):
        return
    warm.add(method.key)
    X = np.random.default_rng(0).random(WARM_UP_SHAPE)
    # The table may not suit the method. A real fault shows in the real fit.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        work(X, X[:, 0].copy() if method.task == "regression" else (X[:, 0] > 0.5).astype(np.intp))
