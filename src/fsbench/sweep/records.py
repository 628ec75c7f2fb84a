"""Writes up an evaluated cell as a record."""

from typing import Any

from fsbench.evaluation.summary import FoldResult, summarise
from fsbench.record import Record, Status

from .cell import Cell
from .worker import Failure

MAY_HOLD_PASSWORDS = ("tracking", "overrides")


def to_record(cell: Cell, outcome: list[FoldResult] | Failure) -> Record:
    dataset = cell.problem.dataset
    metrics = dict(cell.problem.characteristics)
    tags = {"fingerprint": dataset.fingerprint}
    details: dict[str, Any] = {
        "config": {key: value for key, value in cell.config.items() if key not in MAY_HOLD_PASSWORDS},
        "fingerprint": dataset.fingerprint,
    }
    status: Status = "finished"
    per_fold: dict[str, list[float]] = {}
    selected: list[list[str]] = []
    if isinstance(outcome, Failure):
        status = "timed_out" if outcome.timed_out else "failed"
        tags["error"] = outcome.summary.splitlines()[0][:1000]
        details["traceback"] = outcome.traceback or outcome.summary
    else:
        scores, per_fold, tags["machine"] = summarise(cell.problem, outcome)
        metrics |= scores
        names = list(dataset.X.columns)
        selected = [[names[column] for column in fold.order] for fold in outcome]
        details["folds"] = [{"machine": fold.machine} for fold in outcome]
    keys = cell.identity, (cell.slot,)
    return Record(cell.name, *keys, cell.params, metrics, tags, per_fold, selected, {}, details, status)
