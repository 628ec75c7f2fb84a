import shutil

import pytest

from fsbench.tracking import sqlite
from fsbench.tracking.store import Store


@pytest.fixture(scope="session")
def database_with_experiment(tmp_path_factory, empty_database):
    database = shutil.copy(empty_database, tmp_path_factory.mktemp("experiment"))
    Store(f"sqlite:///{database}", create=True)
    return database


@pytest.fixture
def local_store(launch_folder, database_with_experiment):
    shutil.copy(database_with_experiment, launch_folder)
    return Store()


@pytest.fixture(params=["sql", "client"])
def store(request, local_store, monkeypatch):
    """An empty store, used through SQL and, as every other kind of store is, through MLflow's client."""
    if request.param == "client":
        monkeypatch.setattr(sqlite, "SCHEMA", "unknown")
    return Store()
