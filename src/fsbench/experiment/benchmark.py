"""``fsbench.benchmark``: tables and estimators in, a DataFrame out."""

import os
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import product
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from fsbench.datasets import Dataset, from_frame
from fsbench.datasets.options import TaskOption
from fsbench.errors import InputError
from fsbench.memory import frozen_gc
from fsbench.methods.sections import Section, builtin, builtin_names, named_sections
from fsbench.record import runs_table

from .cells import make_experiment
from .metric import name_for
from .settings import CommandSettings, Config, check_grid
from .sweep import describe_data, describe_warnings, run_sweep


@frozen_gc()
def benchmark(
    datasets: Any,
    selectors: Any,
    *,
    sizes: Any = None,
    classifiers: Any = "lda",
    metric: Any = None,
    folds: Any = 10,
    seed: int | Iterable[int] = 0,
    workers: int | None = None,
    task: TaskOption = "auto",
    split: str = "auto",
    preprocess: str = "scaled",
    time_limit: float | None = None,
    scheduler: str | None = None,
    track: bool | str = False,
    experiment: str | None = None,
    force: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Cross-validate every dataset × selector × subset size × classifier, as ``fsbench run`` does.

    Nothing is written unless ``track`` is set.

    Parameters
    ----------
    datasets : dict, list or one dataset
        Each is ``(X, y)``, ``(X, y, groups)``, a ``Dataset``, the path of a file or folder, or a built-in
        name such as "wine". A dict gives them names.
    selectors : dict, list or one selector
        Each is a built-in name such as "mrmr", a scikit-learn selector, an estimator with importances, or a
        function ``f(X, y)`` that scores the columns. A dict gives them names.
    sizes : list or one size, optional
        A whole number is a count of features, a float is a share of them, and "auto" lets the selector
        choose. By default, m^0.7 of m features.
    classifiers : dict, list or one classifier, default="lda"
        Each is a built-in name or a scikit-learn estimator. On a numeric target, a name gives its regressor.
        With None, each selector is fitted once on all rows and nothing is scored.
    metric : str, scorer, {name: scorer} or {task: name}, optional
        The metric that a report on the result uses. All of fsbench's metrics are measured anyway, and a
        scikit-learn scorer or its name adds a column.
    folds : int or splitter, default=10
        The number of folds, or any scikit-learn splitter.
    seed : int or list of int, default=0
        Drives the folds, generated data and every ``random_state`` that is None or at its default.
    workers : int, optional
        Worker processes. With 0 all runs in the calling process, where a debugger works. By default there is
        one per core, unless the job is too small to gain from them.
    task : {"auto", "classification", "regression"}, default="auto"
        The kind of target of the tables and files given.
    split : {"auto", "plain"}, default="auto"
        "auto" keeps copied rows and a subject's rows together, and validates forward in time where the rows
        follow a date. "plain" does none of this.
    preprocess : {"scaled", "binned"}, default="scaled"
    time_limit : float, optional
        Seconds that one fit of a selector or classifier may take.
    scheduler : str, optional
        The address of a Dask cluster to use in place of local workers.
    track : bool or str, default=False
        Log the cells to MLflow, and reuse those that it has. True is the store of ``fsbench run``, and a
        string is a tracking URI.
    experiment : str, optional
        The MLflow experiment to track in.
    force : bool, default=False
        Compute stored cells again.
    progress : bool, default=True
        Show how each table is read and split, and a progress bar, on standard error.

    Returns
    -------
    DataFrame
        One row per cell, with the columns of a report's results.csv. ``selected`` holds a list of column
        names for each fold. A cell that failed says so in ``status`` and ``error``, and is warned of.

    Raises
    ------
    fsbench.errors.InputError
        A ValueError that names the argument at fault.

    Examples
    --------
    >>> from fsbench import benchmark
    >>> runs = benchmark("wine", ["mrmr", "anova"], sizes=[2, 0.5], folds=3, progress=False)
    >>> runs[["fs", "n_selected"]].to_numpy().tolist()
    [['mrmr', 2.0], ['mrmr', 6.0], ['anova', 2.0], ['anova', 6.0]]
    >>> bool((runs["balanced_accuracy"] > 0.8).all())
    True
    """
    if (experiment or force) and not track:
        raise InputError("experiment and force concern stored runs, so they need track=True.")
    common: Config = {
        "metric": metric,
        "folds": folds,
        "split": split,
        "preprocess": {"mode": preprocess},
        "workers": workers,
        "time_limit": time_limit,
        "scheduler": scheduler,
        "force": force,
        "tracking": {"uri": None if isinstance(track, bool) else track, "experiment": experiment},
    }
    axes: dict[str, Any] = {
        "datasets": _dataset_sections(datasets, task),
        "selectors": named_sections("fs", selectors).items(),
        "sizes": [builtin("subset", "power")] if sizes is None else list(map(_subset, _listed(sizes))),
        "classifiers": named_sections("classifier", "none" if classifiers is None else classifiers).items(),
        "seed": _listed(seed),
    }
    if empty := [name for name, values in axes.items() if not values]:
        raise InputError(f"{empty[0]} is empty. Give at least one.")
    grid = [common | _cell_config(*combination) for combination in product(*axes.values())]
    check_grid(grid)
    settings, plan = CommandSettings.of(grid[0]), make_experiment(grid)

    def say(line: str) -> None:
        if progress:
            tqdm.write(line, sys.stderr)

    descriptions, notes = describe_data(plan.cells)
    for line in descriptions:
        say(line)
    _warn([*notes, *(f"Skipped: {line}" for line in [*plan.unavailable, *plan.skipped])])
    store = None
    if track:
        from fsbench.tracking.store import Store

        store = Store(settings.tracking.uri, settings.tracking.experiment, create=True)
    records = run_sweep(plan.cells, settings, store, say, progress=progress)
    errors = Counter(record.tags["error"] for record in records if record.status != "finished")
    _warn([f"{count:,} of {len(records):,} cells failed: {error}" for error, count in errors.items()])
    _warn(describe_warnings(records))
    runs = runs_table(records)
    return (
        runs if metric is None else runs.assign(metric=runs["task"].map(lambda task: name_for(metric, task)))
    )


def _cell_config(dataset: tuple, fs: tuple, subset: Section, classifier: tuple, seed: Any) -> Config:
    chosen = {"dataset": dataset, "fs": fs, "classifier": classifier}
    return {group: section for group, (_, section) in chosen.items()} | {
        "choices": {group: name for group, (name, _) in chosen.items()} | {"subset": subset["rule"]},
        "subset": subset,
        "seed": int(seed) if isinstance(seed, Integral) else seed,
        "changed": ["seed"] if seed else [],
    }


def _dataset_sections(given: Any, task: TaskOption) -> list[tuple[str, Section]]:
    if isinstance(given, Mapping):
        return [(str(name), _dataset_section(each, task, str(name))) for name, each in given.items()]
    items = [given] if _is_arrays(given) or not isinstance(given, list | tuple) else given
    names = [f"table{number}" if len(items) > 1 else "table" for number in range(1, len(items) + 1)]
    return [
        (name, _dataset_section(each, task, name if _is_arrays(each) else None))
        for name, each in zip(names, items, strict=True)
    ]


def _dataset_section(given: Any, task: TaskOption, name: str | None) -> Section:
    section: Section
    if _is_arrays(given):
        X, y, groups = [*given, None][:3]
        section = {"_target_": from_frame(X, y, groups, str(name), task=task).memory_mapped()}
    elif isinstance(given, Dataset):
        section = {"_target_": given}
    elif not isinstance(given, str | os.PathLike):
        raise InputError(
            f"A dataset is (X, y), a path or a built-in name, not a {type(given).__name__}. "
            "For a table with its target in one column, pass (table.drop(columns=target), table[target])."
        )
    elif given in builtin_names("dataset"):
        section = builtin("dataset", str(given))
    elif Path(given).expanduser().exists():
        section = {**builtin("dataset", "file"), "path": os.fspath(given)}
        section |= {} if task == "auto" else {"task": task}
    else:
        raise InputError(f"{given} is neither a file nor one of: {', '.join(builtin_names('dataset'))}.")
    return {**section, "_name_": name} if name else section


def _is_arrays(given: Any) -> bool:
    """Whether it is ``(X, y)`` or ``(X, y, groups)``, rather than a list of datasets."""
    if not isinstance(given, tuple | list) or len(given) not in (2, 3):
        return False
    return hasattr(given[0], "shape") or (isinstance(given, tuple) and isinstance(given[0], list))


def _subset(size: Any) -> Section:
    if isinstance(size, str) and size == "auto":
        return {"rule": "auto"}
    if isinstance(size, Integral) and not isinstance(size, bool) and int(size) >= 1:
        return {"rule": "count", "value": int(size)}
    if isinstance(size, Real) and not isinstance(size, Integral) and 0 < float(size) <= 1:
        return {"rule": "fraction", "value": float(size)}
    raise InputError(f'A size is a whole number from 1, a share up to 1.0 or "auto", not {size!r}.')


def _listed(value: Any) -> list[Any]:
    return list(value) if np.iterable(value) and not isinstance(value, str) else [value]


def _warn(lines: list[str]) -> None:
    for line in lines:
        warnings.warn(line, stacklevel=4)
