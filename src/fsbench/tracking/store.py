"""One experiment of an MLflow store."""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from fsbench.errors import InputError
from fsbench.record import Record
from fsbench.scratch import temporary_folder

from . import layout, sqlite
from .layout import CACHE_KEY, CURRENT, KIND, RECOMPUTED, Run
from .location import Location, NothingStored, hide_passwords
from .privacy import without_secrets

if TYPE_CHECKING:
    from mlflow import MlflowClient

    from .client import ClientRuns

DEFAULT_EXPERIMENT = "fsbench"
DOWNLOADS = 8  # at a time
_SHOW_RUNS = {"mlflow.experimentKind": "custom_model_development"}  # or the UI opens on its GenAI pages


class RecordRefused(InputError):
    """The store works, but will never take this record."""


class Store:
    """One experiment of an MLflow store.

    Parameters
    ----------
    uri : str, optional
        The tracking URI. By default ``$MLFLOW_TRACKING_URI``, or else ``sqlite:///mlflow.db``.
    experiment : str, optional
        Its name. By default the one that ``mlflow run`` chose, or else "fsbench".
    create : bool, default=False
        Whether to create the store and the experiment if they do not exist.

    Attributes
    ----------
    location : Location
    experiment : Experiment
        With ``name`` and ``experiment_id``.
    state : pathlib.Path
        A local folder for this experiment's locks and unfinished work.
    """

    def __init__(
        self, uri: str | None = None, experiment: str | None = None, *, create: bool = False
    ) -> None:
        self.location, self._create = Location.resolve(uri), create
        database = self.location.database
        if database and not (create or database.exists()):
            raise self.location.not_found()
        with self.location.named_in_errors():
            self.location.state.mkdir(parents=True, exist_ok=True)
            with FileLock(self.location.state / "store.lock"):
                self._runs = self._open(experiment)
                if create:
                    self.location.last_experiment.write_text(self.experiment.name, encoding="utf-8")
            # The creation time tells this experiment from one that had its id in a store since deleted.
            self.state = (
                self.location.state / f"{self.experiment.experiment_id}-{self.experiment.creation_time}"
            )
            self.state.mkdir(exist_ok=True)
            # The run that `mlflow run` made for this command, if it is in this experiment.
            parent = os.environ.get("MLFLOW_RUN_ID")
            self._shared_tags = {"mlflow.parentRunId": parent} if parent and self._runs.has(parent) else {}

    @cached_property
    def client(self) -> "MlflowClient":
        """MLflow's client for the store. Importing it takes seconds, which a SQLite store seldom needs."""
        from .client import connect

        with self.location.named_in_errors():
            return connect(self.location, create=self._create)

    def _open(self, name: str | None) -> "sqlite.SqliteRuns | ClientRuns":
        if name is None and (chosen := os.environ.get("MLFLOW_EXPERIMENT_ID")):
            name = self.client.get_experiment(chosen).name
        name = name or os.environ.get("MLFLOW_EXPERIMENT_NAME") or DEFAULT_EXPERIMENT
        if runs := self._open_sqlite(name):
            return runs
        self.experiment = self._find_or_create(name)
        from .client import ClientRuns

        return self._open_sqlite(name) or ClientRuns(self.client, self.experiment.experiment_id)

    def _open_sqlite(self, name: str) -> sqlite.SqliteRuns | None:
        database = self.location.database
        if not (database and sqlite.has_known_schema(database)):
            return None
        sqlite.follow_move(database)
        if not (experiment := sqlite.find_experiment(database, name)):
            return None
        self.experiment = experiment
        return sqlite.SqliteRuns(database, experiment)

    def _find_or_create(self, name: str) -> sqlite.Experiment:
        experiment = self.client.get_experiment_by_name(name)
        if experiment is None and self._create:
            folder = self.location.artifacts
            self.client.create_experiment(name, folder and (folder / "artifacts").as_uri(), _SHOW_RUNS)
            experiment = self.client.get_experiment_by_name(name)
        if experiment is None:
            names = ", ".join(each.name for each in self.client.search_experiments())
            raise NothingStored(
                f"{self.location} has no experiment '{name}'. Set tracking.experiment to one of: {names}."
            )
        if experiment.lifecycle_stage == "deleted":
            raise InputError(
                f"The experiment '{name}' was deleted, and MLflow keeps its name. Choose another with "
                f"tracking.experiment, or run `mlflow experiments restore -x {experiment.experiment_id}`."
            )
        return sqlite.Experiment(*(getattr(experiment, field) for field in sqlite.Experiment._fields))

    def cells(self) -> list[Run]:
        """Read the run of every cell.

        Returns
        -------
        list of Run
            Superseded and deleted runs too, but none that is half written.
        """
        with self.location.named_in_errors():
            return [run for run in self._runs.cells() if run.status != "RUNNING"]

    def find(self, cache_keys: Collection[str]) -> list[Run]:
        """Look up runs, at a cost that does not grow with the store.

        Parameters
        ----------
        cache_keys : collection of str

        Returns
        -------
        list of Run
        """
        with self.location.named_in_errors():
            return self._runs.find([CACHE_KEY], set(cache_keys))

    def records(self, runs: Sequence[Run], *, details: bool = False) -> list[Record]:
        """Turn cells' runs into records.

        Parameters
        ----------
        runs : sequence of Run
        details : bool, default=False
            Whether to fetch every run's JSON artifact, and so fill in ``Record.details``.

        Returns
        -------
        list of Record
        """

        def read(run: Run) -> Record:
            # Every run of format 1 would need a download, for values that its reports did without.
            wanted = run.needs_details and (run.format > 1 or sqlite.local_path(run.artifact_uri))
            return layout.to_record(run, self._read_details(run) if details or wanted else None)

        with self.location.named_in_errors(), ThreadPoolExecutor(DOWNLOADS) as pool:
            return list(map(read, runs) if self.location.database else pool.map(read, runs))

    def write(self, record: Record, files: Mapping[str, Path] | None = None) -> str:
        """Store a record as a run.

        Parameters
        ----------
        record : Record
        files : mapping of str to pathlib.Path, optional
            Files to attach, by their path among the run's artifacts.

        Returns
        -------
        str
            The run's id.
        """
        return self.write_all([record], files)[0]

    def write_all(self, records: Sequence[Record], files: Mapping[str, Path] | None = None) -> list[str]:
        """Store records, each superseding its cell's earlier runs unless tagged as not current.

        An earlier attempt to store one is completed, not repeated.

        Parameters
        ----------
        records : sequence of Record
        files : mapping of str to pathlib.Path, optional
            Files to attach to each.

        Returns
        -------
        list of str
            The ids of the runs.
        """
        try:
            # A cell lost its secrets before it reached the outbox.
            records = [each if each.kind == "cell" else without_secrets(each) for each in records]
            runs = [layout.to_run(replace(each, tags=self._shared_tags | each.tags)) for each in records]
            details = [json.dumps(layout.to_details(each), default=str) for each in records]
        except (TypeError, ValueError, AttributeError) as error:
            raise RecordRefused(str(error)) from error
        with self.location.named_in_errors():
            try:
                return self._write_runs(runs, details, files or {})
            except Exception as error:
                if self._runs.refuses_run(error):
                    raise RecordRefused(hide_passwords(str(error))) from None
                raise

    def _write_runs(self, runs: list[Run], details: list[str], files: Mapping[str, Path]) -> list[str]:
        """A run counts only once it is finished, which comes last."""
        rivals = self.rivals([run.config_keys for run in runs])
        attempts = {(run.cache_key, run.start_ms): run for run in chain(*rivals.values())}
        run_ids, begun = [], []
        with self._runs.transaction():
            for run, text in zip(runs, details, strict=True):
                if attempt := attempts.get((run.cache_key, run.start_ms)):
                    run = replace(run, run_id=attempt.run_id, artifact_uri=attempt.artifact_uri)
                if not attempt or attempt.status == "RUNNING":
                    begun.append((run := self._runs.begin(run), text))
                run_ids.append(run.run_id)
        for run, text in begun:
            self._write_artifacts(run, text, files)
        with self._runs.transaction():
            for run, _ in begun:
                if not run.superseded:
                    self._supersede(rivals, run, recomputed=True)
                self._runs.finish(run)
        return run_ids

    def rivals(self, cells: Collection[tuple[str, ...]]) -> defaultdict[str, list[Run]]:
        """Look up the stored runs of some cells.

        Parameters
        ----------
        cells : collection of tuple of str
            The config keys of each.

        Returns
        -------
        dict of str to list of Run
            By config key.
        """
        by_key = defaultdict(list)
        tags, keys = layout.config_key_tags(max(map(len, cells), default=0)), set(chain(*cells))
        with self.location.named_in_errors():
            for run in self._runs.find(tags, keys):
                for key in run.config_keys:
                    by_key[key].append(run)
        return by_key

    def tag(self, tags: Sequence[tuple[Run, Mapping[str, str]]]) -> None:
        """Set tags of stored runs. A run that is tagged as current supersedes its cell's other runs.

        Parameters
        ----------
        tags : sequence of (Run, mapping of str to str)
        """
        if not tags:
            return
        rivals = self.rivals([run.config_keys for run, new in tags if CURRENT in new])
        with self.location.named_in_errors(), self._runs.transaction():
            for run, new in tags:
                if CURRENT in new:
                    self._supersede(rivals, run, recomputed=False)
                self._runs.tag(run, new)

    def _supersede(self, rivals: defaultdict[str, list[Run]], run: Run, *, recomputed: bool) -> None:
        for key in run.config_keys:
            for rival in rivals[key]:
                tags = {CURRENT: "false"}
                if recomputed and rival.cache_key == run.cache_key:
                    tags[RECOMPUTED] = "true"
                other = rival.run_id != run.run_id and rival.status != "RUNNING"
                if other and not tags.items() <= rival.tags.items():
                    self._runs.tag(rival, tags)
                    rival.tags.update(tags)
            rivals[key].append(replace(run, tags=run.tags | {CURRENT: "true"}))

    def model_uri(self, run_id: str) -> str:
        """Say how to load the model that is attached to a run.

        Parameters
        ----------
        run_id : str

        Returns
        -------
        str
            A local model loads by its path from any folder; one on a server needs the tracking URI.
        """
        with self.location.named_in_errors():
            uri = self.client.get_run(run_id).info.artifact_uri
        return f"{uri}/model" if sqlite.local_path(uri) else f"runs:/{run_id}/model"

    def _write_artifacts(self, run: Run, details: str, files: Mapping[str, Path]) -> None:
        def fill(folder: Path) -> None:
            folder.mkdir(parents=True, exist_ok=True)
            if details != "{}":
                (folder / f"{run.tags[KIND]}.json").write_text(details)
            for name, file in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, folder / name)

        if folder := sqlite.local_path(run.artifact_uri):
            fill(folder)
        elif files or details != "{}":
            with temporary_folder() as temporary:
                fill(Path(temporary))
                self.client.log_artifacts(run.run_id, temporary)

    def _read_details(self, run: Run) -> dict[str, Any] | None:
        """None if the file is gone, as when the database alone was copied."""
        with suppress(FileNotFoundError, json.JSONDecodeError):
            if folder := sqlite.local_path(run.artifact_uri):
                return json.loads((folder / "cell.json").read_bytes())
            if any(file.path == "cell.json" for file in self.client.list_artifacts(run.run_id)):
                with temporary_folder() as temporary:
                    file = self.client.download_artifacts(run.run_id, "cell.json", temporary)
                    return json.loads(Path(file).read_bytes())
        return None
