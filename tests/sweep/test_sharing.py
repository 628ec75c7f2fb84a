import time
from collections import Counter
from concurrent.futures import CancelledError
from functools import partial

import psutil
import pytest
from commands import is_alive, wait_for
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

from fsbench.datasets import straight_line
from fsbench.evaluation.problem import Problem
from fsbench.methods import build_classifier, build_selector, builtin
from fsbench.selectors.base import Greedy
from fsbench.sweep import backends, jobs
from fsbench.sweep.cell import Cell
from fsbench.sweep.plan import evaluate
from fsbench.sweep.task import Pool
from fsbench.sweep.worker import Failure, Worker


@pytest.fixture(scope="module")
def cells():
    problem = Problem(straight_line(seed=0), "scaled", 3, 0, 0.1)
    selectors = [build_selector(name, builtin("fs", name), 0) for name in ("mrmr", "cmim", "random", "rfe")]
    classifiers = [build_classifier(name, builtin("classifier", name), 0) for name in ("nb", "knn")]
    return [Cell(problem, s, c, size, {}, {}) for s in selectors for c in classifiers for size in (1, 5)]


def findings(evaluated):
    return {
        cell.name: [
            (fold.order, fold.target.scores["log_loss"], fold.baseline.scores["log_loss"]) for fold in folds
        ]
        for cell, folds in evaluated
    }


@pytest.fixture(scope="module")
def alone(cells):
    """Each cell by the plain definition, with nothing shared."""
    expected = {}
    for cell in cells:
        expected[cell.name] = []
        for index in range(3):
            fold, selector = cell.problem.fold(index), clone(cell.selector.estimator)
            selector.set_params(n_features_to_select=cell.size)
            if cell.selector.name == "random":
                selector.set_params(random_state=index)
            order = tuple(selector.fit(fold.for_selector(), fold.y_train).order_)
            accuracies = [
                fold.score(cell.classifier.estimator, columns).scores["log_loss"]
                for columns in (order, range(122))
            ]
            expected[cell.name].append((order, *accuracies))
    return expected


def test_parallel_equals_alone(cells, alone):
    assert findings(evaluate(cells, partial(backends.run_locally, n_workers=2))) == alone


def test_serial_equals_alone_and_does_each_piece_of_work_once(cells, alone, monkeypatch):
    done, run = Counter(), Worker.run

    def counted(worker, receive, job, *arguments):
        pieces = [(*arguments[:2], subset) for subset in arguments[3]] if job is jobs.fit else [job]
        done.update(pieces)
        return run(worker, receive, job, *arguments)

    monkeypatch.setattr(Worker, "run", counted)
    assert findings(evaluate(cells, partial(backends.run_locally, n_workers=1))) == alone
    assert done.pop(jobs.hold) == 1
    assert done.pop(jobs.select) == 3 * (
        3 + 2
    )  # by fold: once for each nested selector, and RFE once per size
    assert set(done.values()) == {1}
    assert len(done) < 3 * 2 * (1 + 8)  # mRMR and CMIM share their first pick


def test_sizes_reached_before_the_time_limit_are_kept(cells):
    class Stalls(Greedy):
        def _picks(self, table):
            yield from range(3)
            time.sleep(600)

    stalls = build_selector("stalls", {"_target_": Stalls}, 0)
    grid = [Cell(cells[0].problem, stalls, None, size, {}, {}) for size in (2, 5)]
    outcomes = dict(evaluate(grid, partial(backends.run_locally, n_workers=1), time_limit=1))
    assert [fold.order for fold in outcomes[grid[0]]] == [(0, 1)] * 3
    assert outcomes[grid[1]].timed_out


def test_a_fit_that_fails_costs_only_its_own_size(cells):
    class Fussy(GaussianNB):
        def fit(self, X, y):
            assert X.shape[1] != 3
            return super().fit(X, y)

    fussy = build_classifier("fussy", {"_target_": Fussy}, 0)
    grid = [Cell(cells[0].problem, cells[0].selector, fussy, size, {}, {}) for size in (2, 3, 4)]
    outcomes = dict(evaluate(grid, partial(backends.run_locally, n_workers=1)))
    assert [isinstance(outcomes[cell], Failure) for cell in grid] == [False, True, False]


def test_a_closed_pool_starts_no_worker():
    pool = Pool()
    worker = pool.worker()
    pool.close()
    assert not worker.process.is_alive()
    with pytest.raises(CancelledError):
        pool.worker()


@pytest.mark.filterwarnings("ignore")
def test_dask_equals_alone_though_a_worker_is_killed(cells, alone, dask_cluster):
    with backends.connect(dask_cluster.scheduler_address) as client:
        evaluated = evaluate(cells, partial(backends.run_on_dask, client=client))
        first = next(evaluated)
        victim = psutil.Process(dask_cluster.workers[0].pid)
        children = victim.children()
        victim.kill()
        assert findings([first, *evaluated]) == alone
        wait_for(lambda: not any(map(is_alive, children)))
