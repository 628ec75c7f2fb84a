"""`fsbench run`: computes the cells that the store lacks."""

import re
from contextlib import ExitStack, closing
from functools import partial

from fsbench.digest import digest
from fsbench.errors import InputError
from fsbench.sweep.backends import Backend, connect, run_locally, run_on_dask
from fsbench.sweep.cell import Cell
from fsbench.sweep.crew import affordable_workers
from fsbench.sweep.plan import count_tasks, evaluate
from fsbench.sweep.records import to_record
from fsbench.sweep.worker import Failure
from fsbench.tracking.location import NothingStored
from fsbench.tracking.store import Store
from fsbench.tracking.sweeps import Sweep, find_stored

from .cells import make_cells
from .console import console, progress_bar
from .grid import Config
from .settings import CommandSettings
from .summary import Results, print_data_notes, print_next_steps, print_plan, print_results

COPIES = 7  # of its dataset that a worker holds while it preprocesses a fold


def run_sweep(grid: list[Config]) -> int:
    settings = CommandSettings(**grid[0])
    cells, unavailable = make_cells(grid)
    print_data_notes([cell.problem.dataset for cell in cells], unavailable)
    if not cells:
        raise InputError("No dataset could be loaded.")
    if settings.dry_run:
        print_plan(cells, _stored_so_far(cells, settings))
        return 0

    sweep = _name(grid[0], cells)
    with ExitStack() as stack:
        client = settings.scheduler and stack.enter_context(closing(connect(settings.scheduler)))
        store = Store(settings.tracking.uri, settings.tracking.experiment, create=True)
        stored = stack.enter_context(Sweep(store, sweep, console.print))
        reused = {} if settings.force else stored.reuse({cell.identity for cell in cells})
        results = {key: record.metrics for key, record in reused.items()}
        missing = [cell for cell in cells if cell.identity not in results]
        console.print(f"Sweep {sweep}: {len(missing):,} to compute, {len(results):,} already stored.")
        if missing:
            largest = max(cell.problem.dataset.X.size for cell in missing)
            n_workers = min(settings.workers or affordable_workers(COPIES * largest), count_tasks(missing))
            backend = (
                partial(run_on_dask, client=client) if client else partial(run_locally, n_workers=n_workers)
            )
            results |= _compute(missing, backend, settings.time_limit, stored)

    print_results(cells, results)
    print_next_steps(store, sweep)
    if failed := len(cells) - len(results):
        console.print(
            f"{failed:,} of {len(cells):,} cells failed. The same command retries them.", style="red"
        )
    return 1 if failed or unavailable else 0


def _compute(cells: list[Cell], backend: Backend, time_limit: float | None, sweep: Sweep) -> Results:
    results: Results = {}
    try:
        with (
            progress_bar("Computing") as show,
            closing(evaluate(cells, backend, time_limit, show)) as evaluated,
        ):
            for cell, outcome in evaluated:
                record = to_record(cell, outcome)
                sweep.put(record)
                if isinstance(outcome, Failure):
                    console.print(f"FAILED {cell.name}: {record.tags['error']}", style="red")
                else:
                    results[cell.identity] = record.metrics
    except BaseException:
        console.print(f"{len(results):,} finished cells are kept. The same command resumes.")
        raise
    return results


def _stored_so_far(cells: list[Cell], settings: CommandSettings) -> Results:
    """Changes nothing, and creates no store."""
    if settings.force:
        return {}
    try:
        store = Store(settings.tracking.uri, settings.tracking.experiment)
    except NothingStored:
        return {}
    found = find_stored(store, {cell.identity for cell in cells})
    return {key: record.metrics for key, record in found.items()}


def _name(config: Config, cells: list[Cell]) -> str:
    """The same for the same grid, so that a resumed sweep stays one sweep."""
    label = re.sub(r"\W", "_", config["choices"].get("study") or config["choices"]["dataset"])
    return f"{label}-{digest(sorted(cell.slot for cell in cells))[:6]}"
