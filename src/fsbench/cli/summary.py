"""What `fsbench run` prints before and after the work."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from fsbench.datasets import Dataset, Unavailable
from fsbench.sweep.cell import Cell
from fsbench.tracking.location import Location
from fsbench.tracking.store import DEFAULT_EXPERIMENT, Store

from .console import console, print_table

Results = dict[str, dict[str, float]]  # metrics by cell identity
MAX_ROWS = 40
COLUMNS = {
    "n_selected": ("k", "{:.4g}".format),
    "fs_runtime_s": ("selection time", lambda s: f"{s * 1000:.3g} ms" if s < 0.9995 else f"{s:,.1f} s"),
    "balanced_accuracy": ("accuracy", "{:.3f}".format),
    "balanced_accuracy_change": ("accuracy change", "{:+.1%}".format),
    "train_time_change": ("training time saved", "{:+.0%}".format),
    "recovery": ("recovery", "{:.2f}".format),
}


def print_data_notes(datasets: Iterable[Dataset], unavailable: Iterable[Unavailable] = ()) -> None:
    for line in dict.fromkeys(
        f"{each.name}: {note}" for each in dict.fromkeys(datasets) for note in each.notes
    ):
        console.print(line, style="yellow")
    for each in unavailable:
        console.print(f"SKIPPED {each.name}: {each.reason}", style="red")


def print_plan(cells: list[Cell], stored: Results) -> None:
    missing = [cell for cell in cells if cell.identity not in stored]
    if missing:
        names = pd.DataFrame([cell.params for cell in missing]).groupby("dataset", sort=False)
        listed = names[["fs", "subset.value", "classifier"]].agg(lambda column: ",".join(column.unique()))
        print_table(listed.assign(cells=names.size()).reset_index())
    console.print(f"Dry run: {len(missing):,} to compute, {len(stored):,} already stored.")


def print_results(cells: list[Cell], results: Results) -> None:
    """One row per cell, or means over datasets and sizes where that would not fit on a screen."""
    done = [cell for cell in cells if cell.identity in results]
    if not done:
        return
    params = pd.DataFrame([cell.settings for cell in done]).rename(columns={"fs": "selector"})
    metrics = pd.DataFrame([results[cell.identity] for cell in done]).filter(COLUMNS)
    keys = _distinguishing(params)
    averaged = []
    for key in ("seed", "dataset", "subset.value"):
        if key in keys and len(params[keys].drop_duplicates()) > MAX_ROWS:
            keys.remove(key)
            averaged.append(key)
    table = metrics.groupby([params[key] for key in keys], sort=False, dropna=False).mean()
    shown = {
        COLUMNS[name][0]: column.map(COLUMNS[name][1], na_action="ignore") for name, column in table.items()
    }
    console.print()
    print_table(pd.DataFrame(shown).reset_index())
    notes = [f"Means over {' and '.join(averaged)}."] if averaged else []
    if "balanced_accuracy" in table:
        notes.append("Accuracy is balanced; changes are relative to using all features.")
    console.print(" ".join(notes), style="dim")


def _distinguishing(params: pd.DataFrame) -> list[str]:
    """The names, and those settings that differ by more than the name they belong to."""
    keys = ["dataset"] * (params["dataset"].nunique() > 1) + ["selector", "classifier"]
    for key in params.columns.drop(["dataset", "selector", "classifier"]):
        group = {"fs": "selector"}.get(prefix := key.split(".")[0], prefix)
        within = params[group] if group in ("dataset", "selector", "classifier") else [0] * len(params)
        if params[key].groupby(within).nunique().max() > 1:
            keys.append(key)
    return keys


def print_next_steps(store: Store, sweep: str) -> None:
    program = _program()
    elsewhere = [] if store.location == Location.resolve(None) else [f"tracking.uri={store.location}"]
    name = store.experiment.name
    experiment = [] if name == DEFAULT_EXPERIMENT else [f"tracking.experiment={name}"]
    console.print(f"\nStored in {store.location}, experiment {name}. Next:")
    console.print("  " + shlex.join([program, "report", f"sweep={sweep}", *elsewhere, *experiment]))
    if not store.location.is_server:
        console.print("  " + shlex.join([program, "ui", *elsewhere]))


def _program() -> str:
    """`make run` uses an environment that is not on the PATH."""
    script = shutil.which("fsbench", path=Path(sys.executable).parent)
    if shutil.which("fsbench") or not script:
        return "fsbench"
    return min(script, os.path.join(".", os.path.relpath(script)), key=len)  # noqa: PTH118
