import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml
from commands import write_selector
from sklearn.datasets import load_wine

from fsbench.tracking.cells import read_runs
from fsbench.tracking.store import Store


def verdicts(outcome):
    assert outcome.status == 0
    return outcome.text.partition("Written to")[0]


def test_a_study_travels_to_another_folder_and_only_new_cells_are_computed(
    fsbench, launch_folder, empty_database, monkeypatch
):
    wine = load_wine(as_frame=True).frame
    wine.assign(target=wine["target"].map("kind {}".format)).to_csv(
        table := launch_folder / "cellar.csv", index=False
    )
    data = f"dataset=file,breast_cancer dataset.path={table}"
    shared = "folds=3 workers=0 metric=accuracy"
    fsbench(f"run {data} fs=mi,gini,random fs.n_bins=10,4 classifier=nb {shared}")
    fsbench(f"run dataset=wine fs=su classifier=logistic +classifier.class_weight={{0:1,1:2,2:1}} {shared}")
    before = verdicts(fsbench("report"))
    assert "Exported 11 runs" in fsbench("export output=paper").text
    published = [Path("paper/bundle.json").read_text(), Path("paper/study/paper.yaml").read_text()]
    assert launch_folder.name not in str([published, pd.read_parquet("paper/results.parquet").to_dict()])
    assert len(yaml.safe_load(published[1])["grids"]) == 2

    shutil.copytree("paper", "elsewhere/paper")
    for file in (table, empty_database):
        shutil.copy(file, "elsewhere")
    monkeypatch.chdir("elsewhere")
    assert "11 runs imported, 0 already" in fsbench("import path=paper").text
    assert "0 runs imported, 11 already" in fsbench("import path=paper").text
    assert verdicts(fsbench("report")) == before
    rerun = "run --config-dir paper study=paper workers=0"
    assert "0 to compute, 11 already" in fsbench(rerun).text

    imported = read_runs(Store())
    assert "11 to compute" in fsbench(f"{rerun} tracking.experiment=again").text
    again = read_runs(Store(experiment="again"))
    same = ["dataset", "fs", "fs.n_bins", "fs_default", "accuracy", "selected"]
    assert sorted(map(str, again[same].values.tolist())) == sorted(map(str, imported[same].values.tolist()))

    write_selector("spread", "def score(X, y): return X.std(axis=0)")
    shutil.copytree("paper/study", "my_conf/study")
    assert "3 to compute" in fsbench("run --config-dir my_conf study=paper fs=spread workers=0").text
    runs = read_runs(Store(), "paper")
    assert runs["imported"].value_counts().to_dict() == {True: 11, False: 3}
    assert runs.groupby("machine")["imported"].nunique().tolist() == [1, 1]


def test_a_new_selector_meets_the_shipped_results_on_the_same_data(fsbench):
    assert fsbench("import path=synthetic").status == 0
    write_selector("mine", "def score(X, y): return X.std(axis=0)")
    assert (
        "20 to compute" in fsbench("run --config-dir my_conf study=synthetic_recovery fs=mine workers=0").text
    )
    runs = read_runs(Store(), "synthetic_recovery")
    assert {"mine", "mrmr", "sbs", "consensus"} <= set(runs["fs"])
    # If a generator has changed, so has its fingerprint: run `make bundle`.
    assert set(runs.groupby("fingerprint")["fs"].size()) == {2 * runs["fs"].nunique()}


@pytest.mark.parametrize("command", ["export", "import"])
def test_help_shows_an_example(fsbench, command):
    assert f"Example: fsbench {command} " in fsbench(f"{command} --help").text


def test_an_export_takes_the_filters_of_a_report(fsbench):
    fsbench("run study=first_look dataset=wine fs=mi,gini classifier=none workers=0")
    assert "study=bundle_first_look" in fsbench("export output=first_look study=first_look fs=mi").text
    assert pd.read_parquet("first_look/results.parquet")["fs"].tolist() == ["mi"]


@pytest.mark.parametrize("grids", ["[]", "3", "[{workers: [1]}]", "[{seed: 1}]"])
def test_faulty_grids_are_refused(fsbench, grids):
    Path("my_conf/study").mkdir(parents=True)
    Path("my_conf/study/mine.yaml").write_text(f"# @package _global_\ngrids: {grids}\n")
    assert "grids must be a list" in fsbench("run --config-dir my_conf study=mine").text
