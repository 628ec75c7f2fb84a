"""The run loop: reuses the cells that are stored, and computes and stores the rest."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from fsbench.digest import digest
from fsbench.execution.cluster import connect, run_on_dask
from fsbench.execution.plan import Backend, count_tasks, evaluate, run_locally
from fsbench.execution.workers import affordable_workers
from fsbench.mapped import release_pages
from fsbench.progress import progress_bar
from fsbench.record import Record
from fsbench.scratch import remove_abandoned_folders

from .cell import Cell
from .cells import run_names
from .settings import CommandSettings

if TYPE_CHECKING:
    from fsbench.tracking.store import Store

WORKER_BYTES_PER_VALUE = 4 * 8  # a worker holds a fold of its dataset, and the copies that a fit makes
# Up to this many folds in all, on tables of up to this many values, workers cost more than they gain.
SMALL_SWEEP, SMALL_TABLE = 50, 50_000


def run_sweep(
    cells: list[Cell],
    settings: CommandSettings,
    store: "Store | None",
    say: Callable[[str], None],
    *,
    progress: bool = True,
) -> list[Record]:
    """Bring every cell to a result.

    Parameters
    ----------
    cells : list of Cell
    settings : CommandSettings
    store : Store or None
        Where to look for finished cells, and to log the others.
    say : callable
        Is given a line to show, such as a cell's failure as soon as it happens.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    list of Record
        One for each cell, in their order.
    """
    remove_abandoned_folders()
    names = run_names(cells)
    # Copies of one table under two names are computed once.
    distinct = {cell.cache_key: cell for cell in reversed(cells)}
    records: dict[str, Record] = {}
    in_process = _runs_in_process(cells, settings)
    with ExitStack() as stack:
        if store:
            from fsbench.tracking.sweeps import Sweep

            # A thread that writes runs would slow the fits that are timed beside it.
            sweep = stack.enter_context(Sweep(store, sweep_name(cells), say, background=not in_process))
            records = {} if settings.force else sweep.reuse(set(distinct))
            to_compute = len(distinct) - len(records)
            say(f"Sweep {sweep_name(cells)}: {to_compute:,} to compute, {len(records):,} already stored.")
        if missing := [cell for key, cell in reversed(distinct.items()) if key not in records]:
            backend = stack.enter_context(_backend(missing, settings, in_process))
            show = stack.enter_context(progress_bar("Computing", shown=progress))
            try:
                evaluated = evaluate(
                    missing, backend, show, time_limit=settings.time_limit, validity=settings.validity
                )
                for cell, outcome in stack.enter_context(closing(evaluated)):
                    record = records[cell.cache_key] = cell.to_record(names[cell], outcome)
                    release_pages()
                    if store:
                        sweep.put(record)
                    if record.status != "finished":
                        say(f"FAILED {record.name}: {record.tags['error']}")
            except KeyboardInterrupt:
                if store:
                    say("The finished cells are kept. The same command resumes.")
                raise
    return [replace(records[cell.cache_key], name=names[cell], params=cell.params) for cell in cells]


def sweep_name(cells: list[Cell]) -> str:
    """Return a name that depends on the grid alone, so that a resumed sweep stays one sweep.

    Parameters
    ----------
    cells : list of Cell

    Returns
    -------
    str
    """
    from fsbench.tracking.sweeps import sweep_label

    choices = cells[0].config["choices"]
    label = sweep_label(choices.get("study") or choices["dataset"])
    return f"{label}-{digest(sorted(cell.config_keys[0] for cell in cells))[:6]}"


def describe_data(cells: list[Cell]) -> tuple[list[str], list[str]]:
    """Say how each table was read and split.

    Returns
    -------
    descriptions : list of str
    notes : list of str
        What was left out of a table or assumed about it, and which columns are likely leaks.
    """
    descriptions, notes = [], []
    for problem in dict.fromkeys(cell.problem for cell in cells):
        dataset = problem.dataset
        descriptions.append(f"{dataset.name}: {dataset.describe()}. {problem.split_reason}")
        notes += [f"{dataset.name}: {note}" for note in [*dataset.notes, *problem.notes]]
    return list(dict.fromkeys(descriptions)), list(dict.fromkeys(notes))


def describe_warnings(records: list[Record], limit: int = 5) -> list[str]:
    """Say each of the commonest warnings of these runs once, with how often it was raised.

    Parameters
    ----------
    records : list of Record
    limit : int
        How many to spell out.

    Returns
    -------
    list of str
    """
    fits, runs = Counter[str](), Counter[str]()
    for record in records:
        fits.update(record.warnings)
        runs.update(list(record.warnings))
    lines = [
        f"{text} ({count:,} times, in {runs[text]:,} of the {len(records):,} cells)"
        for text, count in fits.most_common(limit)
    ]
    return lines + [f"{len(fits) - limit:,} other warnings were raised."] * (len(fits) > limit)


def _runs_in_process(cells: list[Cell], settings: CommandSettings) -> bool:
    if settings.scheduler or settings.time_limit:
        return False
    if settings.workers is not None:
        return settings.workers == 0
    return sum(cell.problem.n_folds for cell in cells) <= SMALL_SWEEP and all(
        cell.problem.dataset.X.size <= SMALL_TABLE and all(method.is_stock for method in cell.methods)
        for cell in cells
    )


@contextmanager
def _backend(cells: list[Cell], settings: CommandSettings, in_process: bool) -> Iterator[Backend]:
    if settings.scheduler:
        with closing(connect(settings.scheduler)) as client:
            yield partial(run_on_dask, client=client)
        return
    largest = max(cell.problem.dataset.X.size for cell in cells)
    n_workers = min(
        settings.workers or affordable_workers(WORKER_BYTES_PER_VALUE * largest), count_tasks(cells)
    )
    yield partial(run_locally, n_workers=0 if in_process else n_workers)
