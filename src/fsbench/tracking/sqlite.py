"""A SQLite store, through SQL.

MLflow's client takes seconds to import, 25 ms to write a run and 2 ms to read one, and can neither look up
many keys at once nor follow a moved folder. Its tables are no public interface, so runs are read and written
here only in the one schema that the tests compare with the client.
"""

import json
import re
import sqlite3
import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import url2pathname

from .layout import KIND, Run

SCHEMA = "a8f7c2d654e9"  # the Alembic revision of MLflow 3.19
BUSY_SECONDS = 30
MAX_ROWS = 1000  # in one statement

_SHORT = "length(value) <= 64"  # the tags that are indexed by value
_ARTIFACT_COLUMNS = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
]


class Experiment(NamedTuple):
    """What fsbench uses of ``mlflow.entities.Experiment``.

    Attributes
    ----------
    experiment_id, name, artifact_location : str
    creation_time : int
    """

    experiment_id: str
    name: str
    artifact_location: str
    creation_time: int


def local_path(uri: str) -> Path | None:
    """Find an artifact URI on this machine.

    Parameters
    ----------
    uri : str

    Returns
    -------
    pathlib.Path or None
        None if it is on a server.
    """
    if uri.startswith("file:///"):
        return Path(url2pathname(uri.removeprefix("file://")))
    return Path(uri) if Path(uri).is_absolute() else None


def has_known_schema(database: Path) -> bool:
    """Tell whether this module may read and write a database's runs.

    Parameters
    ----------
    database : pathlib.Path

    Returns
    -------
    bool
    """
    if not database.is_file():
        return False
    with closing(_open(database)) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
            return False
        return connection.execute("SELECT * FROM alembic_version").fetchall() == [(SCHEMA,)]


def find_experiment(database: Path, name: str) -> Experiment | None:
    """Look up an experiment that is not deleted.

    Parameters
    ----------
    database : pathlib.Path
    name : str

    Returns
    -------
    Experiment or None
    """
    with closing(_open(database)) as connection:
        row = connection.execute(
            "SELECT CAST(experiment_id AS TEXT), name, artifact_location, creation_time FROM experiments "
            "WHERE name = ? AND workspace = 'default' AND lifecycle_stage = 'active'",
            [name],
        ).fetchone()
    return row and Experiment(*row)


def follow_move(database: Path) -> None:
    """Point a store that was moved or copied at the ``mlruns`` folder beside it.

    MLflow records absolute paths. Artifacts that stayed behind keep theirs.

    Parameters
    ----------
    database : pathlib.Path
    """
    here = database.parent / "mlruns"

    def changes(table: str, column: str) -> Iterator[tuple[str, int]]:
        for row, uri in connection.execute(f"SELECT rowid, {column} FROM {table}").fetchall():
            old = local_path(uri or "")
            inner = old and re.fullmatch(r".*/mlruns/((?:(artifacts)|\d+)(?:/.*)?)", old.as_posix())
            if not (old and inner) or old == (new := here / inner[1]):
                continue
            # mlruns/artifacts is always beside the database, but MLflow's own mlruns/1 may be anywhere.
            # An experiment's folder only says where new runs go, so changing it hides nothing.
            ours, gone = bool(inner[2]), not old.exists()
            if new.exists() or ((ours or gone) if table == "experiments" else (ours and gone)):
                yield new.as_uri(), row

    with closing(_open(database)) as connection, connection:
        if any(changes(*_ARTIFACT_COLUMNS[0])):
            for table, column in _ARTIFACT_COLUMNS:
                update = f"UPDATE {table} SET {column} = ? WHERE rowid = ?"
                connection.executemany(update, list(changes(table, column)))


def _open(database: Path) -> sqlite3.Connection:
    return sqlite3.connect(database, timeout=BUSY_SECONDS)


