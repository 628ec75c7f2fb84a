import hashlib
import json
import math
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import stored
from records import put, record, reuse

from fsbench.errors import InputError
from fsbench.tracking.bundle import Bundle, write_bundle
from fsbench.tracking.cells import current_runs, read_runs
from fsbench.tracking.privacy import without_private
from fsbench.tracking.store import Store


def bundle_of(*records, folder="paper"):
    write_bundle(Path(folder), without_private(records), "paper", "")
    return Bundle(folder)


def test_records_travel_whole_and_only_once(store):
    source = Store(experiment="source", create=True)
    params = {"dataset": "=wine", "fs": "a", "seed": "7", "subset.value": "0.7", "fs.n_bins": "05"}
    first = record(
        "a", params=params, per_fold={"r2": [0.1 + 0.2, math.nan]}, warnings={"No fit": 2}, duration_ms=9
    )
    failed = record("b", status="timed_out", metrics={}, per_fold={}, selected=[], tags={"fingerprint": "f"})
    put(source, first, failed, record("c", selected=[[], []]), sweep="study-1")
    bundle = bundle_of(*source.records(current_runs(source), details=True))
    assert (bundle.n_runs, bundle.add_to(store), bundle.add_to(store), len(stored())) == (3, 3, 0, 3)

    before, after, differing = read_runs(source), read_runs(store, "study"), ["run_id", "machine", "imported"]
    pd.testing.assert_frame_equal(
        before.drop(columns=differing), after.drop(columns=differing), check_like=True
    )
    assert after["imported"].all()
    assert after["machine"][0].startswith("machine 1 of bundle ")
    assert len(read_runs(store, "paper")) == 3
    found = reuse(store, "a1", "b1")
    assert [(r.params, r.warnings, r.duration_ms) for r in found.values()] == [(params, {"No fit": 2}, 9)]
    assert bundle.manifest.versions["numpy"] == [np.__version__]
    assert pd.read_parquet("paper/results.parquet")["seed"][0] == 7


def test_an_import_supersedes_earlier_imports_and_failures_but_no_result_computed_here(local_store):
    put(local_store, record("a"), record("b", status="failed"), record("d"))
    bundle_of(record("c")).add_to(local_store)
    assert bundle_of(*(record(name, 2) for name in "abc"), record("d")).add_to(local_store) == 3
    scores = read_runs(local_store, "paper").set_index("fs")["balanced_accuracy"].to_dict()
    assert scores == {"a": 0.1, "b": 0.2, "c": 0.2, "d": 0.1}
    assert reuse(local_store, "a2")


def test_nothing_private_is_published(launch_folder):
    def private(name, path):
        dataset = {
            "path": path,
            "target": "/usr/price",
            "delimiter": "/",
            "server": "https://ann:hunter2@ml/api",
        }
        selector = {"client": {"api_key": "sk-12345"}, "max_tokens": 5, "files": [r"C:\Users\ann\w.npy"]}
        config = {"dataset": dataset, "fs": selector, "scheduler": "tcp://anns-cluster:1", "output": "ann"}
        params = {"dataset": "t", "fs": name, "dataset.path": path, "fs.client": str(selector["client"])}
        return record(
            name,
            params=params,
            tags={"fingerprint": "f", "machine": "anns-laptop", "error": f"Bad {path} in '/home/ann/my.py'"},
            warnings={"See ~/ann/notes/x.txt and https://docs.org/a/b.html, 1/2/3": 1},
            details={"config": config, "traceback": "ann", "folds": [{"machine": "anns-laptop"}]},
        )

    paths = ["/home/ann/Acme Corp/a/train.csv", "../ann/b/train.csv", "/data/ann/t.csv", "data/u.csv"]
    public = without_private([private(str(i), path) for i, path in enumerate(paths)])
    assert not [word for word in ("ann/", "ann\\", "anns", "Acme", "hunter2", "sk-1") if word in str(public)]
    short = ["a/train.csv", "b/train.csv", "t.csv", "data/u.csv"]
    assert [each.details["config"]["dataset"]["path"] for each in public] == short
    assert [each.params["dataset.path"] for each in public] == short
    config = public[0].details["config"]
    assert (config["dataset"]["target"], config["dataset"]["delimiter"]) == ("/usr/price", "/")
    assert config["fs"] == {"client": {"api_key": "???"}, "max_tokens": 5, "files": ["w.npy"]}
    assert public[0].tags["error"] == "Bad a/train.csv in 'my.py'"
    assert list(public[0].warnings) == ["See x.txt and https://docs.org/a/b.html, 1/2/3"]


