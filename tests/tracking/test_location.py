"""Stores in odd places, moved, of other versions, and behind passwords."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
import traceback
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import sqlalchemy
from commands import free_port
from mlflow.artifacts import load_dict
from records import put, record

from fsbench.errors import InputError
from fsbench.tracking.cells import read_runs
from fsbench.tracking.location import Location, hide_passwords
from fsbench.tracking.store import Store


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def selected_in_artifacts(store):
    runs = store.client.search_runs([each.experiment_id for each in store.client.search_experiments()])
    return [load_dict(f"{run.info.artifact_uri}/cell.json")["folds"][0]["selected"] for run in runs]


@pytest.mark.parametrize("name", ["why?", "my%20data", "a#b c", "what?x=1"])
def test_the_store_is_in_the_launch_folder_whatever_its_name(
    launch_folder, empty_database, name, monkeypatch
):
    (folder := launch_folder / name).mkdir()
    shutil.copy(empty_database, folder)
    monkeypatch.chdir(folder)
    put(store := Store(create=True), record("a"))
    assert [path.name for path in launch_folder.iterdir()] == [name]
    monkeypatch.chdir(launch_folder)
    for uri in (str(store.location), f"sqlite:///{folder}/mlflow.db", f"{store.location}?timeout=9"):
        assert Location.resolve(uri).database == folder / "mlflow.db"
    assert selected_in_artifacts(Store(str(store.location))) == [["hue", "ash"]]


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_store_works_in_its_new_place_alone(launch_folder, empty_database, carry):
    Path("old").mkdir()
    shutil.copy(empty_database, "old")
    old = Store("sqlite:///old/mlflow.db", create=True)
    old.client.create_experiment("by mlflow", str(launch_folder / "old/mlruns/7"))
    for experiment in ("fsbench", "by mlflow"):
        put(Store("sqlite:///old/mlflow.db", experiment), record("a"))
    carry("old", "new place")
    before = files_in("old")
    for experiment in ("fsbench", "by mlflow"):
        put(new := Store("sqlite:///new place/mlflow.db", experiment), record("b"))
    assert files_in("old") == before
    shutil.rmtree("old", ignore_errors=True)
    assert selected_in_artifacts(new) == [["hue", "ash"]] * 4


def test_artifacts_that_are_out_of_reach_for_now_keep_their_address(local_store):
    local_store.client.create_experiment("by mlflow", str(Path("disk/mlruns/7").resolve()))
    Path("disk/mlruns/7").mkdir(parents=True)
    put(Store(experiment="by mlflow"), record("a"))
    Path("disk").rename("unmounted")
    Store()
    Path("unmounted").rename("disk")
    assert selected_in_artifacts(local_store) == [["hue", "ash"]]


def test_a_database_copied_alone_reads_the_old_artifacts_and_writes_its_own(local_store):
    put(local_store, record("a"))
    Path("copy").mkdir()
    shutil.copy("mlflow.db", "copy")
    before = files_in("mlruns")
    put(copy := Store("sqlite:///copy/mlflow.db"), record("b"))
    assert (files_in("mlruns"), len(selected_in_artifacts(copy))) == (before, 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE alembic_version SET version_num = 'other'", "another version of MLflow"),
        ("DROP TABLE alembic_version", "not an MLflow store"),
    ],
)
def test_another_database_is_left_untouched(local_store, change, message):
    with closing(sqlite3.connect("mlflow.db")) as database, database:
        database.execute(change)
    before = Path("mlflow.db").read_bytes()
    with pytest.raises(InputError, match=message):
        Store(create=True)
    assert Path("mlflow.db").read_bytes() == before


@pytest.mark.parametrize(
    "uri",
    [
        "http://ann:hunter2@127.0.0.1:{port}",
        "http://ann:hunter2/x@127.0.0.1:{port}",
        "http://ann:x@hunter2@127.0.0.1:{port}",
        "http://127.0.0.1:{port}?token=hunter2",
        "postgresql+psycopg2://ann:hunter2@127.0.0.1:{port}/runs",
        "postgresql+psycopg2://ann:x@hunter2@127.0.0.1:{port}/runs",
        "postgresql+psycopg2://ann:x hunter2@127.0.0.1:{port}/runs",
        "postgresql+psycopg2://127.0.0.1:{port}/runs?user=ann&password=hunter2",
        "postgresql+nodriver://ann:hunter2@127.0.0.1:{port}/runs",
        "postgres://ann:hunter2@127.0.0.1:{port}/runs?sslpassword=hunter2",
    ],
)
def test_no_error_shows_a_password(launch_folder, uri):
    with pytest.raises(InputError) as raised:
        Store(uri.format(port=free_port()), create=True)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_only_passwords_are_hidden():
    for uri in (
        "postgresql://db:5432/runs?user=ann@corp",
        "http://ann@127.0.0.1:5000",
        "sqlite:////a:b@c/d.db",
    ):
        assert hide_passwords(uri) == str(Location.resolve(uri)) == uri
    assert repr(Location.resolve("mysql://ann:pw@db/x?PWD=pw&a=1")) == "mysql://ann:***@db/x?PWD=***&a=1"


@contextmanager
def postgres():
    pytest.importorskip("psycopg2")
    folders = [str(path) for path in Path("/usr/lib/postgresql").glob("*/bin")]
    if not (pg_ctl := shutil.which("pg_ctl", path=os.pathsep.join([os.environ["PATH"], *folders]))):
        pytest.skip("PostgreSQL is not installed")
    port, user = free_port(), "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:

        def control(*arguments):
            command = [pg_ctl, "-D", folder, *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        control("init", "-o", "--username=ann --auth=trust --no-sync --encoding=UTF8")
        control("start", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield f"postgresql+psycopg2://ann:hunter2@127.0.0.1:{port}/postgres"
        finally:
            control("stop", "-m", "immediate")


def test_postgres_works_and_is_never_created_by_a_reader_or_migrated(fsbench):
    with postgres() as uri:
        engine = sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool)
        dry_run = f"run dataset=wine dry_run=true tracking.uri={uri}"
        assert "1 to compute" in fsbench(dry_run).text
        assert not sqlalchemy.inspect(engine).get_table_names()

        put(store := Store(uri, create=True), record("a"), record("a", 2, selected=[["nul\0"]]))
        assert read_runs(store)["selected"].tolist() == [[["nul\0"]]]

        in_options = uri.replace(":hunter2", "") + "?password=hunter2"
        outcome = fsbench(f"run dataset=wine fs=mi classifier=none tracking.uri={in_options}")
        assert outcome.status == 0
        assert "?password=***" in outcome.text
        assert "hunter2" not in outcome.text + str(files_in("."))

        with engine.begin() as connection:  # as an older MLflow left it
            connection.execute(sqlalchemy.text("DROP TABLE logged_model_tags"))
            connection.execute(sqlalchemy.text("UPDATE alembic_version SET version_num = '0584bdc529eb'"))
        before = sqlalchemy.inspect(engine).get_table_names()
        for line in (dry_run, f"report tracking.uri={uri}", f"ui tracking.uri={uri}"):
            outcome = fsbench(line)
            assert "another version of MLflow" in outcome.text
            assert "hunter2" not in outcome.text
        assert sqlalchemy.inspect(engine).get_table_names() == before
