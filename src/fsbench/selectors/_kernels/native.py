"""Compiled kernels, and the threads and memory they may use."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from itertools import pairwise
from typing import Any, TypeVar

import numba
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

from fsbench.memory import available_memory

Result = TypeVar("Result")

_blas_controller = cache(ThreadpoolController)  # finding the libraries takes longer than a small fit


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile with numba: cached on disk, and free of the GIL so that plain threads run it in parallel."""
    if function is None:
        return partial(kernel, **options)
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(function, **{"cache": True, **options})
    except RuntimeError:  # neither the package's folder nor the user's cache folder can be written
        return numba.njit(function, **options)


def map_blocks(work: Callable[[int, int], Result], size: int, n_jobs: int | None) -> list[Result]:
    """Call ``work(start, stop)`` on one block of ``range(size)`` per thread."""
    n_threads = 1 if n_jobs == 1 else min(effective_n_jobs(n_jobs), size)
    if n_threads <= 1:
        return [work(0, size)]
    first, *others = pairwise(size * i // n_threads for i in range(n_threads + 1))
    futures = [_pool(os.getpid()).submit(work, *block) for block in others]
    return [work(*first), *(future.result() for future in futures)]


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool per process, since a fork inherits no threads. It starts a thread only when none is idle."""
    return ThreadPoolExecutor(max_workers=1024)


def threads_for(nanoseconds: float, n_jobs: int | None) -> int:
    """Return how many of ``n_jobs`` threads a job of roughly this length is worth waking."""
    shares = int(nanoseconds / 100_000)
    return min(effective_n_jobs(n_jobs), shares) if shares > 1 else 1


def blas_threads(n_jobs: int | None) -> AbstractContextManager:
    """Give BLAS ``n_jobs`` threads for a while. None leaves it as the user has set it."""
    if n_jobs is None:
        return nullcontext()
    return _blas_controller().limit(limits=effective_n_jobs(n_jobs), user_api="blas")


def require_memory(n_bytes: float, purpose: str) -> None:
    """Refuse at once a job that cannot fit."""
    if n_bytes < 1e7:  # asking the system would take as long as such a job
        return
    available = available_memory()
    if n_bytes > available:
        raise MemoryError(
            f"{purpose} needs {n_bytes / 1e9:,.1f} GB of memory and {available / 1e9:,.1f} GB is free. "
            "Use fewer rows or columns, or another selector."
        )
