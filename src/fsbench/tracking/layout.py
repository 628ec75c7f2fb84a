"""How a record lies in an MLflow run. Writes format 2, and reads formats 1 and 2."""

import base64
import json
import math
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, count, islice, takewhile, zip_longest
from typing import Any

from fsbench.digest import digest
from fsbench.errors import InputError
from fsbench.record import FORMAT_VERSION, Record, Status

KIND = "fsbench.kind"
CACHE_KEY = "fsbench.identity"
USED_BY = "fsbench.used_by."  # followed by a sweep's name; the value is the time
CURRENT = "current"
RECOMPUTED = "fsbench.recomputed"  # on a run that a later one with the same cache key has superseded
_FORMAT = "fsbench.format"
_CONFIG_KEY = "fsbench.slot"
_FOLDS = "fsbench.folds"
_SELECTED = "fsbench.selection"
_OWN_TAGS = re.compile(r"mlflow\.|fsbench\.(?!used_by\.)|(current|selected|warnings|timed_out)$")

MAX_NAME, MAX_PARAM, MAX_TAG = 250, 6000, 8000  # MLflow's limits, in characters
MAX_SELECTED_TAGS = 16  # the UI fetches every tag of every run that it lists
MAX_SUMMARY = 1000


@dataclass(frozen=True)
class Run:
    """An MLflow run as plain data.

    Attributes
    ----------
    name : str
    status : str
        MLflow's, such as "RUNNING" or "FINISHED".
    start_ms, end_ms : int
    params, metrics, tags : dict
    run_id, artifact_uri : str
        Empty until the run is stored.
    deleted : bool
    """

    name: str
    status: str
    start_ms: int
    end_ms: int
    params: dict[str, str]
    metrics: dict[str, float]
    tags: dict[str, str]
    run_id: str = ""
    artifact_uri: str = ""
    deleted: bool = False

    @property
    def cache_key(self) -> str:
        """As in ``Record``."""
        return self.tags[CACHE_KEY]

    @property
    def config_keys(self) -> tuple[str, ...]:
        """As in ``Record``."""
        return tuple(_series(self.tags, _CONFIG_KEY))

    @property
    def sweeps(self) -> dict[str, int]:
        """When each sweep last computed or reused the run."""
        return sweeps_of(self.tags)

    @property
    def last_used(self) -> int:
        """When any sweep last did."""
        return max(self.sweeps.values(), default=self.start_ms)

    @property
    def superseded(self) -> bool:
        """Whether the run is tagged as no longer current."""
        return self.tags.get(CURRENT) == "false"

    @property
    def format(self) -> int:
        """The version of the layout."""
        return int(self.tags[_FORMAT])

    @property
    def needs_details(self) -> bool:
        """Whether the selected columns are in the JSON artifact only."""
        return self.status == "FINISHED" and _SELECTED not in self.tags

    @property
    def dataset(self) -> dict[str, str] | None:
        """What MLflow's Dataset column shows, as the arguments of ``mlflow.entities.Dataset``."""
        if "dataset" not in self.params or "fingerprint" not in self.tags:
            return None
        name, fingerprint = self.params["dataset"][:MAX_NAME], self.tags["fingerprint"][:36]
        return {"name": name, "digest": fingerprint, "source_type": "code", "source": '{"tags": {}}'}


def sweeps_of(tags: dict[str, str]) -> dict[str, int]:
    """Read the sweeps that a run belongs to.

    Parameters
    ----------
    tags : dict of str to str

    Returns
    -------
    dict of str to int
        When each last computed or reused it.
    """
    return {key.removeprefix(USED_BY): int(time) for key, time in tags.items() if key.startswith(USED_BY)}


