"""Any store, through MLflow's client."""

import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path

import mlflow
import requests
import sqlalchemy
from mlflow import entities

# The only private names of MLflow in use. No public one tells whether opening a database would migrate it.
from mlflow.store.db.utils import _get_latest_schema_revision

from fsbench.errors import InputError
from fsbench.scratch import temporary_folder

from .layout import KIND, Run
from .location import Location, sqlite_uri

DATABASES = ("sqlite", "postgresql", "mysql", "mssql")
PROBE_SECONDS = 5
PAGE = 1000
RUNS_PER_SEARCH = 5  # one search costs about as much as fetching this many more runs
_CELLS = f"tags.`{KIND}` = 'cell'"


def connect(location: Location, *, create: bool) -> mlflow.MlflowClient:
    """Open a store without ever harming it, and say quickly when that cannot be done.

    Parameters
    ----------
    location : Location
    create : bool
        Whether to create a store that does not exist.

    Returns
    -------
    mlflow.MlflowClient
    """
    if location.is_server:
        _probe(location)
    elif location.uri.startswith(DATABASES) and not _holds_store(location):
        if not create:
            raise location.not_found()
        if location.database:
            _create(location.database)
    return mlflow.MlflowClient(location.uri)


def _create(database: Path) -> None:
    """Build it elsewhere and move it in whole: MLflow cannot open a database that it was stopped creating."""
    with temporary_folder() as folder:
        new = Path(folder, "mlflow.db")
        mlflow.MlflowClient(sqlite_uri(new)).search_experiments()
        Path(shutil.copyfile(new, f"{database}.new")).replace(database)


def _holds_store(location: Location) -> bool:
    """MLflow would migrate an older database in place, and the MLflow that made it would then refuse it."""
    if location.database and not (location.database.exists() and location.database.stat().st_size):
        return False
    with sqlalchemy.create_engine(location.uri, poolclass=sqlalchemy.NullPool).connect() as connection:
        tables = sqlalchemy.inspect(connection).get_table_names()
        if "alembic_version" in tables:
            revision = connection.scalar(sqlalchemy.text("SELECT version_num FROM alembic_version"))
        elif location.database or "experiments" in tables:
            raise InputError(f"{location} is not an MLflow store. Set another tracking.uri.")
        else:
            return False
    if revision != _get_latest_schema_revision():
        raise InputError(
            f"{location} was made by another version of MLflow than this one, {mlflow.__version__}, and was "
            f"left as it is. Use mlflow=={mlflow.__version__} throughout with a new store, or serve this one "
            "with `mlflow server` and set tracking.uri to its address. If it is the older of the two, "
            f"`mlflow db upgrade {location}` converts it for good."
        )
    return True


def _probe(location: Location) -> None:
    try:
        requests.get(f"{location.uri.rstrip('/')}/health", timeout=PROBE_SECONDS)
    except requests.exceptions.SSLError:
        pass  # it answers, and MLflow has settings of its own for certificates
    except requests.RequestException as error:
        raise InputError(
            f"The tracking server at {location} does not answer ({type(error).__name__}). "
            "Start it, or unset tracking.uri and MLFLOW_TRACKING_URI to use a local store."
        ) from None


class ClientRuns:
    """The runs of one experiment, read and written through MLflow's client.

    Parameters
    ----------
    client : mlflow.MlflowClient
    experiment_id : str
    """

    def __init__(self, client: mlflow.MlflowClient, experiment_id: str) -> None:
        self._client, self._experiment_id = client, experiment_id
        self._cells_seen = 0

    def cells(self) -> list[Run]:
        """Return every cell's run, deleted ones included."""
        return list(self._search(_CELLS, view=entities.ViewType.ALL))

    def find(self, tags: Collection[str], values: Collection[str]) -> list[Run]:
        """Return the cells' runs in which one of ``tags`` has one of ``values``."""
        # A search takes one value of one tag, so reading all the cells is quicker unless they are many.
        affordable = RUNS_PER_SEARCH * len(tags) * len(values)
        if affordable > self._cells_seen:
            runs = list(islice(self._search(_CELLS, page=min(affordable, PAGE)), affordable))
            self._cells_seen = len(runs)
            if len(runs) < affordable:
                return [run for run in runs if any(run.tags.get(tag) in values for tag in tags)]
        conditions = (f"{_CELLS} and tags.`{tag}` = '{value}'" for tag in tags for value in values)
        return list({run.run_id: run for each in conditions for run in self._search(each)}.values())

    def has(self, run_id: str) -> bool:
        """Return whether a run is in this experiment."""
        return any(self._search(f"attributes.run_id = '{run_id}'"))

    def begin(self, run: Run) -> Run:
        """Store a run as running, or complete the earlier attempt whose id it has; return it with its id."""
        if run.run_id:
            self.tag(run, run.tags)
        else:
            info = self._client.create_run(self._experiment_id, run.start_ms, run.tags, run.name).info
            run = replace(run, run_id=info.run_id, artifact_uri=info.artifact_uri)
        metrics = [entities.Metric(name, value, run.end_ms, 0) for name, value in run.metrics.items()]
        params = [entities.Param(name, value) for name, value in run.params.items()]
        self._client.log_batch(run.run_id, metrics, params, synchronous=True)
        if run.dataset:
            self._client.log_inputs(run.run_id, [entities.DatasetInput(entities.Dataset(**run.dataset))])
        return run

    def finish(self, run: Run) -> None:
        """Give a begun run its status and its end."""
        self._client.set_terminated(run.run_id, run.status, run.end_ms)

    def tag(self, run: Run, tags: Mapping[str, str]) -> None:
        """Set some tags of a stored run."""
        self._client.log_batch(
            run.run_id, tags=[entities.RunTag(*tag) for tag in tags.items()], synchronous=True
        )

    def transaction(self) -> AbstractContextManager:
        """Return a context that does nothing, since the client has no transactions."""
        return nullcontext()

    def refuses_run(self, error: Exception) -> bool:
        """Return whether an error is the run's fault, so that no later attempt will do better."""
        return (
            getattr(error, "error_code", None) == "INVALID_PARAMETER_VALUE"
            and self._client.get_experiment(self._experiment_id).lifecycle_stage == "active"
        )

    def _search(
        self, condition: str, view: int = entities.ViewType.ACTIVE_ONLY, page: int = PAGE
    ) -> Iterator[Run]:
        token = None
        while True:
            found = self._client.search_runs([self._experiment_id], condition, view, page, page_token=token)
            for info, data in ((run.info, run.data) for run in found):
                yield Run(
                    *(info.run_name, info.status, info.start_time, info.end_time),
                    *(data.params, data.metrics, data.tags),
                    *(info.run_id, info.artifact_uri, info.lifecycle_stage == "deleted"),
                )
            if not (token := found.token):
                return
