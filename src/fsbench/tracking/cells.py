"""Reads the current run of each cell."""

from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

from fsbench.errors import InputError
from fsbench.record import runs_table

from .layout import USED_BY, Run
from .store import Store

if TYPE_CHECKING:
    import pandas as pd


def read_runs(store: Store, *sweeps: str) -> "pd.DataFrame":
    """Read the cells of an experiment into a table.

    Parameters
    ----------
    store : Store
    *sweeps : str
        Only the cells of these sweeps. A name without its digest, such as a study's, stands for all the
        sweeps that start so.

    Returns
    -------
    pandas.DataFrame
        One row per cell, from its current run, with the columns of ``fsbench.record.runs_table``.
    """
    return runs_table(store.records(current_runs(store, *sweeps)))


def current_runs(store: Store, *sweeps: str) -> list[Run]:
    """Find the run of each cell that no other has superseded.

    Parameters
    ----------
    store : Store
    *sweeps : str
        As in ``read_runs``.

    Returns
    -------
    list of Run
        The oldest first. Each also belongs to the sweeps of the runs that it superseded.
    """
    runs = store.cells()
    sweep_tags: dict[str, dict[str, str]] = defaultdict(dict)
    # Runs of format 1 have no tag that says which is current. There the one last used is, even if deleted.
    latest: dict[str, Run] = {}
    for run in sorted(runs, key=lambda run: (run.last_used, run.start_ms)):
        for key in run.config_keys:
            sweep_tags[key] |= {USED_BY + name: str(time) for name, time in run.sweeps.items()}
            if not run.superseded:
                latest[key] = run
    current = [
        replace(run, tags={k: v for key in run.config_keys for k, v in sweep_tags[key].items()} | run.tags)
        for run in sorted(runs, key=lambda run: run.end_ms or run.start_ms)
        if not run.deleted and all(latest.get(key) is run for key in run.config_keys)
    ]
    if not sweeps:
        return current
    known = {name for run in current for name in _names(run)}
    if known and (unknown := sorted(set(sweeps) - known)):
        raise InputError(f"There is no sweep '{unknown[0]}'. Choose from: {', '.join(sorted(known))}.")
    return [run for run in current if _names(run).intersection(sweeps)]


def _names(run: Run) -> set[str]:
    return {name for sweep in run.sweeps for name in (sweep, sweep.partition("-")[0])}
