"""Where jobs run: in child processes that can be stopped at any point, or in the calling process."""

import ctypes
import multiprocessing
import random
import signal
import sys
import threading
import traceback
import warnings
from bdb import BdbQuit
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import starmap
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any, Literal, NamedTuple, Self, TypeVar

import numpy as np
import psutil
from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky.backend import get_context
from numba.core import event
from threadpoolctl import threadpool_limits

from fsbench import mapped
from fsbench.evaluation.timing import COMPILING
from fsbench.memory import available_memory, import_and_freeze_gc

Result = TypeVar("Result")
Send = Callable[[Any], None]

IDLE_BYTES = 300_000_000  # of a worker's libraries
_ONE_THREAD = dict.fromkeys(
    [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")]
    + ["VECLIB_MAXIMUM_THREADS", "LOKY_MAX_CPU_COUNT"],
    "1",
)
# glibc otherwise hands freed arrays back to the system and faults them in again, by rules that depend on
# what the process did before: the same fit would be timed differently from one moment to the next.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
_PR_SET_PDEATHSIG = 1


class Failure(NamedTuple):
    """Why a job did not finish.

    Attributes
    ----------
    summary, traceback : str
    cause : {"error", "memory", "time_limit"}
    """

    summary: str
    traceback: str = ""
    cause: Literal["error", "memory", "time_limit"] = "error"

    @classmethod
    def of(cls, error: BaseException) -> Self:
        """Describe an exception."""
        text = f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error))
        return cls(*text, "memory" if isinstance(error, MemoryError) else "error")


class _Alarm(NamedTuple):
    """From a job: stop me this long from now. None switches it off."""

    seconds: float | None
    what: str = ""


class _Done(NamedTuple):
    failure: Failure | None


class Context(NamedTuple):
    """A job's first argument.

    Attributes
    ----------
    send : callable
        Passes a message to whoever asked for the job.
    state : dict
        Lasts from one job of a worker to the next.
    """

    send: Send
    state: dict[str, Any]

    @contextmanager
    def time_limit(self, seconds: float | None, what: str) -> Iterator[None]:
        """Have the worker killed, and ``what`` named as the cause, if the block takes longer than this."""
        if seconds is None:
            yield
            return
        countdown = _Countdown(self.send, _Alarm(seconds, what))
        countdown.on_end()
        try:
            with event.install_listener(COMPILING, countdown):
                yield
        finally:
            countdown.on_start()


class _Countdown(event.Listener):
    """Stands still while numba compiles, which is not the method's time. Compilations nest."""

    def __init__(self, send: Send, alarm: _Alarm) -> None:
        self.send, self.alarm, self.pauses, self.spent = send, alarm, 1, 0.0

    def on_start(self, _: event.Event | None = None) -> None:
        self.pauses += 1
        if self.pauses == 1:
            self.spent += monotonic()
            self.send(_Alarm(None))

    def on_end(self, _: event.Event | None = None) -> None:
        self.pauses -= 1
        if self.pauses == 0:
            self.send(_Alarm((self.alarm.seconds or 0) - self.spent, self.alarm.what))
            self.spent -= monotonic()


class Worker:
    """Runs jobs in the calling process, where a debugger can follow them.

    Attributes
    ----------
    holds : str or None
        The key of the data that it was last sent.
    """

    def __init__(self) -> None:
        self.alive = True
        self.holds: str | None = None
        self._state: dict[str, Any] = {}

    def run(self, receive: Send, job: Callable[..., None], *arguments: Any) -> Failure | None:
        """Call ``job(context, *arguments)``, pass what it sends to ``receive``, and return any failure."""
        try:
            job(Context(receive, self._state), *arguments)
        except BdbQuit:
            raise
        except Exception as error:
            return Failure.of(error)
        return None

    def stop(self) -> None:
        """End it for good."""
        self.alive = False
        self._state.clear()


