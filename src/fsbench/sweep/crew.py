"""Workers, each tended by one thread. A pool of processes would lose all its tasks to one crash."""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from contextlib import closing
from typing import TypeVar

import psutil
from joblib import Parallel, cpu_count, delayed

from .worker import Worker

Result = TypeVar("Result")

IDLE_BYTES = 300_000_000  # of a worker's libraries

_started_early: list[Worker] = []


def start_early(n_workers: int | None, at_most: int) -> None:
    """Let workers load their libraries while the driver loads its own."""
    wanted = min(n_workers or affordable_workers(0), at_most)
    _started_early.extend([Worker() for _ in range(wanted - len(_started_early))])


def affordable_workers(n_values: int) -> int:
    """One per core, or fewer if the memory would not hold that many with this many floats each."""
    return max(min(cpu_count(), psutil.virtual_memory().available // (IDLE_BYTES + 8 * n_values)), 1)


class Crew:
    def __init__(self) -> None:
        self._workers: dict[int, Worker] = {}
        self._closed = False
        self._lock = threading.Lock()

    def worker(self) -> Worker:
        """The calling thread's worker, or a new one if that has died."""
        thread = threading.get_ident()
        with self._lock:
            if self._closed:
                raise CancelledError
            if thread not in self._workers or not self._workers[thread].alive:
                self._workers[thread] = _started_early.pop() if _started_early else Worker()
            return self._workers[thread]

    def map(
        self, tend: Callable[..., Result], work: Iterable[tuple], n_workers: int
    ) -> Generator[Result, None, None]:
        """Yield ``tend(*arguments)`` in any order, taking work only as threads fall free. Then close."""
        parallel = Parallel(
            n_workers,
            backend="threading",
            return_as="generator_unordered",
            pre_dispatch="n_jobs",
            batch_size=1,
        )
        results = parallel(delayed(tend)(*arguments) for arguments in work)
        with closing(results), closing(self):
            yield from results

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.kill()
