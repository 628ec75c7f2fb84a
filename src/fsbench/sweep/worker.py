"""A child process that can be stopped at any point, and whose death costs only the job it was doing."""

import ctypes
import multiprocessing
import pickle
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any, NamedTuple

import psutil
from joblib.externals.loky.backend import get_context

from fsbench.imports import import_for_good

_ONE_THREAD = dict.fromkeys(
    [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")]
    + ["VECLIB_MAXIMUM_THREADS", "LOKY_MAX_CPU_COUNT"],
    "1",
)
# glibc otherwise hands freed arrays back to the system and faults them in again, by rules that depend on
# what the process did before: the same fit would be timed differently from one moment to the next.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
_PR_SET_PDEATHSIG = 1

Send = Callable[[Any], None]


class Failure(NamedTuple):
    summary: str
    traceback: str = ""
    timed_out: bool = False

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        return cls(f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error)))


class Alarm(NamedTuple):
    """From a job: stop me this long from now. None switches it off."""

    seconds: float | None


class Done(NamedTuple):
    failure: Failure | None


class Worker:
    def __init__(self) -> None:
        context = get_context("loky")  # unlike spawn, it does not run the user's script again
        self.pipe, childs_end = context.Pipe()
        self.process = context.Process(
            target=_serve, args=(childs_end,), daemon=True, env=_ONE_THREAD | _KEEP_FREED_MEMORY
        )
        # Dask's workers are daemons, which may have no child.
        multiprocessing.current_process().daemon = False
        self.process.start()
        childs_end.close()
        self.alive = True
        self.holds: str | None = None  # the key of the data that it has been sent

    def run(self, receive: Send, job: Callable[..., None], *arguments: Any) -> Failure | None:
        """Call ``job(send, *arguments)`` there, and pass what it sends to ``receive`` here."""
        deadline = None
        try:
            self.pipe.send_bytes(pickle.dumps((job, arguments), pickle.HIGHEST_PROTOCOL))
            while self.pipe.poll(None if deadline is None else max(deadline - monotonic(), 0)):
                match message := self.pipe.recv():
                    case Done(failure):
                        return failure
                    case Alarm(seconds):
                        deadline = None if seconds is None else monotonic() + seconds
                    case _:
                        receive(message)
        except (EOFError, OSError):
            self.kill()
            return Failure(f"The worker crashed or ran out of memory (exit code {self.process.exitcode}).")
        self.kill()
        return Failure("The selector was stopped at time_limit.", timed_out=True)

    def kill(self) -> None:
        self.alive = False
        if self.process.is_alive():
            with suppress(psutil.Error):
                process = psutil.Process(self.process.pid)
                for each in [*process.children(recursive=True), process]:
                    with suppress(psutil.Error):
                        each.kill()
        self.process.join()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the driver's to handle
    if (
        sys.platform == "linux"
    ):  # die with the parent, even inside compiled code; elsewhere, at the next message
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    import_for_good("fsbench.sweep.jobs")
    warnings.simplefilter("ignore")
    with suppress(EOFError, OSError):
        pipe.send(Alarm(None))  # fails if the parent died before the request above
        while request := pipe.recv_bytes():
            try:
                job, arguments = pickle.loads(request)
                del request
                job(pipe.send, *arguments)
            except Exception as error:
                pipe.send(Done(Failure.of(error)))
            else:
                pipe.send(Done(None))
