"""The threads of the linear algebra libraries."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # finding the libraries takes longer than a small fit


def blas_threads(n_jobs: int | None) -> AbstractContextManager:
    """Give BLAS ``n_jobs`` threads for a while. None leaves it as the user has set it."""
    if n_jobs is None:
        return nullcontext()
    return _controller().limit(limits=effective_n_jobs(n_jobs), user_api="blas")