def test_an_export_replaces_a_bundle_and_nothing_else(launch_folder):
    bundle_of(record("a"))
    Path("paper/notes.txt").write_text("mine")
    assert bundle_of(record("a"), record("b")).n_runs == 2
    assert Path("paper/notes.txt").exists()
    Path("paper/bundle.json").unlink()
    with pytest.raises(InputError, match=r"results\.parquet exists and is not from a bundle"):
        bundle_of(record("a"))


def edit_manifest(**changes):
    manifest = Path("paper/bundle.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))


def with_column(name, values):
    def spoil():
        table = pq.read_table("paper/results.parquet")
        table = table.drop_columns([name] if name in table.column_names else [])
        pq.write_table(table.append_column(name, [values]) if values else table, "paper/results.parquet")
        sign()

    return spoil


def sign():
    edit_manifest(sha256=hashlib.sha256(Path("paper/results.parquet").read_bytes()).hexdigest())


def one_long_name_many_times():
    names = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000])
    table = pq.read_table("paper/results.parquet").drop_columns("selected")
    folds = pa.ListArray.from_arrays([0, 0, 1], pa.ListArray.from_arrays([0, len(names)], names))
    pq.write_table(table.append_column("selected", folds), "paper/results.parquet", store_schema=False)
    sign()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: Path("paper/bundle.json").unlink(), "folder that `fsbench export` wrote"),
        (lambda: Path("paper/bundle.json").write_text("[" * 100_000), "Invalid JSON"),
        (lambda: edit_manifest(fsbench_bundle=2, study=None), "a newer fsbench"),
        (lambda: edit_manifest(study="../../x"), "study: String should match"),
        (lambda: edit_manifest(versions={"numpy": ["\x1b[2J"]}), "versions.numpy"),
        (lambda: os.truncate("paper/results.parquet", 100), "cut short"),
        (lambda: (os.truncate("paper/results.parquet", 100), sign()), "(?i)parquet"),
        (
            lambda: (Path("paper/results.parquet").unlink(), os.mkfifo("paper/results.parquet")),
            "no such file",
        ),
        (with_column("run.cache_key", ["a", "x' or 1=1"]), "run.cache_key"),
        (with_column("run.sweeps", [["a"], ["../../x"]]), "run.sweeps"),
        (with_column("run.details", ["{}", '{"config": 1}']), "run.details.config"),
        (with_column("fs", None), "fs: Field required"),
        (with_column("status", ["finished", "won"]), "status"),
        (with_column("n_selected", ["1", "many"]), "n_selected: Input should be a valid number"),
        (with_column("seed", ["1", "x"]), "seed"),
        (with_column("fold_r2", [["a"], ["b"]]), "fold_r2"),
        (with_column("blob", [{"a": 1}, {"a": 2}]), "column of type struct"),
        (one_long_name_many_times, "too much memory"),
    ],
)
def test_a_damaged_or_hostile_bundle_is_refused(launch_folder, spoil, message):
    bundle_of(record("a"), record("b"))
    spoil()
    with pytest.raises(InputError, match=message):
        Bundle("paper")


def test_nothing_in_a_bundle_is_run(local_store):
    config = {"fs": {"_target_": "os.mkdir", "path": "ran"}, "seed": "${oc.env:HOME}"}
    bundle = bundle_of(replace(record("a"), details={"config": config}))
    Path("paper/study/paper.yaml").write_text("!!python/object/apply:os.mkdir [ran]")
    assert bundle.add_to(local_store) == 1
    assert local_store.records(local_store.cells(), details=True)[0].details["config"] == config
    assert not Path("ran").exists()
