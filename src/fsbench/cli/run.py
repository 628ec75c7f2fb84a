"""`fsbench run`: runs a grid, and prints its results."""

import os
import re
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from fsbench.experiment.cell import Cell
from fsbench.experiment.cells import make_experiment
from fsbench.experiment.metric import name_for
from fsbench.experiment.settings import CommandSettings, Config
from fsbench.experiment.sweep import describe_data, describe_warnings, run_sweep, sweep_name
from fsbench.tracking.location import Location, NothingStored
from fsbench.tracking.store import DEFAULT_EXPERIMENT, Store
from fsbench.tracking.sweeps import find_stored

from .console import say
from .summary import print_plan, print_results


def run(grid: list[Config]) -> int:
    """Compute the cells that the store lacks, and print all results.

    Parameters
    ----------
    grid : list of dict

    Returns
    -------
    int
        The exit status: 1 if a cell failed or a dataset was unavailable.
    """
    settings, experiment = CommandSettings.of(grid[0]), make_experiment(grid)
    cells = experiment.cells
    descriptions, notes = describe_data(cells)
    say(*descriptions)
    say(*notes, *(f"SKIPPED {line}" for line in experiment.skipped), style="yellow")
    say(*(f"SKIPPED {line}" for line in experiment.unavailable), style="red")
    if settings.dry_run:
        _dry_run(cells, settings)
        return 0

    store = Store(settings.tracking.uri, settings.tracking.experiment, create=True)
    records = run_sweep(cells, settings, store, say)
    say(*describe_warnings(records), style="yellow")
    finished = {
        cell: record for cell, record in zip(cells, records, strict=True) if record.status == "finished"
    }
    metrics = {cell: name_for(settings.metric, cell.problem.task.name) for cell in finished}
    for metric in dict.fromkeys(metrics.values()):
        print_results({cell: finished[cell] for cell in finished if metrics[cell] == metric}, metric)
    _print_next_steps(store, sweep_name(cells), settings.metric)
    if failed := len(cells) - len(finished):
        say(f"{failed:,} of {len(cells):,} cells failed. The same command retries them.", style="red")
    return 1 if failed or experiment.unavailable else 0


def _dry_run(cells: list[Cell], settings: CommandSettings) -> None:
    """Changes nothing, and creates no store."""
    keys = {cell.cache_key for cell in cells}
    stored = {}
    if not settings.force:
        with suppress(NothingStored):
            stored = find_stored(Store(settings.tracking.uri, settings.tracking.experiment), keys)
    if missing := [cell for cell in cells if cell.cache_key not in stored]:
        print_plan(missing)
    say(f"Dry run: {len(keys) - len(stored):,} to compute, {len(stored):,} already stored.")


def _print_next_steps(store: Store, sweep: str, metric: Any) -> None:
    program, name = _program(), store.experiment.name
    where = [] if store.location == Location.resolve(None) else [f"tracking.uri={store.location}"]
    where += [] if name == DEFAULT_EXPERIMENT else [f"tracking.experiment={name}"]
    hint = ", with your password for ***" if str(store.location) != store.location.uri and where else ""
    chosen = ["metric=" + re.sub("[' ]", "", str(metric))] if metric else []  # a dict as Hydra reads it
    say(f"\nStored in {store.location}, experiment {name}. Next{hint}:")
    say("  " + shlex.join([program, "report", f"sweep={sweep}", *chosen, *where]))
    if not store.location.is_server:
        say("  " + shlex.join([program, "ui", *where]))


def _program() -> str:
    """`make run` uses an environment that is not on the PATH."""
    script = shutil.which("fsbench", path=Path(sys.executable).parent)
    if shutil.which("fsbench") or not script:
        return "fsbench"
    return min(script, os.path.join(".", os.path.relpath(script)), key=len)  # noqa: PTH118