def to_run(record: Record) -> Run:
    """Bring a record within MLflow's limits, since one bad name or value would reject the whole run.

    Parameters
    ----------
    record : Record

    Returns
    -------
    Run
    """
    names = {name: _valid_name(name) for name in (*record.params, *record.metrics)}
    tags = {"timed_out": "true"} if record.status == "timed_out" else {}
    if times_chosen := Counter(chain(*record.selected)):
        tags["selected"] = _summary(times_chosen, usual=len(record.selected))
    if record.warnings:
        tags["warnings"] = _summary(Counter(record.warnings), usual=1)
    tags |= {_FORMAT: str(FORMAT_VERSION), KIND: record.kind, CACHE_KEY: record.cache_key}
    if record.kind == "cell":
        renamed = {valid: name for name, valid in names.items() if valid != name}
        folds = _pack({"per_fold": record.per_fold, "warnings": record.warnings, "renamed": renamed})
        tags |= {CURRENT: "true", **_as_series(_FOLDS, folds)}
        tags |= _as_series(_CONFIG_KEY, record.config_keys or [record.cache_key])
        position = {name: i for i, name in enumerate(times_chosen)}
        positions = [[position[name] for name in fold] for fold in record.selected]
        if len(selected := _pack([list(position), positions])) <= MAX_SELECTED_TAGS:
            tags |= _as_series(_SELECTED, selected)
    return Run(
        _valid_text(record.name, MAX_NAME) or record.kind,
        "FINISHED" if record.status == "finished" else "FAILED",
        record.time_ms - record.duration_ms,
        record.time_ms,
        {names[name]: _valid_text(value, MAX_PARAM) for name, value in record.params.items()},
        # MLflow would store infinity as 1.8e308.
        {names[name]: float(value) for name, value in record.metrics.items() if math.isfinite(value)},
        {_valid_name(name): _valid_text(value, MAX_TAG) for name, value in (tags | record.tags).items()},
    )


def to_details(record: Record) -> dict[str, Any]:
    """Compose the JSON artifact of a run.

    Parameters
    ----------
    record : Record

    Returns
    -------
    dict
        The record's ``details``, with its warnings and, under ``folds``, a dict for each fold.
    """
    columns: dict[str, list] = {"selected": record.selected}
    for name, values in record.per_fold.items():
        columns[name] = [value if math.isfinite(value) else None for value in values]
    folds = [
        (facts or {}) | {name: values[i] for name, values in columns.items() if i < len(values)}
        for i, (facts, *_) in enumerate(zip_longest(record.details.get("folds", []), *columns.values()))
    ]
    added = {"folds": folds, "warnings": record.warnings}
    return record.details | {key: value for key, value in added.items() if value}


def to_record(run: Run, details: dict[str, Any] | None = None) -> Record:
    """Read a cell's run.

    Parameters
    ----------
    run : Run
    details : dict, optional
        Its JSON artifact.

    Returns
    -------
    Record
    """
    if run.format > FORMAT_VERSION:
        raise InputError("The store has runs from a newer fsbench. Upgrade to read them.")
    tags = {name: value for name, value in run.tags.items() if not _OWN_TAGS.match(name)}
    failure: Status = "timed_out" if "timed_out" in run.tags else "failed"
    record = Record(
        run.name,
        run.cache_key,
        run.config_keys,
        run.params,
        run.metrics,
        tags,
        status="finished" if run.status == "FINISHED" else failure,
        time_ms=run.start_ms,
        run_id=run.run_id,
    )
    if run.format == 1:
        pairs = json.loads(run.tags.get(_FOLDS, "[]"))
        folds = [
            {"balanced_accuracy": own, "baseline_balanced_accuracy": baseline} for own, baseline in pairs
        ]
        return _with_format_1_details(record, details or {"folds": folds})
    packed, record = _unpack("".join(_series(run.tags, _FOLDS))), _with_details(record, details or {})
    selection = "".join(_series(run.tags, _SELECTED))
    return replace(
        record,
        params={packed["renamed"].get(name, name): value for name, value in run.params.items()},
        metrics={packed["renamed"].get(name, name): value for name, value in run.metrics.items()},
        per_fold=packed["per_fold"],
        selected=list(map(list, _unpack_selection(selection))) if selection else record.selected,
        warnings=packed["warnings"],
        time_ms=run.end_ms,
        duration_ms=run.end_ms - run.start_ms,
    )


