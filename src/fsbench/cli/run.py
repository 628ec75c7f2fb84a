"""`fsbench run`: computes the cells that the store lacks."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from fsbench.digest import digest
from fsbench.errors import InputError
from fsbench.sweep.backends import Backend, connect, run_locally, run_on_dask
from fsbench.sweep.cell import Cell
from fsbench.sweep.crew import affordable_workers
from fsbench.sweep.plan import count_tasks, evaluate
from fsbench.sweep.records import to_record
from fsbench.sweep.worker import Failure
from fsbench.tracking.cells import in_sweep, reuse
from fsbench.tracking.location import NothingStored
from fsbench.tracking.outbox import Outbox
from fsbench.tracking.store import Store

from .cells import make_cells
from .console import console, progress_bar
from .grid import Config
from .settings import CommandSettings
from .summary import Results, print_data_notes, print_next_steps, print_plan, print_results

COPIES = 7  # of its dataset that a worker holds while it preprocesses a fold
INTERRUPT_PATIENCE = 2  # seconds given to storing finished cells after Ctrl-C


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
        stack.enter_context(_alone(store.state / f"{sweep}.lock"))
        outbox = Outbox(store)
        outbox.deliver()  # what an earlier command left
        _require_delivered(outbox)
        results = {} if settings.force else reuse(store, {cell.identity for cell in cells}, sweep)
        missing = [cell for cell in cells if cell.identity not in results]
        console.print(f"Sweep {sweep}: {len(missing):,} to compute, {len(results):,} already stored.")
        if missing:
            largest = max(cell.problem.dataset.X.size for cell in missing)
            n_workers = min(settings.workers or affordable_workers(COPIES * largest), count_tasks(missing))
            backend = (
                partial(run_on_dask, client=client) if client else partial(run_locally, n_workers=n_workers)
            )
            results |= _compute(missing, backend, settings.time_limit, outbox, sweep)

    print_results(cells, results)
    _require_delivered(outbox)
    print_next_steps(store, sweep)
    if failed := len(cells) - len(results):
        console.print(
            f"{failed:,} of {len(cells):,} cells failed. The same command retries them.", style="red"
        )
    return 1 if failed or unavailable else 0


def _compute(
    cells: list[Cell], backend: Backend, time_limit: float | None, outbox: Outbox, sweep: str
) -> Results:
    results: Results = {}
    outbox.start()
    try:
        with (
            progress_bar("Computing") as show,
            closing(evaluate(cells, backend, time_limit, show)) as evaluated,
        ):
            for cell, outcome in evaluated:
                record = to_record(cell, outcome)
                outbox.put(in_sweep(record, sweep))
                if isinstance(outcome, Failure):
                    console.print(f"FAILED {cell.name}: {record.tags['error']}", style="red")
                else:
                    results[cell.identity] = record.metrics
        with console.status("Storing the last runs"):
            outbox.stop()
    except BaseException:
        outbox.stop(INTERRUPT_PATIENCE)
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
    return reuse(store, {cell.identity for cell in cells}, sweep=None)


def _require_delivered(outbox: Outbox) -> None:
    if outbox.error:
        raise InputError(
            f"{outbox.error}\n{len(outbox.waiting()):,} results "
            f"are safe in {outbox.store.state}. The same command stores them once it works again."
        )


def _name(config: Config, cells: list[Cell]) -> str:
    """The same for the same grid, so that a resumed sweep stays one sweep."""
    label = re.sub(r"\W", "_", config["choices"].get("study") or config["choices"]["dataset"])
    return f"{label}-{digest(sorted(cell.slot for cell in cells))[:6]}"


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """Of two identical commands, the second waits and then finds the work done."""
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        console.print("The same sweep is running in another process. Waiting for it.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
