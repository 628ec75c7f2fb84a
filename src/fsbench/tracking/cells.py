"""Reads stored cells back, and keeps track of which sweeps they belong to."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd
from mlflow.entities import Run

from fsbench.errors import InputError
from fsbench.record import FORMAT_VERSION, Record, now_ms

from .store import Store

USED_BY = "fsbench.used_by."  # followed by a sweep's name; the value is the time
NUMERIC_PARAMS = ("subset.value", "seed", "folds", "noise.labels", "noise.drop_irrelevant")


class Stored(NamedTuple):
    run_id: str
    identity: str
    slot: str
    finished: bool
    used: dict[str, int]

    @property
    def last_used(self) -> int:
        return max(self.used.values(), default=0)


def in_sweep(record: Record, sweep: str) -> Record:
    return replace(record, tags=record.tags | {"sweep": sweep, USED_BY + sweep: str(record.time_ms)})


def reuse(store: Store, identities: set[str], sweep: str | None) -> dict[str, dict[str, float]]:
    """The metrics of those cells that are finished. With ``sweep``, they count as its cells from now on."""
    found: dict[str, tuple[Stored, dict[str, float]]] = {}
    latest: dict[str, int] = {}
    for cell, run in _cells(store):
        latest[cell.slot] = max(latest.get(cell.slot, 0), cell.last_used)
        wanted = cell.finished and cell.identity in identities
        if wanted and (cell.identity not in found or cell.last_used > found[cell.identity][0].last_used):
            found[cell.identity] = cell, run.data.metrics
    for cell, _ in found.values():
        # An older run is the current one again when an edit has been undone.
        if sweep and (sweep not in cell.used or cell.last_used < latest[cell.slot]):
            store.tag(cell.run_id, USED_BY + sweep, str(now_ms()))
    return {identity: metrics for identity, (_, metrics) in found.items()}


def read_runs(store: Store, *sweeps: str) -> pd.DataFrame:
    """One row per cell of the experiment, or of some sweeps. A run that another has replaced is left out.

    A sweep's name without its digest, such as a study's, stands for all the sweeps that start so.
    """
    rows: dict[str, tuple[int, dict[str, Any]]] = {}
    known: set[str] = set()
    for cell, run in _cells(store):
        names = {*cell.used, *(name.partition("-")[0] for name in cell.used)}
        known |= names
        if (not sweeps or names.intersection(sweeps)) and cell.last_used >= rows.get(cell.slot, (0,))[0]:
            rows[cell.slot] = cell.last_used, _row(run)
    if known and (unknown := sorted(set(sweeps) - known)):
        raise InputError(f"There is no sweep '{unknown[0]}'. Choose from: {', '.join(sorted(known))}.")
    runs = pd.DataFrame([row for _, row in reversed(rows.values())])
    return runs.assign(**{name: pd.to_numeric(runs[name]) for name in NUMERIC_PARAMS if name in runs})


def _cells(store: Store) -> Iterator[tuple[Stored, Run]]:
    for run in store.search("tags.`fsbench.kind` = 'cell' and attributes.status != 'RUNNING'"):
        tags = run.data.tags
        if int(tags["fsbench.format"]) > FORMAT_VERSION:
            raise InputError(f"{store.location} has runs from a newer fsbench. Upgrade to read them.")
        used = {key.removeprefix(USED_BY): int(time) for key, time in tags.items() if key.startswith(USED_BY)}
        finished = run.info.status == "FINISHED"
        yield Stored(run.info.run_id, tags["fsbench.identity"], tags["fsbench.slot"], finished, used), run


def _row(run: Run) -> dict[str, Any]:
    tags = run.data.tags
    status = "finished" if run.info.status == "FINISHED" else "timed_out" if "timed_out" in tags else "failed"
    row = {"run_id": run.info.run_id, "status": status, **run.data.params, **run.data.metrics}
    row |= {name: tags.get(name) for name in ("error", "machine", "fingerprint")}
    if "fsbench.folds" in tags:
        target, baseline = map(list, zip(*json.loads(tags["fsbench.folds"]), strict=True))
        row |= {"fold_balanced_accuracy": target, "fold_baseline_balanced_accuracy": baseline}
    return row
