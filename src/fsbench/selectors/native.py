"""Compiled kernels, and the threads and memory they may use."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numba
import psutil
from joblib import effective_n_jobs

Result = TypeVar("Result")

# Cached on disk between processes, and free of the GIL so that plain threads can run it in parallel.
kernel = partial(numba.njit, cache=True, nogil=True, error_model="numpy")


def map_blocks(work: Callable[[int, int], Result], size: int, n_jobs: int | None) -> list[Result]:
    """Call ``work(start, stop)`` on one block of ``range(size)`` per thread."""
    n_threads = min(effective_n_jobs(n_jobs), size)
    if n_threads <= 1:
        return [work(0, size)]
    starts, stops = zip(*pairwise(size * i // n_threads for i in range(n_threads + 1)), strict=True)
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, starts, stops))


def threads_for(nanoseconds: float, n_jobs: int | None) -> int:
    """Return how many of ``n_jobs`` threads a job of roughly this length can repay the start of."""
    return max(1, min(effective_n_jobs(n_jobs), int(nanoseconds / 400_000)))


def require_memory(n_bytes: float, purpose: str) -> None:
    """Refuse at once a job that cannot fit."""
    available = psutil.virtual_memory().available
    if n_bytes > available:
        raise MemoryError(
            f"{purpose} needs {n_bytes / 1e9:,.1f} GB of memory and {available / 1e9:,.1f} GB is free. "
            "Use fewer rows or columns, or another selector."
        )