def from_json(fields: dict[str, Any]) -> Record:
    """Read a record that waited in an outbox.

    Parameters
    ----------
    fields : dict
        The fields of a record of either format.

    Returns
    -------
    Record
    """
    if "identity" not in fields:
        return replace(Record(**fields), config_keys=tuple(fields["config_keys"]))
    fields, tags = dict(fields), fields["tags"]
    fields["cache_key"], fields["config_keys"] = fields.pop("identity"), (tags[_CONFIG_KEY],)
    fields["tags"] = {name: value for name, value in tags.items() if not _OWN_TAGS.match(name)}
    return _with_format_1_details(Record(**fields), fields["details"])


def config_key_tags(n_keys: int) -> list[str]:
    """Name the tags that hold config keys.

    Parameters
    ----------
    n_keys : int

    Returns
    -------
    list of str
    """
    return list(islice(_series_names(_CONFIG_KEY), n_keys))


def _with_details(record: Record, details: dict[str, Any]) -> Record:
    """Undo ``to_details``, leaving only text in each fold's dict."""
    folds = details.get("folds", [])
    rest = {key: value for key, value in details.items() if key not in ("folds", "warnings")}
    facts = [{key: value for key, value in fold.items() if isinstance(value, str)} for fold in folds]
    selected = [_interned(fold["selected"]) for fold in folds if "selected" in fold]
    return replace(record, selected=selected, details=rest | ({"folds": facts} if any(facts) else {}))


def _with_format_1_details(record: Record, details: dict[str, Any]) -> Record:
    folds = details.get("folds", [])
    measured = [name for name, value in folds[0].items() if isinstance(value, int | float)] if folds else []
    tags = {"protocol_version": "1"}
    if "n_classes" in record.metrics:
        tags["task"] = "binary" if record.metrics["n_classes"] == 2 else "multiclass"
    per_fold = {name: [fold[name] for fold in folds] for name in measured}
    return replace(_with_details(record, details), per_fold=per_fold, tags=tags | record.tags)


def _interned(names: list[str]) -> list[str]:
    """Thousands of runs name the same columns, and so share one string for each."""
    return list(map(sys.intern, names))


def _pack(value: object) -> list[str]:
    text = base64.b64encode(
        zlib.compress(json.dumps(value, separators=(",", ":"), default=float).encode(), level=1)
    ).decode()
    return [text[start : start + MAX_TAG] for start in range(0, len(text), MAX_TAG)]


def _unpack(text: str) -> Any:
    return json.loads(zlib.decompress(base64.b64decode(text)))


@lru_cache(maxsize=64)  # the runs of several classifiers share a selection
def _unpack_selection(text: str) -> list[list[str]]:
    names, positions = _unpack(text)
    names = _interned(names)
    return [[names[i] for i in fold] for fold in positions]


def _series_names(name: str) -> Iterable[str]:
    return chain([name], (f"{name}.{number}" for number in count(1)))


def _as_series(name: str, values: Iterable[str]) -> dict[str, str]:
    return dict(zip(_series_names(name), values, strict=False))


def _series(tags: dict[str, str], name: str) -> list[str]:
    return [tags[each] for each in takewhile(tags.__contains__, _series_names(name))]


def _summary(counts: Counter[str], usual: int) -> str:
    """For people to read: the most frequent first, each with its count unless that is the usual one."""
    shown: list[str] = []
    length = 0
    for name, times in counts.most_common():
        if length > MAX_SUMMARY:
            return f"{', '.join(shown)} and {len(counts) - len(shown):,} more in cell.json"
        shown.append(name if times == usual else f"{name} ({times}×)")
        length += len(shown[-1]) + len(", ")
    return ", ".join(shown)


def _valid_name(name: str) -> str:
    """A digest keeps names apart that differ only in what MLflow refuses, such as <=50K and >=50K."""
    valid = re.sub(r"[^\w .\-]|^\.|^$", "_", name)
    return name if valid == name and len(name) <= MAX_NAME else f"{valid[: MAX_NAME - 7]}_{digest(name)[:6]}"


def _valid_text(text: str, limit: int) -> str:
    """A file name need not be UTF-8, and Postgres takes no NUL."""
    return str(text).encode(errors="backslashreplace").decode().replace("\0", r"\0")[:limit]
