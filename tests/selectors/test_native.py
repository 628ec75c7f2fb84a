import threading

import pytest

from fsbench.selectors._kernels.native import kernel, map_blocks, require_memory


def test_blocks_cover_the_range_in_order_and_run_together():
    together = threading.Barrier(3, timeout=30)

    def work(start, stop):
        together.wait()
        return start, stop

    assert map_blocks(work, 10, 3) == [(0, 3), (3, 6), (6, 10)]


def test_an_error_in_another_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_blocks(lambda start, _: 1 / (start - 1), 2, 2)


def test_a_job_that_cannot_fit_says_what_it_needs():
    with pytest.raises(MemoryError, match=r"The job needs 1,000,000\.0 GB"):
        require_memory(1e15, "The job")


def test_a_kernel_with_nowhere_to_cache_still_runs():
    assert kernel(eval("lambda x: x + 1"))(1) == 2  # numba finds no cache folder for code without a file
