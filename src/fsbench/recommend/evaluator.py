"""Has workers rank and score, computes nothing twice, and drops a method that fails or hangs."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from math import inf
from time import monotonic
from typing import Any, NamedTuple

from fsbench.evaluation.problem import Problem
from fsbench.evaluation.scoring import Fit
from fsbench.execution.workers import Failure, WorkerPool, like_a_worker
from fsbench.methods.method import Method

from . import jobs
from .nesting import Nesting
from .space import KEEP_ALL, KEEP_NONE, Candidate, Space

Columns = tuple[int, ...]
DEFAULT_TIME_LIMIT = 60.0  # seconds for one fit of a method that is neither ours nor scikit-learn's


class Dropped(NamedTuple):
    """Why a method is no candidate any more.

    Attributes
    ----------
    reason : str
    cause : {"error", "memory", "time_limit"}
    limit : float or None
        The seconds that it was allowed.
    """

    reason: str
    cause: str
    limit: float | None


class UnfinishedError(Exception):
    """Work was left undone, because a method was dropped or the time ran out."""


class Evaluator:
    """The rankings and scores of all searches.

    Parameters
    ----------
    problem : Problem
    nesting : Nesting
    space : Space
    time_limit : float or None
        Seconds for one fit. By default only methods from outside fsbench and scikit-learn have a limit.

    Attributes
    ----------
    dropped : dict
        By "fs=NAME" or "classifier=NAME", why it was dropped.
    deadline : float
        The ``time.monotonic()`` at which work is given up.
    selector_limit : float
        A further bound on the seconds of one ranking.
    """

    def __init__(self, problem: Problem, nesting: Nesting, space: Space, time_limit: float | None) -> None:
        self.problem, self.nesting, self.space, self._time_limit = problem, nesting, space, time_limit
        self.dropped: dict[str, Dropped] = {}
        self.deadline = self.selector_limit = inf
        self._columns: dict[tuple, Columns] = {}
        self._fits: dict[tuple, list[Fit]] = {}

    @contextmanager
    def workers(self, n_workers: int) -> Iterator[None]:
        """Keep this many workers for the block. With 0, the work is done in the calling process."""
        self._pool = WorkerPool(n_workers)
        with ExitStack() as stack:
            if n_workers:
                self._map: Callable = stack.enter_context(ThreadPoolExecutor(n_workers)).map
            else:
                self._map = map
                stack.enter_context(like_a_worker())
            stack.enter_context(warnings.catch_warnings(action="ignore"))
            stack.callback(self._pool.close)
            yield

    @contextmanager
    def until(self, deadline: float) -> Iterator[None]:
        """Give up the block's work at this ``time.monotonic()``, and leave the block if it is unfinished."""
        self.deadline = deadline
        try:
            with suppress(UnfinishedError):
                yield
        finally:
            self.deadline = inf

    def limit(self, method: Method) -> float | None:
        """Return the seconds that one fit of a method may take."""
        own = self._time_limit or (inf if method.is_stock else DEFAULT_TIME_LIMIT)
        limit = min(own, self.selector_limit) if method.group == "fs" else own
        return None if limit == inf else limit

    def usable(self, methods: Mapping[str, Method]) -> list[str]:
        """Return the names of those that have not been dropped."""
        return [name for name, method in methods.items() if label(method) not in self.dropped]

    def columns(self, wanted: Sequence[tuple[int, Candidate]]) -> list[Columns]:
        """Return the columns that each candidate selects on its training set, best first."""
        fixed = {KEEP_ALL: tuple(range(self.space.n_features)), KEEP_NONE: ()}
        while missing := [
            (index, each)
            for index, each in sorted(wanted, key=lambda pair: pair[1].size)
            if each.fs not in fixed and (index, *each[:3]) not in self._columns
        ]:  # the largest size first, since it may bring the others
            largest = {(index, each.fs, repr(each.options)): (index, each) for index, each in missing}
            self._finish(self._rank, largest.values())
        return [fixed[c.fs] if c.fs in fixed else self._columns[index, *c[:3]] for index, c in wanted]

    def fits(
        self, wanted: Sequence[tuple[int, Method, Columns]], shuffled: Sequence[Columns] = ()
    ) -> list[list[Fit]]:
        """Return for each training set, classifier and columns what `jobs.score` sends."""
        keys = [(index, method, tuple(sorted(columns)), tuple(shuffled)) for index, method, columns in wanted]
        self._finish(self._score, [key for key in dict.fromkeys(keys) if key not in self._fits])
        return [self._fits[key] for key in keys]

    def _rank(self, index: int, candidate: Candidate) -> bool:
        def receive(columns: Columns) -> None:
            self._columns[index, candidate.fs, candidate.options, len(columns)] = columns

        method = self.space.selectors[candidate.fs]
        failure = self._run(method, receive, jobs.rank, index, candidate)
        if (index, *candidate[:3]) in self._columns:  # whatever became of the larger sizes
            return True
        return self._drop(method, failure or Failure(f"It did not select {candidate.size} columns."))

    def _score(self, *key: Any) -> bool:
        sent: list[Fit] = []
        if failure := self._run(key[1], sent.append, jobs.score, *key):
            return self._drop(key[1], failure)
        self._fits[key] = sent
        return True

    def _run(self, method: Method, receive: Callable, job: Callable, *arguments: Any) -> Failure | None:
        if label(method) in self.dropped or monotonic() >= self.deadline:
            return Failure("It was not started.", cause="time_limit")
        worker = self._pool.worker()
        if not worker.holds:
            if failure := worker.run(receive, jobs.hold, self.problem, self.nesting.sets, self.space):
                return failure
            worker.holds = self.problem.key
        limit = max(min(self.limit(method) or inf, self.deadline - monotonic()), 1e-3)
        can_be_kept = limit < inf and self._pool.n_workers  # nothing can stop the calling process
        return worker.run(receive, job, limit if can_be_kept else None, *arguments)

    def _drop(self, method: Method, failure: Failure) -> bool:
        reason, limit = " ".join(failure.summary.split()), self.limit(method)
        if failure.cause == "time_limit":
            if monotonic() >= self.deadline or limit is None:  # which is not this method's fault
                return False
            setting = "timeout" if limit == self.selector_limit else "time_limit"
            reason = f"One fit took more than {limit:.3g} s. Raise {setting} if it needs that long."
        self.dropped.setdefault(label(method), Dropped(reason, failure.cause, limit))
        return False

    def _finish(self, work: Callable[..., bool], arguments: Iterable[tuple]) -> None:
        if not all([*self._map(lambda each: work(*each), arguments)]):
            raise UnfinishedError


def label(method: Method) -> str:
    """Name a method as the command line does.

    Parameters
    ----------
    method : Method

    Returns
    -------
    str
        Such as "fs=mrmr".
    """
    return f"{method.group}={method.name}"
