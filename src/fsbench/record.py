"""What is known about one run, as plain data, and the table that many runs make."""

import platform
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from time import time
from typing import TYPE_CHECKING, Any, Literal

from fsbench import __version__

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 2

Status = Literal["finished", "failed", "timed_out"]

TAG_COLUMNS = (
    *("error", "task", "split", "lineage", "fingerprint", "machine"),
    *("protocol_version", "fs_version", "fs_default", "classifier_version"),
)
NUMERIC_COLUMNS = (
    "subset.value",
    "seed",
    "folds",
    "noise.labels",
    "noise.drop_irrelevant",
    "protocol_version",
)
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "lightgbm")


def now_ms() -> int:
    """Tell the time as MLflow does.

    Returns
    -------
    int
        Milliseconds since 1970.
    """
    return round(time() * 1000)


@dataclass(frozen=True)
class Record:
    """The result of one cell, or of another job that becomes an MLflow run.

    Attributes
    ----------
    name : str
        The run's name.
    cache_key : str
        Hash of everything that the result depends on. A stored run with this key is reused.
    config_keys : tuple of str
        Hashes of the cell's settings. A later run that shares any of them supersedes this one.
    params, metrics, tags : dict
        As in MLflow.
    per_fold : dict of str to list of float
        Each score and time, fold by fold; NaN where it is undefined.
    selected : list of list of str
        The names of the columns that each fold selected.
    warnings : dict of str to int
        How often each warning was raised.
    details : dict
        The rest of the run's JSON artifact, such as ``config``, ``versions`` and ``traceback``.
        ``folds`` may hold a dict of further facts for each fold.
    status : {"finished", "failed", "timed_out"}
    kind : {"cell", "trial", "recommendation", "report"}
        Only cells are reused and reported on.
    time_ms : int
        When the work ended, in milliseconds since 1970.
    duration_ms : int
        How long it took.
    run_id : str or None
        The id of the MLflow run, if the record was read from a store.
    """

    name: str
    cache_key: str = ""
    config_keys: tuple[str, ...] = ()
    params: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    per_fold: dict[str, list[float]] = field(default_factory=dict)
    selected: list[list[str]] = field(default_factory=list)
    warnings: dict[str, int] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    status: Status = "finished"
    kind: Literal["cell", "trial", "recommendation", "report"] = "cell"
    time_ms: int = field(default_factory=now_ms)
    duration_ms: int = 0
    run_id: str | None = None


def runs_table(records: Iterable[Record]) -> "pd.DataFrame":
    """Lay records out as the table that reports and statistics take.

    Parameters
    ----------
    records : iterable of Record

    Returns
    -------
    pandas.DataFrame
        One row per record: ``run_id``, ``status``, the parameters, the metrics, the tags of
        ``TAG_COLUMNS``, ``time_ms``, ``imported``, the number of ``warnings``, a list ``fold_<name>`` for
        each value measured per fold, and ``selected``.

    Examples
    --------
    >>> record = Record("mi", params={"fs": "mi", "seed": "0"}, per_fold={"r2": [0.5, 0.7]})
    >>> runs_table([record]).loc[0, ["fs", "status", "fold_r2"]].tolist()
    ['mi', 'finished', [0.5, 0.7]]
    """
    import pandas as pd

    runs = pd.DataFrame([_row(record) for record in records])
    for name in runs.columns.intersection(NUMERIC_COLUMNS):
        with suppress(ValueError):  # the analysis names a column that holds no numbers
            runs[name] = pd.to_numeric(runs[name])
    return runs


def _row(record: Record) -> dict[str, Any]:
    return {
        "run_id": record.run_id,
        "status": record.status,
        **record.params,
        **record.metrics,
        **{name: record.tags.get(name) for name in TAG_COLUMNS},
        "time_ms": record.time_ms,
        "imported": "imported" in record.tags,
        "warnings": sum(record.warnings.values()),
        **{f"fold_{name}": values for name, values in record.per_fold.items()},
        "selected": record.selected or None,
    }


@cache
def library_versions() -> dict[str, str]:
    """Look up the versions that results are computed with.

    Returns
    -------
    dict of str to str
        Those of fsbench, Python and the numerical libraries that are installed.
    """
    versions = {"fsbench": __version__, "python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions
