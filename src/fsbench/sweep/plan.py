"""Groups cells into shared tasks, and gathers the tasks' outcomes back into cells."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable
from contextlib import closing

from fsbench.evaluation.summary import FoldResult

from .backends import Backend, Work
from .cell import Cell
from .task import Task
from .worker import Failure

Evaluated = tuple[Cell, list[FoldResult] | Failure]


def evaluate(
    cells: Iterable[Cell],
    backend: Backend,
    time_limit: float | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Generator[Evaluated, None, None]:
    """Yield each cell with its folds once it has them all, or with its first failure at once."""
    groups = _group(cells)
    unfinished: dict[Cell, dict[int, FoldResult]] = {cell: {} for group in groups.values() for cell in group}

    def tasks() -> Work:
        for group in groups.values():
            problem, selector = group[0].problem, group[0].selector
            for fold in range(problem.n_folds):
                # Made only when a worker is free, so that a failed cell costs no further folds.
                if live := [cell for cell in group if cell in unfinished]:
                    methods = {selector, *(cell.classifier for cell in live if cell.classifier)}
                    pickled = {method.key: method.pickled for method in methods}
                    wanted = list(dict.fromkeys(map(_wanted, live)))
                    yield (
                        problem,
                        Task(fold, selector.key, selector.estimator.nested, wanted, pickled, time_limit),
                    )

    done, total = 0, sum(cell.problem.n_folds for cell in unfinished)
    with closing(backend(tasks())) as finished:
        for problem, task, outcomes in finished:
            for cell in groups[problem.key, task.selector]:
                if cell not in unfinished:
                    continue
                outcome, folds = outcomes[_wanted(cell)], unfinished[cell]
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


def count_tasks(cells: Iterable[Cell]) -> int:
    return sum(group[0].problem.n_folds for group in _group(cells).values())


def _group(cells: Iterable[Cell]) -> dict[tuple[str, str], list[Cell]]:
    """By problem and selector. The largest data goes first, so that short tasks fill the cores at the end."""
    groups = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: (-cell.problem.dataset.X.size, cell.problem.key)):
        groups[cell.problem.key, cell.selector.key].append(cell)
    return groups


def _wanted(cell: Cell) -> tuple[int, str | None]:
    return cell.size, cell.classifier.key if cell.classifier else None
