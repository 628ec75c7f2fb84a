"""Writes up an evaluated cell as a record."""

import json
import platform
from functools import cache
from importlib.metadata import version
from typing import Any

from fsbench import __version__
from fsbench.evaluation.summary import FoldResult, summarise, timing_machine
from fsbench.record import Record, Status

from .cell import Cell
from .worker import Failure

MAY_HOLD_PASSWORDS = ("tracking", "overrides")
MAX_TAG_LENGTH = 8000  # MLflow cuts longer ones; enough for 180 folds


def to_record(cell: Cell, outcome: list[FoldResult] | Failure) -> Record:
    source, dataset = cell.problem.source, cell.problem.dataset
    metrics = dict(source.characteristics)
    tags = {"fsbench.slot": cell.slot, "fingerprint": source.fingerprint}
    details: dict[str, Any] = {
        "config": {key: value for key, value in cell.config.items() if key not in MAY_HOLD_PASSWORDS},
        "fingerprint": source.fingerprint,
        "versions": _versions(),
    }
    status: Status = "finished"
    if isinstance(outcome, Failure):
        status = "timed_out" if outcome.timed_out else "failed"
        tags["error"] = outcome.summary.splitlines()[0][:1000]
        details["traceback"] = outcome.traceback or outcome.summary
    else:
        metrics |= summarise(outcome, dataset.X.shape[1], dataset.truth)
        tags["machine"] = timing_machine(outcome)
        names = list(dataset.X.columns)
        details["folds"] = [
            {"selected": [names[column] for column in fold.order], "machine": fold.machine, **fold.figures()}
            for fold in outcome
        ]
        if cell.classifier:  # also in a tag, so that a report need not download every run's artifact
            pairs = [
                [fold["balanced_accuracy"], fold["baseline_balanced_accuracy"]] for fold in details["folds"]
            ]
            if len(text := json.dumps(pairs)) <= MAX_TAG_LENGTH:
                tags["fsbench.folds"] = text
    return Record(cell.name, cell.identity, cell.params, metrics, tags, details, status)


@cache
def _versions() -> dict[str, str]:
    libraries = ("numpy", "scipy", "scikit-learn", "numba", "pandas")
    return {"fsbench": __version__, "python": platform.python_version()} | {
        name: version(name) for name in libraries
    }
