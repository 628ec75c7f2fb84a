"""Groups cells into shared tasks, and gathers the tasks' outcomes back into cells."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from fsbench.evaluation.problem import Problem
from fsbench.methods.method import Method

from .tasks import Measured, Size, Task, TaskRunner
from .workers import Failure

Work = Iterator[tuple[Problem, Task]]
Finished = Generator[tuple[Problem, Task, list[Measured | Failure]], None, None]
Backend = Callable[[Work], Finished]  # takes tasks lazily and in order, and yields them as they finish
VALIDITY_EVERY = 3  # folds. Selecting among twice the columns in each would triple the selectors' time


@dataclass(frozen=True, eq=False)
class Computation:
    """What there is to compute for one cell.

    Attributes
    ----------
    problem : Problem
    selector : Method
    size : int or "auto"
    classifier : Method or None
    """

    problem: Problem
    selector: Method
    size: Size
    classifier: Method | None


Cell = TypeVar("Cell", bound=Computation)


def run_locally(work: Work, n_workers: int) -> Finished:
    """Run tasks on this machine.

    Parameters
    ----------
    work : iterator of (Problem, Task)
    n_workers : int
        With 0, tasks run in the calling process.

    Yields
    ------
    problem, task, outcomes
        In the order that they finish.
    """
    runner = TaskRunner(n_workers)
    return runner.map(lambda problem, task: (problem, task, runner.run_task(problem, task)), work)


def evaluate(
    cells: Iterable[Cell],
    backend: Backend,
    progress: Callable[[float], None] = lambda share: None,
    *,
    time_limit: float | None = None,
    validity: bool = False,
) -> Generator[tuple[Cell, list[Measured] | Failure], None, None]:
    """Compute cells, sharing all the work that they have in common.

    Parameters
    ----------
    cells : iterable of Computation
    backend : callable
        Such as ``partial(run_locally, n_workers=2)``.
    progress : callable
        Is given the share that is done.
    time_limit, validity
        As in ``Task``. Validity is measured in every third fold.

    Yields
    ------
    cell, outcome
        Each cell with its folds once it has them all, or with its first failure at once.
    """
    groups = _group(cells)
    unfinished: dict[Cell, dict[int, Measured]] = {cell: {} for group in groups.values() for cell in group}

    def tasks() -> Work:
        for (problem, selector), group in groups.items():
            for fold in range(problem.n_folds):
                # Made only when a worker is free, so that a failed cell costs no further folds.
                if wanted := dict.fromkeys((c.size, c.classifier) for c in group if c in unfinished):
                    with_noise = validity and fold % VALIDITY_EVERY == 0
                    yield problem, Task(fold, selector, list(wanted), time_limit, with_noise)

    done, total = 0, sum(cell.problem.n_folds for cell in unfinished)
    with closing(backend(tasks())) as finished:
        for problem, task, results in finished:
            outcomes = dict(zip(task.wanted, results, strict=True))
            for cell in filter(unfinished.__contains__, groups[problem, task.selector]):
                outcome, folds = outcomes[cell.size, cell.classifier], unfinished[cell]
                if isinstance(outcome, Failure):
                    done += problem.n_folds - len(unfinished.pop(cell))
                    yield cell, outcome
                    continue
                folds[task.fold] = outcome
                done += 1
                if len(folds) == problem.n_folds:
                    del unfinished[cell]
                    yield cell, [folds[index] for index in range(problem.n_folds)]
            progress(done / total)


def count_tasks(cells: Iterable[Computation]) -> int:
    """Return how many tasks these cells make, and so how many workers they can keep busy.

    Parameters
    ----------
    cells : iterable of Computation

    Returns
    -------
    int
    """
    return sum(problem.n_folds for problem, _ in _group(cells))


def _group(cells: Iterable[Cell]) -> Mapping[tuple[Problem, Method], list[Cell]]:
    """The largest data goes first, so that short tasks fill the cores at the end."""
    groups = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: (-cell.problem.dataset.X.size, cell.problem.key)):
        groups[cell.problem, cell.selector].append(cell)
    return groups
