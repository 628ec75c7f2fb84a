"""What `fsbench run` prints of a grid: the plan of a dry run, and the table of results."""

import shutil
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable

import pandas as pd

from fsbench.evaluation.metrics import METRICS
from fsbench.experiment.cell import Cell
from fsbench.record import Record

from .console import print_table, say

MAX_ROWS = 40
MAX_WIDTH = 110
_NAMES = ["dataset", "fs", "classifier"]
# What a long table is averaged over, in this order, until it fits on a screen.
_AVERAGED = {"seed": "seeds", "dataset": "datasets", "subset.value": "sizes", "classifier": "classifiers"}


def print_plan(cells: list[Cell]) -> None:
    """List the values on each axis, once for all the datasets that share them.

    Parameters
    ----------
    cells : list of Cell
    """
    labels = _labels(cells)
    axes = dict.fromkeys(["fs", "subset", "subset.value", "classifier", *_varying_settings(labels)])
    alike = defaultdict(list)
    for dataset, own in labels.groupby("dataset", sort=False):
        values = tuple(", ".join(own[axis].dropna().unique()) for axis in axes)
        alike[values].append(str(dataset))
    width, indent = min(shutil.get_terminal_size().columns, MAX_WIDTH), max(map(len, axes)) + 4
    for values, datasets in alike.items():
        count = labels["dataset"].isin(datasets).sum()
        say(f"\n{count:,} {'cell' if count == 1 else 'cells'}:")
        for axis, text in zip(["dataset", *axes], [", ".join(datasets), *values], strict=True):
            start = f"  {axis}".ljust(indent)
            say(*textwrap.wrap(text, width, initial_indent=start, subsequent_indent=" " * indent))
    say("")


def print_results(results: dict[Cell, Record], metric: str) -> None:
    """Print one row per cell, or means where that would not fit on a screen.

    Parameters
    ----------
    results : dict of Cell to Record
        Finished cells.
    metric : str
        The one that judges them all.
    """
    columns, labels = _columns(metric), _labels(results)
    keys = [*_NAMES, *_varying_settings(labels)]
    if labels["dataset"].nunique() == 1:
        keys.remove("dataset")
    # A regression's errors are in the units of each dataset's target.
    has_units = metric != "r2" and any(cell.problem.task.name == "regression" for cell in results)
    averaged = []
    for key, noun in _AVERAGED.items():
        too_long = len(labels[keys].drop_duplicates()) > MAX_ROWS
        if too_long and key in keys and labels[key].nunique() > 1 and not (key == "dataset" and has_units):
            keys.remove(key)
            averaged.append(noun)
    metrics = pd.DataFrame([record.metrics for record in results.values()]).filter(columns)
    means = metrics.groupby([labels[key] for key in keys], sort=False, dropna=False).mean()
    shown = {
        heading: means[name].map(form, na_action="ignore")
        for name, (heading, form) in columns.items()
        if name in means
    }
    say("")
    print_table(pd.DataFrame(shown).reset_index().rename(columns={"fs": "selector", "subset.value": "size"}))
    if averaged:
        say(f"Means over {', '.join(averaged)}.", style="dim")
    if metric == "balanced_accuracy" and metric in means:
        say("Accuracy is balanced; changes are relative to using all features.", style="dim")


def _labels(cells: Iterable[Cell]) -> pd.DataFrame:
    labels = pd.DataFrame([cell.labels for cell in cells])
    labels["subset.value"] = labels["subset.value"].mask(labels["subset"] == "auto")
    return labels


def _varying_settings(labels: pd.DataFrame) -> list[str]:
    """The settings that vary, other than by following the choice that they belong to."""
    owners = {"split": "dataset", "subset.value": "subset"}
    varying = []
    for key in labels.columns.drop(_NAMES):
        owner = owners.get(key, key.partition(".")[0])
        has_owner = owner != key and owner in labels
        count = labels.groupby(owner)[key].nunique().max() if has_owner else labels[key].nunique()
        if count > 1:
            varying.append(key)
    return varying


def _columns(metric: str) -> dict[str, tuple[str, Callable[[float], str]]]:
    """The heading and the format of each metric that is shown."""
    is_accuracy = metric == "balanced_accuracy"
    label = METRICS[metric].label if metric in METRICS else metric
    return {
        "n_selected": ("k", lambda count: f"{round(count, 1):,g}"),
        "fs_runtime_s": ("selection time", _duration),
        metric: ("accuracy" if is_accuracy else label, _score),
        f"baseline_{metric}": ("with all features", _score),
        **({"balanced_accuracy_change": ("accuracy change", "{:+.1%}".format)} if is_accuracy else {}),
        "train_time_change": ("training time saved", "{:+.0%}".format),
        "recovery": ("recovery", "{:.2f}".format),
        "validity": ("validity", "{:.2f}".format),
    }


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"


def _score(value: float) -> str:
    if abs(value) < 0.01:
        return f"{value:.3g}"
    return f"{value:.3f}" if abs(value) < 1000 else f"{value:,.0f}"