class SqliteRuns:
    """The runs of one experiment in a SQLite store, with the methods of ``ClientRuns``.

    Parameters
    ----------
    database : pathlib.Path
    experiment : Experiment
    """

    def __init__(self, database: Path, experiment: Experiment) -> None:
        self._database, self._experiment = database, experiment
        self._writer: sqlite3.Connection

    def cells(self) -> list[Run]:
        """Return every cell's run, deleted ones included."""
        return self._read("SELECT run_uuid FROM tags WHERE key = ? AND value = 'cell'", KIND)

    def find(self, tags: Collection[str], values: Collection[str]) -> list[Run]:
        """Return the cells' runs in which one of ``tags`` has one of ``values``."""
        among = "IN (SELECT value FROM json_each(?))"
        matching = f"SELECT run_uuid FROM tags WHERE key {among} AND value {among} AND {_SHORT}"
        runs = self._read(matching, json.dumps(list(tags)), json.dumps(list(values)))
        return [run for run in runs if run.tags.get(KIND) == "cell" and not run.deleted]

    def has(self, run_id: str) -> bool:
        """Return whether a run is in this experiment."""
        return any(not run.deleted for run in self._read("?", run_id))

    def begin(self, run: Run) -> Run:
        """Store a run as running, or complete the earlier attempt whose id it has; return it with its id."""
        experiment = int(self._experiment.experiment_id)
        if not run.run_id:
            run_id = uuid.uuid4().hex
            folder = f"{self._experiment.artifact_location.rstrip('/')}/{run_id}/artifacts"
            run = replace(run, run_id=run_id, artifact_uri=folder)
            row = {"run_uuid": run_id, "name": run.name, "experiment_id": experiment, "artifact_uri": folder}
            row |= {"status": "RUNNING", "start_time": run.start_ms, "lifecycle_stage": "active"}
            row |= {"user_id": "unknown", "source_type": "UNKNOWN"}
            row |= dict.fromkeys(["source_name", "entry_point_name", "source_version"], "")
            self._insert(f"runs ({', '.join(row)})", [list(row.values())])
        self.tag(run, {**run.tags, "mlflow.runName": run.name})
        self._insert("params (run_uuid, key, value)", [(run.run_id, *param) for param in run.params.items()])
        metrics = [(run.run_id, *metric, run.end_ms, 0, False) for metric in run.metrics.items()]
        for table in ("metrics", "latest_metrics"):
            self._insert(f"{table} (run_uuid, key, value, timestamp, step, is_nan)", metrics)
        if dataset := run.dataset:
            key = experiment, dataset["name"], dataset["digest"]
            self._writer.execute(
                "INSERT OR IGNORE INTO datasets (experiment_id, name, digest, dataset_uuid, "
                "dataset_source_type, dataset_source) VALUES (?, ?, ?, ?, ?, ?)",
                [*key, uuid.uuid4().hex, dataset["source_type"], dataset["source"]],
            )
            self._writer.execute(
                "INSERT OR IGNORE INTO inputs (input_uuid, source_type, source_id, destination_type, "
                "destination_id) SELECT ?, 'DATASET', dataset_uuid, 'RUN', ? FROM datasets "
                "WHERE experiment_id = ? AND name = ? AND digest = ?",
                [uuid.uuid4().hex, run.run_id, *key],
            )
        return run

    def finish(self, run: Run) -> None:
        """Give a begun run its status and its end."""
        update = "UPDATE runs SET status = ?, end_time = ? WHERE run_uuid = ?"
        self._writer.execute(update, [run.status, run.end_ms, run.run_id])

    def tag(self, run: Run, tags: Mapping[str, str]) -> None:
        """Set some tags of a stored run."""
        self._insert("tags (run_uuid, key, value)", [(run.run_id, *tag) for tag in tags.items()])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the writes of a block, which all happen or none. Every write needs one."""
        with closing(_open(self._database)) as self._writer, self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
            active = "SELECT 1 FROM experiments WHERE experiment_id = ? AND lifecycle_stage = 'active'"
            if not self._writer.execute(active, [self._experiment.experiment_id]).fetchone():
                raise LookupError(f"the experiment '{self._experiment.name}' was deleted")
            index = "fsbench_tags_by_value ON tags (key, value, run_uuid)"
            self._writer.execute(f"CREATE INDEX IF NOT EXISTS {index} WHERE {_SHORT}")
            yield

    def refuses_run(self, error: Exception) -> bool:
        """Return whether an error is the run's fault, so that no later attempt will do better."""
        return isinstance(error, sqlite3.IntegrityError | sqlite3.DataError | OverflowError)

    def _insert(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        """Many rows to a statement: executemany would wait for the interpreter's lock after each."""
        for start in range(0, len(rows), MAX_ROWS):
            some = rows[start : start + MAX_ROWS]
            marks = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
            self._writer.execute(f"INSERT OR REPLACE INTO {table} VALUES {marks}", list(chain(*some)))

    def _read(self, run_ids: str, *arguments: str) -> list[Run]:
        with closing(_open(self._database)) as connection:
            connection.execute("BEGIN")  # so that all tables are seen at one moment
            rows = connection.execute(
                "SELECT run_uuid, name, status, start_time, end_time, artifact_uri, lifecycle_stage "
                f"FROM runs WHERE run_uuid IN ({run_ids}) AND experiment_id = ?",
                [*arguments, self._experiment.experiment_id],
            ).fetchall()

            def pairs(table: str, run_id: str) -> dict[str, Any]:
                return dict(
                    connection.execute(f"SELECT key, value FROM {table} WHERE run_uuid = ?", [run_id])
                )

            return [
                Run(
                    *(name, status, start, end),
                    *(pairs("params", run_id), pairs("latest_metrics", run_id), pairs("tags", run_id)),
                    *(run_id, folder, stage == "deleted"),
                )
                for run_id, name, status, start, end, folder, stage in rows
            ]
