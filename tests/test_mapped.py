import gc
from multiprocessing import Pipe

import numpy as np
import pandas as pd
import psutil
import pytest
from scipy import sparse

from fsbench import benchmark, mapped


@pytest.fixture(autouse=True)
def every_table_is_large(monkeypatch):
    monkeypatch.setattr(mapped, "MIN_BYTES", 1)


def table():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 7))).add_prefix("x")
    return frame.assign(colour=pd.Categorical(["r", "g", None] * 100))


@pytest.mark.parametrize(
    "make", [table, lambda: sparse.random_array((50, 9), density=0.3, format="csr", rng=0)]
)
def test_a_table_is_the_same_mapped_released_and_sent(make):
    ours, theirs = Pipe()
    copy = mapped.memory_mapped(make())
    mapped.release_pages()
    mapped.prepare_to_send(copy)(ours)
    for each in (copy, mapped.receive(theirs)()):
        assert each.equals(make()) if isinstance(each, pd.DataFrame) else (each != make()).nnz == 0


def test_the_receiver_shares_the_file_but_cannot_change_it():
    ours, theirs = Pipe()
    copy = mapped.memory_mapped(np.zeros(10_000))
    assert mapped.memory_mapped(copy) is copy
    mapped.prepare_to_send(copy)(ours)
    received = mapped.receive(theirs)()
    copy[0], received[-1] = 1, 2
    assert (received[0], copy[-1]) == (1, 0)


def test_the_file_goes_with_its_table():
    gc.collect()
    before = psutil.Process().num_fds()
    mapped.memory_mapped(table())
    gc.collect()
    assert psutil.Process().num_fds() <= before


def test_workers_score_a_mapped_table_as_the_caller_does():
    X = table()
    here, there = (
        benchmark((X, X["x0"] > X["x1"]), "mi", folds=2, workers=workers, progress=False)
        for workers in (0, 1)
    )
    assert here["fold_log_loss"].item() == pytest.approx(there["fold_log_loss"].item())
