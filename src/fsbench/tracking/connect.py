"""Opens a store without ever harming it, and says quickly when it cannot."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow
import requests
from filelock import FileLock
from mlflow.store.db.utils import _get_latest_schema_revision

from fsbench.errors import InputError

from .location import SQLITE, Location, NothingStored

PROBE_SECONDS = 5


def connect(location: Location, *, create: bool) -> mlflow.MlflowClient:
    if database := location.database:
        if not (create or database.exists()):
            raise NothingStored(
                f"There is no store at {database}. Use `fsbench run` first, or set tracking.uri."
            )
        location.state.mkdir(parents=True, exist_ok=True)
        with FileLock(location.state / "store.lock"):
            _check_schema(database) if database.exists() and database.stat().st_size else _create(database)
    elif location.is_server:
        _probe(location)
    return mlflow.MlflowClient(location.uri)


def _create(database: Path) -> None:
    """Build it elsewhere and move it in whole: MLflow cannot open a database that it was stopped creating."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        new = Path(folder, database.name)
        mlflow.MlflowClient(f"{SQLITE}{new}").search_experiments()
        Path(shutil.copyfile(new, f"{database}.new")).replace(database)


def _check_schema(database: Path) -> None:
    """MLflow would migrate an older database in place, and the MLflow that made it would then refuse it."""
    with closing(sqlite3.connect(database, timeout=30)) as connection:
        (revision,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    if revision != _get_latest_schema_revision():
        raise InputError(
            f"{database} was made by another version of MLflow than this one, {mlflow.__version__}, and was "
            f"left as it is. Use mlflow=={mlflow.__version__} throughout with a new store, or serve this one "
            "with `mlflow server` and set tracking.uri to its address. If it is the older of the two, "
            f"`mlflow db upgrade {SQLITE}{database}` converts it for good."
        )


def _probe(location: Location) -> None:
    try:
        requests.get(f"{location.uri.rstrip('/')}/health", timeout=PROBE_SECONDS)
    except requests.exceptions.SSLError:
        pass  # it answers, and MLflow has settings of its own for certificates
    except requests.RequestException as error:
        raise InputError(
            f"The tracking server at {location} does not answer ({type(error).__name__}). "
            "Start it, or unset tracking.uri and MLFLOW_TRACKING_URI to use a local store."
        ) from error
