"""Records into runs and back, and which run of a cell is current."""

import json
import math
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from commands import stored
from mlflow.artifacts import load_dict
from records import put, record, reuse

from fsbench.errors import InputError
from fsbench.tracking import client, sqlite
from fsbench.tracking.cells import read_runs
from fsbench.tracking.store import Store
from fsbench.tracking.sweeps import find_stored


def scores(store, *sweeps):
    runs = read_runs(store, *sweeps)
    return dict(zip(runs.get("fs", []), runs.get("balanced_accuracy", []), strict=True))


def test_a_run_shows_its_cell_in_mlflow(store):
    details = {"config": {"seed": 0}, "folds": [{"machine": "a"}, {"machine": "b"}]}
    per_fold = {"roc_auc": [0.75, math.nan]}
    put(store, record("mi", per_fold=per_fold, warnings={"No fit": 2}, details=details, duration_ms=1500))
    (run,) = store.client.search_runs([store.experiment.experiment_id], "datasets.name = 'wine'")
    assert run.info.end_time - run.info.start_time == 1500
    assert run.inputs.dataset_inputs[0].dataset.digest == "f00d"
    shown = {
        "selected": "hue, ash (1×), é (1×)",
        "warnings": "No fit (2×)",
        "sweep": "first",
        "current": "true",
    }
    assert shown.items() <= run.data.tags.items()
    cell = load_dict(f"{run.info.artifact_uri}/cell.json")
    assert cell["folds"] == [
        {"machine": "a", "selected": ["hue", "ash"], "roc_auc": 0.75},
        {"machine": "b", "selected": ["hue", "é"], "roc_auc": None},
    ]
    assert (cell["config"], cell["versions"]["numpy"]) == ({"seed": 0}, np.__version__)
    row = read_runs(store).iloc[0]
    assert (row["warnings"], row["selected"]) == (2, [["hue", "ash"], ["hue", "é"]])
    np.testing.assert_equal(row["fold_roc_auc"], [0.75, math.nan])


@pytest.mark.parametrize(("n_folds", "k"), [(2000, 1), (3, 30_000)])
def test_any_number_of_folds_and_columns_comes_back_whole(store, n_folds, k):
    rng = np.random.default_rng(0)
    selected = [[f"gene {i}" for i in rng.choice(60_000, k, replace=False)] for _ in range(n_folds)]
    large = record("mi", per_fold={"r2": rng.random(n_folds).tolist()}, selected=selected, duration_ms=7)
    put(store, large)
    found = find_stored(store, ["mi1"])["mi1"]
    assert replace(found, tags=large.tags, details={}, run_id=None) == large
    assert sum(map(len, stored()[0].data.tags.values())) < 60_000


def test_sql_writes_and_reads_what_the_client_does(local_store, monkeypatch):
    failed = record("b", status="timed_out", metrics={}, selected=[], duration_ms=5)
    records = [record("a"), failed, record("a", 2, metrics={"x": 0.1 + 0.2}), record("c", kind="trial")]
    tables = "runs", "params", "tags", "metrics", "latest_metrics", "datasets", "inputs", "input_tags"

    def written_by(store):
        run_ids = store.write_all(records)
        with closing(sqlite3.connect("mlflow.db")) as database, database:
            dump = {table: repr(database.execute(f"SELECT * FROM {table}").fetchall()) for table in tables}
            others = "SELECT dataset_uuid FROM datasets UNION SELECT input_uuid FROM inputs"
            ids = {
                **{row[0]: "id" for row in database.execute(others)},
                **{v: str(i) for i, v in enumerate(run_ids)},
            }
            for old, new in ids.items():
                dump = {table: text.replace(old, new) for table, text in dump.items()}
            assert sorted(map(vars, by_sql.cells()), key=run_id) == sorted(
                map(vars, by_client.cells()), key=run_id
            )
            database.executescript("".join(f"DELETE FROM {table};" for table in tables))
        return {table: sorted(text[2:-2].split("), (")) for table, text in dump.items()}

    def run_id(run):
        return run["run_id"]

    assert client._get_latest_schema_revision() == sqlite.SCHEMA
    by_sql = local_store
    monkeypatch.setattr(sqlite, "SCHEMA", "unknown")
    by_client = Store()
    assert written_by(by_sql) == written_by(by_client)


