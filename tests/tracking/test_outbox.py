import json
from pathlib import Path

import pytest
from commands import stored
from mlflow.exceptions import MlflowException
from records import put, record

from fsbench.errors import InputError
from fsbench.tracking.cells import read_runs
from fsbench.tracking.client import ClientRuns
from fsbench.tracking.outbox import Outbox
from fsbench.tracking.sqlite import SqliteRuns
from fsbench.tracking.store import Store
from fsbench.tracking.sweeps import Sweep


def failing_after(method):
    def cut_short(*arguments):
        method(*arguments)
        raise ConnectionError

    return cut_short


@pytest.mark.parametrize(
    ("owner", "step"), [("runs", "begin"), ("runs", "tag"), ("runs", "finish"), (Store, "write_all")]
)
def test_a_write_cut_short_after_any_step_is_completed_not_repeated(store, owner, step, monkeypatch):
    put(store, record("a"))
    with monkeypatch.context() as patch:
        for each in (ClientRuns, SqliteRuns) if owner == "runs" else [owner]:
            patch.setattr(each, step, failing_after(getattr(each, step)))
        with pytest.raises(InputError, match="2 results are safe"):
            put(store, record("a", 2), record("a", 3))
    put(Store())
    runs = sorted(
        (r.data.metrics["balanced_accuracy"], r.data.tags["current"], r.info.status) for r in stored()
    )
    assert runs == [(0.1, "false", "FINISHED"), (0.2, "false", "FINISHED"), (0.3, "true", "FINISHED")]
    assert len(list(Path("mlruns").rglob("*.json"))) == 3  # each run's cell.json


@pytest.mark.parametrize(
    "text",
    ["", "\0\0\0", '{"name": "a", "cac', "[]", "{}", json.dumps(vars(record("b", metrics={"x": None})))],
)
def test_a_damaged_file_is_set_aside_and_named_once(local_store, text, capsys):
    (local_store.state / "1-damaged.json").write_text(text)
    put(local_store, record("a"))
    put(local_store)
    aside = local_store.state / "set-aside" / "1-damaged.json"
    assert aside.read_text() == text
    assert capsys.readouterr().out.count(str(aside)) == 1
    assert list(read_runs(local_store)["fs"]) == ["a"]


def test_a_record_that_the_store_refuses_holds_up_no_other(local_store, monkeypatch, capsys):
    monkeypatch.setattr("fsbench.tracking.sqlite.SCHEMA", "unknown")
    store = Store()
    log_batch = store.client.log_batch

    def fussy(run_id, metrics=(), params=(), **options):
        if any(param.value == "b" for param in params):
            raise MlflowException.invalid_parameter_value("No b here")
        log_batch(run_id, metrics, params, **options)

    monkeypatch.setattr(store.client, "log_batch", fussy)
    put(store, *map(record, "abc"))
    assert list(read_runs(store)["fs"]) == ["a", "c"]
    assert "the store refuses 'b' (No b here)" in capsys.readouterr().out


def test_results_wait_while_their_experiment_is_deleted(store):
    with pytest.raises(InputError, match="1 results are safe"), Sweep(store, "first") as sweep:
        store.client.delete_experiment(store.experiment.experiment_id)
        sweep.put(record("a"))
    with pytest.raises(InputError, match="experiments restore"):
        Store(create=True)
    store.client.restore_experiment(store.experiment.experiment_id)
    Outbox(Store()).deliver()
    assert list(read_runs(store)["fs"]) == ["a"]


def test_ctrl_c_keeps_the_results_also_without_a_background_thread(local_store):
    with pytest.raises(KeyboardInterrupt), Sweep(local_store, "first", background=False) as sweep:
        sweep.put(record("a"))
        assert len(Outbox(local_store).waiting()) == 1
        raise KeyboardInterrupt
    Outbox(local_store).deliver()
    assert list(read_runs(local_store)["fs"]) == ["a"]
