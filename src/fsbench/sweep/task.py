"""The unit of work, one selector on one fold, and the pool of workers that carries it out."""

import socket
import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from fsbench.evaluation.fold import Fit
from fsbench.evaluation.summary import FoldResult

from . import jobs
from .problem import Problem
from .worker import Failure, Worker

Subset = tuple[int, ...]
Outcomes = dict[tuple[int, str | None], FoldResult | Failure]  # by subset size and classifier key


class Task(NamedTuple):
    fold: int
    selector: str
    nested: bool
    wanted: list[tuple[int, str | None]]
    pickled: dict[str, bytes]
    time_limit: float | None


class Pool:
    """The workers of one sweep on one machine. They share every fit: a baseline is just another subset."""

    def __init__(self, spare: list[Worker] | None = None) -> None:
        self.workers: dict[int, Worker] = {}  # by the thread that tends it
        self.spare = spare or []
        self.closed = False
        self.lock = threading.Lock()
        self.fits: Callable[..., dict[Subset, Fit]] = lru_cache(maxsize=256)(lambda *key: {})

    def execute(self, problem: Problem, task: Task) -> Outcomes:
        sizes = sorted({size for size, _ in task.wanted})
        selected: dict[int, tuple[Subset, float] | Failure] = {}
        for batch in [sizes] if task.nested else [[size] for size in sizes]:
            arguments = (task.fold, task.selector, task.pickled[task.selector], batch, task.time_limit)
            sent, failure = self._run(problem, jobs.select, *arguments)
            selected |= dict.fromkeys(batch, failure) if failure else {}
            selected |= {len(order): (order, seconds) for order, seconds in sent}

        outcomes: Outcomes = {}
        for size, classifier in task.wanted:
            selection = selected[size]
            if isinstance(selection, Failure):
                outcomes[size, classifier] = selection
                continue
            fits = self._fit(problem, task, classifier, selection[0]) if classifier else []
            outcomes[size, classifier] = (
                fits if isinstance(fits, Failure) else FoldResult(socket.gethostname(), *selection, *fits)
            )
        return outcomes

    def _fit(self, problem: Problem, task: Task, classifier: str, order: Subset) -> list[Fit] | Failure:
        """The target's fit and the baseline's."""
        known = self.fits(problem.key, task.fold, classifier)
        subsets = [tuple(sorted(order)), tuple(range(problem.dataset.X.shape[1]))]
        if missing := [subset for subset in dict.fromkeys(subsets) if subset not in known]:
            fits, failure = self._run(
                problem, jobs.fit, task.fold, classifier, task.pickled[classifier], missing
            )
            for subset, fit in zip(missing, fits, strict=False):
                known.setdefault(subset, fit)
            if failure:
                return failure
        return [known[subset] for subset in subsets]

    def _run(self, problem: Problem, job: Callable, *arguments: Any) -> tuple[list[Any], Failure | None]:
        with self.lock:
            if self.closed:
                return [], Failure("The sweep was stopped.")
            worker = self.workers.get(threading.get_ident())
            if worker is None or not worker.alive:
                worker = self.workers[threading.get_ident()] = self.spare.pop() if self.spare else Worker()
        if worker.holds != problem.key:
            worker.holds = None
            if failure := worker.run(jobs.hold, problem)[1]:
                return [], failure
            worker.holds = problem.key
        return worker.run(job, *arguments)

    def close(self) -> None:
        with self.lock:
            self.closed = True
            for worker in [*self.workers.values(), *self.spare]:
                worker.kill()