def test_a_sqlite_store_is_used_without_importing_mlflow(local_store):
    code = """
import sys
from fsbench.record import Record
from fsbench.tracking.store import Store
from fsbench.tracking.sweeps import Sweep
with Sweep(Store(), "first") as sweep:
    sweep.reuse(["a"])
    sweep.put(Record("a", "a"))
assert not {"mlflow", "pandas"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
    assert len(stored()) == 1


def test_finding_cells_takes_no_more_steps_in_a_larger_store(local_store, monkeypatch):
    steps = []

    def counting(database):
        connection = sqlite3.connect(database)
        connection.set_progress_handler(lambda: steps.append(1), 1)
        return connection

    def work(name):
        steps.clear()
        with monkeypatch.context() as patch:
            patch.setattr(sqlite, "_open", counting)
            put(Store(), record(name))
            assert reuse(Store(), f"{name}1", "absent", sweep="second")
        return len(steps)

    work("first")
    small = work("second")
    local_store.write_all([record(f"other{i}") for i in range(200)])
    assert work("third") < 1.05 * small


def test_a_server_is_asked_key_by_key_once_it_has_many_runs(store, monkeypatch):
    monkeypatch.setattr(client, "PAGE", 2)
    put(store, *map(record, "abcdefg"))
    assert set(find_stored(Store(), ["a1"])) == {"a1"}
    assert set(find_stored(Store(), ["a1", "g1", "z1"])) == {"a1", "g1"}


def test_reading_follows_sweeps_and_skips_other_runs(store):
    put(store, *map(record, "ab"), sweep="study-1")
    put(store, record("c"), record("d", kind="trial"), sweep="second")
    assert set(reuse(store, "a1", "d1", "z1", sweep="second")) == {"a1"}
    assert list(scores(store)) == ["a", "b", "c"]
    assert list(scores(store, "second")) == ["a", "c"]
    assert list(scores(store, "study")) == ["a", "b"]
    with pytest.raises(InputError, match="Choose from: second, study, study-1"):
        read_runs(store, "third")


def test_a_tag_tells_the_current_run_and_a_superseded_one_returns_only_when_reused(store):
    def current():
        return {run.data.metrics["balanced_accuracy"]: run.data.tags["current"] for run in stored()}

    put(store, record("a"))
    put(store, record("a", 2), sweep="second")
    assert current() == {0.1: "false", 0.2: "true"}
    assert scores(store) == scores(store, "first") == {"a": 0.2}
    assert reuse(store, "a1")  # the edit was undone
    assert (current(), scores(store)) == ({0.1: "true", 0.2: "false"}, {"a": 0.1})
    store.client.delete_run(reuse(store, "a2")["a2"].run_id)
    assert scores(store) == scores(store, "first") == {}
    assert not reuse(store, "a2")
    assert reuse(store, "a1")
    assert scores(store) == {"a": 0.1}


def test_a_run_that_was_forced_to_be_computed_again_is_never_reused(store):
    put(store, record("a"), record("a"))
    store.client.delete_run(find_stored(store, ["a1"])["a1"].run_id)
    assert not find_stored(store, ["a1"])


def test_any_shared_config_key_supersedes(store):
    put(store, record("a", config_keys=("x", "y")), record("b", config_keys=("z", "w")))
    put(store, record("c", config_keys=("y", "v")), record("d", config_keys=("u", "z")))
    assert list(scores(store)) == ["c", "d"]
    assert sorted(run.data.tags["current"] for run in stored()) == ["false", "false", "true", "true"]


def test_what_mlflow_would_refuse_or_spoil_is_repaired(store):
    latin_1 = b"caf\xe9.csv".decode(errors="surrogateescape")
    names = ["fs.weights.<=50K", "fs.weights.>=50K", "fs.a//b", "..", "x" * 300, "x" * 301]
    params = {name: str(i) for i, name in enumerate(names)} | {"dataset": latin_1, "long": "x" * 7000}
    metrics = {"f1@5": np.float32(0.5), "endless": math.inf}
    put(
        store,
        record(
            latin_1, cache_key="k", config_keys=("c",), params=params, metrics=metrics, selected=[["a\0"]]
        ),
    )
    found = find_stored(store, ["k"])["k"]
    assert found.params == params | {"dataset": r"caf\udce9.csv", "long": "x" * 6000}
    assert (found.metrics, found.selected) == ({"f1@5": 0.5}, [["a\0"]])


def test_no_secret_is_stored(local_store):
    options = {
        "api_key": "hunter2",
        "hf_token": "hunter2-and-more",
        "url": "ftp://ann:hunter2@x",
        "token": "word",
    }
    params = {f"fs.{name}": value for name, value in options.items()}
    details = {"config": {"fs": options}, "traceback": "Bad key hunter2"}
    put(local_store, record("a", params=params, details=details, warnings={"hunter2 expires": 1}))
    local_store.write(record("b", params=params, kind="trial"))
    assert not [path for path in Path().rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]
    (found,) = local_store.records(local_store.cells())
    assert (found.params["fs.token"], found.warnings) == ("word", {"??? expires": 1})


def test_runs_of_a_newer_format_are_not_misread(store):
    store.write(record("a", tags={"fsbench.format": "3"}))
    with pytest.raises(InputError, match="newer fsbench"):
        read_runs(store)


def test_scores_survive_the_loss_of_the_artifacts(local_store):
    put(local_store, record("a"))
    next(Path("mlruns").rglob("cell.json")).unlink()
    assert read_runs(local_store).loc[0, "fold_balanced_accuracy"] == [0.25, 0.5]
    assert json.dumps(local_store.records(local_store.cells(), details=True)[0].details) == "{}"
