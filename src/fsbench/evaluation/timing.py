"""Timing that holds on a busy machine."""

from collections.abc import Callable
from pathlib import Path
from time import perf_counter, thread_time
from typing import Any, TypeVar

import numpy as np
from numba.core import event

Result = TypeVar("Result")

ENOUGH_SECONDS = 0.01  # work that has taken this long is not repeated
AGREEMENT = 0.1  # nor is work whose two fastest passes are this close
NEGLIGIBLE = 0.03  # the share of a pass that may go to loading compiled code
COMPILING = "numba:compiler_lock"  # the event of compiling, or of loading compiled code
_SCHEDULER_STATS = Path("/proc/thread-self/schedstat")
_HAS_SCHEDULER_STATS = _SCHEDULER_STATS.exists()


class Stopwatch:
    """Wall time, less the time spent queueing for a core where the system reports it (Linux).

    CPU time alone would miss a selector that waits for a subprocess or a GPU.

    Attributes
    ----------
    queued, cpu, wall : float
        The three clocks when it was made.
    """

    def __init__(self) -> None:
        self.queued, self.cpu, self.wall = _queued_seconds(), thread_time(), perf_counter()

    def seconds(self) -> float:
        """Return the time since it was made."""
        wall, cpu = perf_counter() - self.wall, thread_time() - self.cpu
        return max(wall - (_queued_seconds() - self.queued), min(cpu, wall))


def _queued_seconds() -> float:
    return int(_SCHEDULER_STATS.read_bytes().split()[1]) / 1e9 if _HAS_SCHEDULER_STATS else 0.0


def fastest(one_pass: Callable[[], list[float]]) -> np.ndarray:
    """Repeat a pass until its times are stable.

    Parameters
    ----------
    one_pass : callable
        Returns rising lap times.

    Returns
    -------
    ndarray
        The best time of each lap.
    """
    passes: list[list[float]] = []
    discarded = False
    while not _stable(sorted(laps[-1] for laps in passes)):
        compiling: list[float] = []
        with event.install_timer(COMPILING, compiling.append):
            laps = one_pass()
        if not discarded and sum(compiling) > NEGLIGIBLE * min(laps):
            discarded = True  # only once: code that compiles at every call has that cost
        else:
            passes.append(laps)
    return np.min(passes, axis=0)


def _stable(seconds: list[float]) -> bool:
    agreed = len(seconds) >= 2 and seconds[1] <= seconds[0] * (1 + AGREEMENT)
    return agreed or sum(seconds) >= ENOUGH_SECONDS


def timed(work: Callable[[Any], Result], prepare: Callable[[], Any]) -> tuple[Result, float]:
    """Time ``work(prepare())``.

    Parameters
    ----------
    work, prepare : callable

    Returns
    -------
    result : object
    seconds : float
        The stable time of ``work`` alone.
    """
    results: list[Result] = []

    def one_pass() -> list[float]:
        argument = prepare()
        watch = Stopwatch()
        result = work(argument)
        seconds = watch.seconds()
        results[:] = [result]
        return [seconds]

    seconds = float(fastest(one_pass)[0])
    return results[0], seconds
