"""The unit of work, one selector on one fold, and the pool of workers that carries it out."""

import socket
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from fsbench.evaluation.fold import Fit
from fsbench.evaluation.summary import FoldResult

from . import jobs
from .crew import Crew
from .problem import Problem
from .worker import Failure

Subset = tuple[int, ...]
Outcomes = dict[tuple[int, str | None], FoldResult | Failure]  # by subset size and classifier key


class Task(NamedTuple):
    fold: int
    selector: str
    nested: bool
    wanted: list[tuple[int, str | None]]
    pickled: dict[str, bytes]
    time_limit: float | None


class Pool(Crew):
    """The workers of one sweep on one machine. They share every fit: a baseline is just another subset."""

    def __init__(self) -> None:
        super().__init__()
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
        """All that the job sent, even if it then failed."""
        worker, sent = self.worker(), list[Any]()
        if worker.holds != problem.key:
            failure = worker.run(sent.append, jobs.hold, problem)
            worker.holds = None if failure else problem.key
            if failure:
                return sent, failure
        return sent, worker.run(sent.append, job, *arguments)
