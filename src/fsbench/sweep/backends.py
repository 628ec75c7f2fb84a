"""Where tasks run. Each backend takes them lazily, in order, and yields their outcomes as they finish."""

import logging
import pickle
import uuid
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

from fsbench.errors import InputError
from fsbench.evaluation.problem import Problem

from .task import Outcomes, Pool, Task
from .worker import Failure

Work = Iterator[tuple[Problem, Task]]
Finished = Generator[tuple[Problem, Task, Outcomes], None, None]
Backend = Callable[[Work], Finished]

CONNECT_SECONDS = 10


def run_locally(work: Work, n_workers: int) -> Finished:
    pool = Pool()
    return pool.map(lambda problem, task: (problem, task, pool.execute(problem, task)), work, n_workers)


def connect(scheduler: str) -> Any:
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
    from distributed import as_completed

    sweep = uuid.uuid4().hex
    lease = client.submit(_Lease, sweep)
    running: dict[Any, tuple[Problem, Task]] = {}
    shipped: dict[str, Any] = {}
    finished = as_completed(loop=client.loop)
    numbered = enumerate(work)

    def top_up() -> None:
        nonlocal shipped
        window = 2 * sum(client.nthreads().values()) + 2  # asked each time, as batch jobs join late
        for number, (problem, task) in islice(numbered, max(window - len(running), 0)):
            if problem.key not in shipped:  # unlike scattered data, a task's result outlives its worker
                shipped = {problem.key: client.submit(pickle.loads, pickle.dumps(problem), pure=False)}
            future = client.submit(_execute, lease, shipped[problem.key], task, pure=False, priority=-number)
            running[future] = problem, task
            finished.add(future)

    try:
        top_up()
        for future in finished:
            problem, task = running.pop(future)
            try:
                outcomes = future.result()
            except Exception as error:
                outcomes = dict.fromkeys(task.wanted, Failure.of(error))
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
    """Dask drops it once the driver is gone, even if killed. Its pool goes too, and the idle processes."""

    sweep: str


_pools = WeakKeyDictionary[_Lease, Pool]()  # on a Dask worker


def _execute(lease: _Lease, problem: Problem, task: Task) -> Outcomes:
    return _pools.setdefault(lease, Pool()).execute(problem, task)


def _close(sweep: str) -> None:
    for lease, pool in list(_pools.items()):
        if lease.sweep == sweep:
            pool.close()
