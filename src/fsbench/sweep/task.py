"""The unit of work, one selector on one fold, and the pool of workers that carries it out."""

import socket
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from fsbench.evaluation.problem import Problem
from fsbench.evaluation.scoring import Fit
from fsbench.evaluation.summary import FoldResult

from . import jobs
from .crew import Crew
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
        selected = self._select(problem, task)
        outcomes: Outcomes = {(size, classifier): selected[size] for size, classifier in task.wanted}
        for classifier in dict.fromkeys(classifier for _, classifier in task.wanted if classifier):
            found = [
                each
                for (_, key), each in outcomes.items()
                if key == classifier and isinstance(each, FoldResult)
            ]
            for result, outcome in zip(found, self._score(problem, task, classifier, found), strict=True):
                outcomes[len(result.order), classifier] = outcome
        return outcomes

    def _select(self, problem: Problem, task: Task) -> dict[int, FoldResult | Failure]:
        sizes = sorted({size for size, _ in task.wanted})
        selected: dict[int, FoldResult | Failure] = {}
        for batch in [sizes] if task.nested else [[size] for size in sizes]:
            arguments = (task.fold, task.selector, task.pickled[task.selector], batch, task.time_limit)
            sent, failure = self._run(problem, jobs.select, *arguments)
            selected |= dict.fromkeys(batch, failure) if failure else {}
            selected |= {
                len(order): FoldResult(socket.gethostname(), order, seconds) for order, seconds in sent
            }
        return selected

    def _score(
        self, problem: Problem, task: Task, classifier: str, found: list[FoldResult]
    ) -> Iterator[FoldResult | Failure]:
        """All fits go in one request, so that the worker does not wait for the driver between them."""
        known = self.fits(problem.key, task.fold, classifier)
        failed: dict[Subset, Failure] = {}
        everything = tuple(range(problem.dataset.X.shape[1]))
        subsets = [tuple(sorted(result.order)) for result in found]
        needed = dict.fromkeys([everything, *subsets] if found else [])
        while everything not in failed and (
            missing := [s for s in needed if s not in known and s not in failed]
        ):
            fits, failure = self._run(
                problem, jobs.fit, task.fold, classifier, task.pickled[classifier], missing
            )
            for subset, fit in zip(missing, fits, strict=False):
                known.setdefault(subset, fit)
            if failure:
                failed[missing[min(len(fits), len(missing) - 1)]] = failure
        for result, subset in zip(found, subsets, strict=True):
            failure = failed.get(everything) or failed.get(subset)
            yield failure or result._replace(target=known[subset], baseline=known[everything])

    def _run(self, problem: Problem, job: Callable, *arguments: Any) -> tuple[list[Any], Failure | None]:
        """All that the job sent, even if it then failed."""
        worker, sent = self.worker(), list[Any]()
        if worker.holds != problem.key:
            failure = worker.run(sent.append, jobs.hold, problem)
            worker.holds = None if failure else problem.key
            if failure:
                return sent, failure
        return sent, worker.run(sent.append, job, *arguments)
