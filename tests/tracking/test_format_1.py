"""A store as fsbench 0.1.0 wrote it, in a folder that has since been moved.

format_1.json holds its rows, its text files and what read_runs returned then. The store had four cells, one
of them forced to run again, a failed one, a recommendation, a report, and a result left in the outbox.
"""

import json
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import cloudpickle
import mlflow.pyfunc
import pandas as pd
import psutil
import pytest
import requests
from commands import free_port, is_alive, start, stored, wait_for
from records import put, record
from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB

from fsbench.tracking.cells import read_runs
from fsbench.tracking.store import Store

CAPTURED = json.loads(Path(__file__).with_name("format_1.json").read_text())
MODEL = next(Path(name).parent for name in CAPTURED["files"] if name.endswith("MLmodel"))
RECOMMENDATION = MODEL.parts[2]
X, Y = load_wine(return_X_y=True, as_frame=True)


@pytest.fixture(autouse=True)
def old_store(fsbench):
    with closing(sqlite3.connect("mlflow.db")) as database, database:
        for table, (columns, *rows) in CAPTURED["tables"].items():
            marks = ", ".join("?" * len(columns))
            database.executemany(f"REPLACE INTO {table} ({', '.join(columns)}) VALUES ({marks})", rows)
    for name, text in CAPTURED["files"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    # A pickle holds the bytecode of one version of Python, so the fixture cannot have the original.
    (MODEL / "model.pkl").write_bytes(cloudpickle.dumps(GaussianNB().fit(X, Y)))


def test_read_runs_gives_all_that_it_gave_and_the_selected_columns():
    runs, then = read_runs(Store()), CAPTURED["read_runs"]
    now = json.loads(runs[list(then[0])].to_json(orient="records", double_precision=15))
    assert {row["run_id"]: row for row in now} == {row["run_id"]: row for row in then}
    assert set(zip(runs["protocol_version"], runs["task"], strict=True)) == {(1, "multiclass")}
    row = runs.set_index(["fs", "classifier"]).loc["gini", "nb"]
    folds = json.loads(CAPTURED["files"][f"mlruns/artifacts/{row['run_id']}/artifacts/cell.json"])["folds"]
    assert row["selected"] == [fold["selected"] for fold in folds]
    assert row["fold_train_time_s"] == [fold["train_time_s"] for fold in folds]
    assert len(read_runs(Store(), "wine-22caaa")) == 4


def test_report_delivers_the_outbox_and_loses_nothing(fsbench):
    assert fsbench("report").status == 0
    results = pd.read_csv("report/results.csv")
    assert sorted(results["fs"]) == ["gini", "gini", "mi", "mi", "raises", "su"]
    delivered = read_runs(Store()).set_index("fs").loc["su"]
    assert (delivered["protocol_version"], len(delivered["selected"])) == (1, 3)
    with closing(sqlite3.connect("mlflow.db")) as database:
        for table in ("params", "tags", "metrics", "latest_metrics"):
            columns, *rows = CAPTURED["tables"][table]
            assert set(map(tuple, rows)) <= set(database.execute(f"SELECT {', '.join(columns)} FROM {table}"))
    assert all(
        Path(name).read_text() == text for name, text in CAPTURED["files"].items() if "artifacts" in name
    )


def test_old_runs_are_superseded_and_never_return():
    store, runs = Store(), read_runs(Store()).set_index(["fs", "classifier"])["run_id"]
    store.client.delete_run(runs["mi", "nb"])  # the one that was forced to run again
    config_key = store.client.get_run(runs["gini", "nb"]).data.tags["fsbench.slot"]
    put(store, record("new", config_keys=("other", config_key)))
    left = read_runs(store).query("classifier == 'nb'")
    assert sorted(left["fs"]) == ["new", "raises", "su"]
    assert [run.info.run_id for run in stored() if run.data.tags.get("current") == "false"] == [
        runs["gini", "nb"]
    ]


def test_the_model_loads():
    model = mlflow.pyfunc.load_model(Store().model_uri(RECOMMENDATION))
    assert (model.predict(X) == Y).mean() > 0.95


def test_the_ui_says_when_it_is_ready_and_serves_the_artifacts(launch_folder):
    port = free_port()
    with start(f"ui port={port}") as ui:
        try:
            ready = next(line for line in ui.stdout if "Ready" in line)
            query = {"run_uuid": RECOMMENDATION, "path": "model/MLmodel"}
            served = requests.get(f"http://127.0.0.1:{port}/get-artifact", query, timeout=60)
            servers = psutil.Process(ui.pid).children(recursive=True)
            command_lines = str([server.cmdline() for server in servers])
        finally:
            ui.send_signal(signal.SIGTERM)
    assert f"http://127.0.0.1:{port}/#/experiments/1/runs" in ready
    assert served.text == (MODEL / "MLmodel").read_text()
    assert "mlflow.db" not in command_lines  # where a URI's password would show
    wait_for(lambda: not any(map(is_alive, servers)))
