import time
from collections import Counter
from concurrent.futures import CancelledError
from functools import partial

import psutil
import pytest
from commands import is_alive, wait_for
from sklearn.naive_bayes import GaussianNB

from fsbench.datasets import straight_line
from fsbench.evaluation.problem import Problem
from fsbench.evaluation.summary import FoldResult, summarise
from fsbench.execution import cluster, tasks
from fsbench.execution.plan import Computation, evaluate, run_locally
from fsbench.execution.workers import Failure, Worker, WorkerPool
from fsbench.methods.method import build_method
from fsbench.methods.sections import builtin
from fsbench.selectors.base import Greedy


@pytest.fixture(scope="module")
def cells():
    problem = Problem(straight_line(seed=0), "scaled", 3, 0, 0.1)
    selectors = [build_method("fs", name, builtin("fs", name)) for name in ("mrmr", "cmim", "random", "rfe")]
    classifiers = [build_method("classifier", name, builtin("classifier", name)) for name in ("nb", "knn")]
    return [Computation(problem, s, size, c) for s in selectors for c in classifiers for size in (1, 5)]


def findings(evaluated):
    return {cell: scores(cell.problem, [each.result for each in folds]) for cell, folds in evaluated}


def scores(problem, folds):
    per_fold = summarise(problem, folds).per_fold
    return (
        [fold.order for fold in folds],
        per_fold["balanced_accuracy"],
        per_fold["baseline_balanced_accuracy"],
    )


@pytest.fixture(scope="module")
def alone(cells):
    """Each cell by the plain definition, with nothing shared."""

    def one_fold(cell, index):
        fold, selector = cell.problem.fold(index), cell.selector.make(seed=index)
        selector.set_params(n_features_to_select=cell.size)
        order = tuple(selector.fit(fold.for_selector(), fold.y_train).order_)
        fits = [fold.measure(cell.classifier.make(0), columns) for columns in (order, range(122))]
        return FoldResult("here", order, 0, *fits)

    return {cell: scores(cell.problem, [one_fold(cell, index) for index in range(3)]) for cell in cells}


def test_parallel_equals_alone(cells, alone):
    assert findings(evaluate(cells, partial(run_locally, n_workers=2))) == alone


def test_serial_equals_alone_and_does_each_piece_of_work_once(cells, alone, monkeypatch):
    done, run = Counter(), Worker.run

    def counted(worker, receive, job, *arguments):
        pieces = [(*arguments[:2], subset) for subset in arguments[2]] if job is tasks._fit else [job]
        done.update(pieces)
        return run(worker, receive, job, *arguments)

    monkeypatch.setattr(Worker, "run", counted)
    assert findings(evaluate(cells, partial(run_locally, n_workers=0))) == alone
    assert done.pop(tasks._hold) == 1
    assert done.pop(tasks._select) == 3 * (
        3 + 2
    )  # by fold: once for each nested selector, and RFE once per size
    assert set(done.values()) == {1}
    assert len(done) < 3 * 2 * (1 + 8)  # mRMR and CMIM share their first pick


def test_sizes_reached_before_the_time_limit_are_kept(cells):
    class Stalls(Greedy):
        def _picks(self, table):
            yield from range(3)
            time.sleep(600)

    stalls = build_method("fs", "stalls", {"_target_": Stalls})
    grid = [Computation(cells[0].problem, stalls, size, None) for size in (2, 5)]
    outcomes = dict(evaluate(grid, partial(run_locally, n_workers=1), time_limit=1))
    assert [fold.result.order for fold in outcomes[grid[0]]] == [(0, 1)] * 3
    assert outcomes[grid[1]].cause == "time_limit"


def test_a_fit_that_fails_costs_only_its_own_size(cells):
    class Fussy(GaussianNB):
        def fit(self, X, y):
            assert X.shape[1] != 3
            return super().fit(X, y)

    fussy = build_method("classifier", "fussy", {"_target_": Fussy})
    grid = [Computation(cells[0].problem, cells[0].selector, size, fussy) for size in (2, 3, 4)]
    outcomes = dict(evaluate(grid, partial(run_locally, n_workers=0)))
    assert [isinstance(outcomes[cell], Failure) for cell in grid] == [False, True, False]


def test_a_closed_pool_starts_no_worker():
    pool = WorkerPool(1)
    worker = pool.worker()
    pool.close()
    assert not worker.process.is_alive()
    with pytest.raises(CancelledError):
        pool.worker()


@pytest.mark.filterwarnings("ignore")
def test_dask_equals_alone_though_a_worker_is_killed(cells, alone, dask_cluster):
    with cluster.connect(dask_cluster.scheduler_address) as client:
        evaluated = evaluate(cells, partial(cluster.run_on_dask, client=client))
        first = next(evaluated)
        victim = psutil.Process(dask_cluster.workers[0].pid)
        children = victim.children()
        victim.kill()
        assert findings([first, *evaluated]) == alone
        wait_for(lambda: not any(map(is_alive, children)))