class WorkerProcess(Worker):
    """Runs jobs in a single-threaded child process, whose death costs only the job it was doing.

    Attributes
    ----------
    process : multiprocessing.Process
    """

    def __init__(self) -> None:
        super().__init__()
        context = get_context("loky")  # unlike spawn, it does not run the user's script again
        self.pipe, childs_end = context.Pipe()
        self.process = context.Process(
            target=_serve, args=(childs_end,), daemon=True, env=_ONE_THREAD | _KEEP_FREED_MEMORY
        )
        # Dask's workers are daemons, which may have no child.
        multiprocessing.current_process().daemon = False
        self.process.start()
        childs_end.close()

    def run(self, receive: Send, job: Callable[..., None], *arguments: Any) -> Failure | None:
        """Run a job in the child, which is killed if the job passes its time limit."""
        alarm, since = _Alarm(None), 0.0
        try:
            send_request = mapped.prepare_to_send((job, arguments))
        except Exception as error:
            return Failure(f"It cannot be sent to a worker process ({error}). Use workers=0.")
        try:
            send_request(self.pipe)
            del send_request
            while self.pipe.poll(alarm.seconds and max(since + alarm.seconds - monotonic(), 0)):
                match message := self.pipe.recv():
                    case _Done(failure):
                        return failure
                    case _Alarm():
                        alarm, since = message, monotonic()
                    case _:
                        receive(message)
        except (EOFError, OSError):
            self.stop()
            return Failure(f"The worker crashed or ran out of memory (exit code {self.process.exitcode}).")
        self.stop()
        return Failure(f"The {alarm.what} was stopped at time_limit.", cause="time_limit")

    def stop(self) -> None:
        """Kill the child, and any processes that it started."""
        super().stop()
        if self.process.is_alive():
            with suppress(psutil.Error):
                process = psutil.Process(self.process.pid)
                for each in [*process.children(recursive=True), process]:
                    with suppress(psutil.Error):
                        each.kill()
        self.process.join()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the driver's to handle
    # Die with the parent, even inside compiled code. Elsewhere that happens at the next message.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    import_and_freeze_gc("fsbench.execution.tasks")
    warnings.simplefilter("ignore")
    worker = Worker()
    with suppress(EOFError, OSError):
        pipe.send(_Alarm(None))  # fails if the parent died before the request above
        while True:
            pipe.send(_Done(worker.run(pipe.send, _run_request, mapped.receive(pipe))))


def _run_request(context: Context, unpickle: Callable[[], Any]) -> None:
    job, arguments = unpickle()
    job(context, *arguments)


class WorkerPool:
    """A pool of workers, each driven by one thread. A standard pool would lose all its tasks to one crash.

    Parameters
    ----------
    n_workers : int
        The number of worker processes. With 0, jobs run in the calling process.
    """

    def __init__(self, n_workers: int) -> None:
        self.n_workers = n_workers
        self._workers: dict[int, Worker] = {}
        self._closed = False
        self._lock = threading.Lock()

    def worker(self) -> Worker:
        """Return the calling thread's worker, or a new one if that has died."""
        thread = threading.get_ident()
        with self._lock:
            if self._closed:
                raise CancelledError
            if thread not in self._workers or not self._workers[thread].alive:
                self._workers[thread] = WorkerProcess() if self.n_workers else Worker()
            return self._workers[thread]

    def map(self, function: Callable[..., Result], work: Iterable[tuple]) -> Generator[Result, None, None]:
        """Yield ``function(*arguments)`` in any order, taking work only as threads fall free. Then close."""
        if not self.n_workers:
            with closing(self), like_a_worker():
                yield from starmap(function, work)
            return
        parallel = Parallel(
            self.n_workers, "threading", return_as="generator_unordered", pre_dispatch="n_jobs", batch_size=1
        )
        results = parallel(delayed(function)(*arguments) for arguments in work)
        with closing(results), closing(self):
            yield from results

    def close(self) -> None:
        """Stop every worker, and start no more."""
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.stop()


@contextmanager
def like_a_worker() -> Iterator[None]:
    """Use one thread, and afterwards give the caller back the global random generators that jobs seed.

    Yields
    ------
    None
    """
    with ExitStack() as stack, threadpool_limits(1), parallel_config("sequential"):
        stack.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        stack.callback(random.setstate, random.getstate())
        yield


def affordable_workers(bytes_each: int) -> int:
    """Return one worker per core, or fewer if the memory would not hold so many with this much data.

    Parameters
    ----------
    bytes_each : int

    Returns
    -------
    int
    """
    return max(min(cpu_count(), available_memory() // (IDLE_BYTES + bytes_each)), 1)
