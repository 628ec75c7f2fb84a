import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from commands import stored

from fsbench.errors import InputError
from fsbench.record import Record
from fsbench.tracking import store as store_module
from fsbench.tracking.cells import in_sweep, read_runs, reuse
from fsbench.tracking.location import Location
from fsbench.tracking.outbox import Outbox
from fsbench.tracking.store import Store

pytestmark = pytest.mark.usefixtures("fsbench")


def record(name, sweep="first", **changes):
    fields = {"params": {"fs": name}, "metrics": {"n_selected": 3}, "tags": {"fsbench.slot": name}} | changes
    return in_sweep(Record(name, name, details={"note": "é"}, **fields), sweep)


@pytest.mark.parametrize("step", ["create_run", "log_batch", "set_terminated"])
def test_a_write_cut_short_after_any_step_is_completed_not_repeated(step, monkeypatch):
    store = Store(create=True)
    original = getattr(store.client, step)

    def cut_short(*arguments, **options):
        original(*arguments, **options)
        raise ConnectionError

    monkeypatch.setattr(store.client, step, cut_short)
    outbox = Outbox(store)
    outbox.put(record("a"))
    outbox.deliver()
    assert outbox.error

    outbox = Outbox(Store())
    outbox.deliver()
    assert [(run.info.status, run.data.metrics) for run in stored()] == [("FINISHED", {"n_selected": 3})]
    assert not outbox.waiting()


def test_reading_follows_pages_and_sweeps_and_skips_other_runs(monkeypatch):
    monkeypatch.setattr(store_module, "PAGE", 2)
    store = Store(create=True)
    for each in [*map(record, "abc"), record("d", "second"), record("e", kind="trial")]:
        store.write(each)
    assert set(reuse(store, {"a", "z"}, "second")) == {"a"}
    assert sorted(read_runs(store)["fs"]) == ["a", "b", "c", "d"]
    assert sorted(read_runs(store, "second")["fs"]) == ["a", "d"]
    with pytest.raises(InputError, match="Choose from: first, second"):
        read_runs(store, "third")


def test_values_that_mlflow_would_spoil_do_not_spoil_the_run():
    store = Store(create=True)
    store.write(record("a", params={"fs.w[0]": "x" * 7000}, metrics={"fine": 1, "endless": float("inf")}))
    (run,) = stored()
    assert (list(run.data.params), run.data.metrics) == (["fs.w_0_"], {"fine": 1})


def test_a_store_of_another_mlflow_version_is_left_untouched():
    with closing(sqlite3.connect("mlflow.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = 'other'")
    before = Path("mlflow.db").read_bytes()
    with pytest.raises(InputError, match="another version of MLflow"):
        Store(create=True)
    assert Path("mlflow.db").read_bytes() == before


def test_a_deleted_experiment_says_how_to_go_on():
    store = Store(create=True)
    store.client.delete_experiment(store.experiment.experiment_id)
    with pytest.raises(InputError, match="experiments restore"):
        Store(create=True)


def test_a_password_is_not_printed():
    assert (
        str(Location.resolve("postgresql://ann:secret@127.0.0.1/runs"))
        == "postgresql://ann:***@127.0.0.1/runs"
    )
