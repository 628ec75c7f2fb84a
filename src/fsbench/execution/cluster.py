"""Runs tasks on a Dask cluster, whose threads each drive one worker process."""

import logging
import pickle
import uuid
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from operator import call
from typing import Any
from weakref import WeakKeyDictionary

import cloudpickle

from fsbench.errors import InputError
from fsbench.evaluation.problem import Problem
from fsbench.mapped import memory_mapped

from .plan import Finished, Work
from .tasks import Measured, Task, TaskRunner
from .workers import Failure

CONNECT_SECONDS = 10


def connect(scheduler: str) -> Any:
    """Connect to a Dask scheduler.

    Parameters
    ----------
    scheduler : str
        Its address.

    Returns
    -------
    distributed.Client
    """
    try:
        from distributed import Client
    except ImportError:
        raise InputError('scheduler needs Dask. Install the extra: pip install ".[dask]"') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from error


def run_on_dask(work: Work, client: Any) -> Finished:
    """Run tasks on a cluster. A lost worker's tasks are redone elsewhere.

    Parameters
    ----------
    work : iterator of (Problem, Task)
    client : distributed.Client

    Yields
    ------
    problem, task, outcomes
        In the order that they finish.
    """
    from distributed import as_completed

    sweep = uuid.uuid4().hex
    # The scheduler unpickles what it is sent. Bytes and standard functions spare it the need for fsbench.
    lease, load, run_task = (
        client.submit(pickle.loads, pickle.dumps(each)) for each in (_Lease(sweep), _load, _run_task)
    )
    running: dict[Any, tuple[Problem, Task]] = {}
    shipped: dict[str, Any] = {}
    finished = as_completed(loop=client.loop)
    numbered = enumerate(work)

    def top_up() -> None:
        nonlocal shipped
        window = 2 * sum(client.nthreads().values()) + 2  # asked each time, as batch jobs join late
        for number, (problem, task) in islice(numbered, max(window - len(running), 0)):
            if problem.key not in shipped:  # unlike scattered data, a task's result outlives its worker
                shipped = {problem.key: client.submit(call, load, cloudpickle.dumps(problem), pure=False)}
            arguments = lease, shipped[problem.key], pickle.dumps(task)
            future = client.submit(call, run_task, *arguments, pure=False, priority=-number)
            running[future] = problem, task
            finished.add(future)

    try:
        top_up()
        for future in finished:
            problem, task = running.pop(future)
            try:
                outcomes = future.result()
            except Exception as error:
                outcomes = [Failure.of(error)] * len(task.wanted)
            yield problem, task, outcomes
            top_up()
    except OSError as error:
        raise InputError(f"The Dask scheduler went away ({error}). The same command resumes.") from error
    finally:
        with suppress(Exception):
            client.cancel(list(running))
            client.run(_close, sweep)


@dataclass(eq=False)
class _Lease:
    """Dask drops it once the driver is gone, even if killed. Its runner goes too, and the idle processes."""

    sweep: str


_runners = WeakKeyDictionary[_Lease, TaskRunner]()  # on a Dask worker


def _load(problem: bytes) -> Problem:
    return memory_mapped(pickle.loads(problem))


def _run_task(lease: _Lease, problem: Problem, task: bytes) -> list[Measured | Failure]:
    return _runners.setdefault(lease, TaskRunner(n_workers=1)).run_task(problem, pickle.loads(task))


def _close(sweep: str) -> None:
    for lease, runner in list(_runners.items()):
        if lease.sweep == sweep:
            runner.close()
