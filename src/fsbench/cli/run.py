"""`fsbench run`: runs a grid, and prints its results."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from fsbench.evaluation.metrics import METRICS
from fsbench.experiment.cell import Cell
from fsbench.experiment.cells import make_experiment
from fsbench.experiment.metric import name_for
from fsbench.experiment.settings import CommandSettings, Config
from fsbench.experiment.sweep import describe_data, describe_warnings, run_sweep, sweep_name
from fsbench.record import Record
from fsbench.tracking.location import Location, NothingStored
from fsbench.tracking.store import DEFAULT_EXPERIMENT, Store
from fsbench.tracking.sweeps import find_stored

from .console import print_table, say

MAX_ROWS = 40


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
        _print_plan(cells, settings)
        return 0

    store = Store(settings.tracking.uri, settings.tracking.experiment, create=True)
    records = run_sweep(cells, settings, store, say)
    say(*describe_warnings(records), style="yellow")
    finished = {
        cell: record for cell, record in zip(cells, records, strict=True) if record.status == "finished"
    }
    metrics = {cell: name_for(settings.metric, cell.problem.task.name) for cell in finished}
    for metric in dict.fromkeys(metrics.values()):
        _print_results({cell: finished[cell] for cell in finished if metrics[cell] == metric}, metric)
    _print_next_steps(store, sweep_name(cells), settings.metric)
    if failed := len(cells) - len(finished):
        say(f"{failed:,} of {len(cells):,} cells failed. The same command retries them.", style="red")
    return 1 if failed or experiment.unavailable else 0


def _print_plan(cells: list[Cell], settings: CommandSettings) -> None:
    """Changes nothing, and creates no store."""
    keys = {cell.cache_key for cell in cells}
    try:
        stored = (
            {}
            if settings.force
            else find_stored(Store(settings.tracking.uri, settings.tracking.experiment), keys)
        )
    except NothingStored:
        stored = {}
    if missing := [cell.labels for cell in cells if cell.cache_key not in stored]:
        names = pd.DataFrame(missing).groupby("dataset", sort=False)
        listed = names[["fs", "subset.value", "classifier"]].agg(lambda column: ",".join(column.unique()))
        print_table(listed.assign(cells=names.size()).reset_index())
    say(f"Dry run: {len(keys) - len(stored):,} to compute, {len(stored):,} already stored.")


def _print_results(results: dict[Cell, Record], metric: str) -> None:
    """One row per cell, or means over datasets and sizes where that would not fit on a screen."""
    is_accuracy = metric == "balanced_accuracy"
    columns: dict[str, tuple[str, Callable[[float], str]]] = {
        "n_selected": ("k", "{:.4g}".format),
        "fs_runtime_s": ("selection time", lambda s: f"{s * 1000:.3g} ms" if s < 0.9995 else f"{s:,.1f} s"),
        metric: (
            "accuracy" if is_accuracy else METRICS[metric].label if metric in METRICS else metric,
            _score,
        ),
        f"baseline_{metric}": ("with all features", _score),
        **({"balanced_accuracy_change": ("accuracy change", "{:+.1%}".format)} if is_accuracy else {}),
        "train_time_change": ("training time saved", "{:+.0%}".format),
        "recovery": ("recovery", "{:.2f}".format),
        "validity": ("validity", "{:.2f}".format),
    }
    labels = pd.DataFrame([cell.labels for cell in results]).rename(columns={"fs": "selector"})
    metrics = pd.DataFrame([record.metrics for record in results.values()]).filter(columns)
    keys, averaged = _distinguishing(labels), []
    has_units = metric in ("rmse", "mae")  # which differ between datasets
    for key in ("seed", "subset.value") if has_units else ("seed", "dataset", "subset.value"):
        if key in keys and len(labels[keys].drop_duplicates()) > MAX_ROWS:
            keys.remove(key)
            averaged.append(key)
    table = metrics.groupby([labels[key] for key in keys], sort=False, dropna=False).mean()
    shown = {
        columns[name][0]: column.map(columns[name][1], na_action="ignore") for name, column in table.items()
    }
    say("")
    print_table(pd.DataFrame(shown).reset_index())
    notes = [f"Means over {' and '.join(averaged)}."] if averaged else []
    if is_accuracy and metric in table:
        notes.append("Accuracy is balanced; changes are relative to using all features.")
    say(" ".join(notes), style="dim")


def _score(value: float) -> str:
    return (
        f"{value:.3f}"
        if 0.01 <= abs(value) < 1000
        else f"{value:,.0f}"
        if abs(value) >= 1
        else f"{value:.3g}"
    )


def _distinguishing(labels: pd.DataFrame) -> list[str]:
    """The names, and those settings that differ by more than the name they belong to."""
    names = ["dataset", "selector", "classifier"]
    keys = names[1:] if labels["dataset"].nunique() == 1 else list(names)
    for key in labels.columns.drop(names):
        owner = {"fs": "selector", "split": "dataset"}.get(prefix := key.split(".")[0], prefix)
        within = labels[owner] if owner in names else [0] * len(labels)
        if labels[key].groupby(within).nunique().max() > 1:
            keys.append(key)
    return keys


def _print_next_steps(store: Store, sweep: str, metric: Any) -> None:
    program, name = _program(), store.experiment.name
    where = [] if store.location == Location.resolve(None) else [f"tracking.uri={store.location}"]
    where += [] if name == DEFAULT_EXPERIMENT else [f"tracking.experiment={name}"]
    hint = ", with your password for ***" if str(store.location) != store.location.uri and where else ""
    chosen = (
        [f"metric={metric}".replace("'", "").replace(" ", "")] if metric else []
    )  # a dict, as Hydra reads it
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
