"""What is reused and what is computed again, as the command line shows it."""

import shutil
from pathlib import Path

import pytest
from commands import stored, write_selector
from sklearn.datasets import load_wine

from fsbench.tracking.cells import read_runs
from fsbench.tracking.store import Store

QUICK = "run --config-dir my_conf dataset=wine folds=2 workers=0"


def write_config(group, text):
    Path("my_conf", group).mkdir(parents=True, exist_ok=True)
    Path("my_conf", group, "mine.yaml").write_text(text)


@pytest.mark.parametrize(
    ("group", "targets"),
    [
        ("classifier", ["sklearn.svm.SVC", "sklearn.dummy.DummyClassifier"]),
        ("fs", ["fsbench.selectors.MRMR", "fsbench.selectors.JMI"]),
    ],
)
def test_another_target_under_one_name_is_recomputed_and_logged(fsbench, group, targets):
    for target in targets:
        write_config(group, f"_target_: {target}\n")
        assert "1 to compute" in fsbench(f"{QUICK} {group}=mine").text
        assert read_runs(Store())[f"{group}._target_"].tolist() == [target]


def test_a_selector_and_a_classifier_may_share_name_and_settings(fsbench):
    for group in ("fs", "classifier"):
        write_config(group, "_target_: sklearn.tree.DecisionTreeClassifier\n")
    assert fsbench(f"{QUICK} fs=mine classifier=mine").status == 0
    assert read_runs(Store())["balanced_accuracy"].item() > 0.7


def test_only_missing_or_changed_cells_run(fsbench):
    table = load_wine(as_frame=True).frame
    table.to_csv("wine.csv", index=False)
    line = "run dataset=file dataset.path=wine.csv classifier=nb folds=2 hydra.job.chdir=true "
    assert "1 to compute, 0 already" in fsbench(line + "fs=mi").text
    assert "1 to compute, 1 already" in fsbench(line + "fs=mi,su dry_run=true").text
    assert "1 to compute, 1 already" in fsbench(line + "fs=mi fs.n_bins=auto,4").text
    assert "0 to compute" in fsbench(line + "fs=mi metric=roc_auc time_limit=100 split=plain").text
    table[5:].to_csv("wine.csv", index=False)
    assert "1 to compute, 0 already" in fsbench(line + "fs=mi").text
    assert "1 to compute, 0 already" in fsbench(line + "fs=mi force=true").text
    assert len(stored()) == 4
    assert read_runs(Store()).set_index("fs.n_bins")["n_instances"].to_dict() == {"auto": 173, "4": 178}


def test_a_table_is_known_by_its_content(fsbench):
    load_wine(as_frame=True).frame.to_csv("wine.csv", index=False)
    line = "run dataset=file classifier=nb folds=2 fs=mi dataset.path="
    fsbench(line + "wine.csv")
    Path("moved").mkdir()
    shutil.move("wine.csv", "moved/renamed.csv")
    assert "0 to compute" in fsbench(line + "moved/renamed.csv dataset.delimiter=comma").text
    fsbench(line + "moved/renamed.csv force=true")
    assert read_runs(Store())["dataset"].tolist() == ["renamed"]


def test_an_edit_to_a_selector_or_its_helper_is_never_answered_from_the_store(fsbench):
    write_selector(
        "mine", "from mine_helper import SIGN\ndef score(X, y): return SIGN * np.arange(X.shape[1])"
    )
    current = []
    for sign, expected in [(1, "1 to compute"), (-1, "1 to compute"), (1, "0 to compute")]:
        Path("mine_helper.py").write_text(f"SIGN = {sign}\n")
        assert expected in fsbench(f"{QUICK} fs=mine classifier=none").text
        current.append(read_runs(Store())["run_id"].item())
    assert current[0] == current[2] != current[1]


def test_runs_that_differ_have_different_names(fsbench):
    fsbench("run dataset=wine fs=mi classifier=none subset.value=0.7,0.71")
    fsbench("run dataset=wine fs=mi classifier=none seed=1")
    fsbench("run dataset=wine fs=mi classifier=none fs.n_bins=4")
    assert {run.info.run_name.removeprefix("mi k=6 wine ") for run in stored()} == {
        *("subset.value=0.7", "subset.value=0.71", "seed=1", "fs.n_bins=4")
    }


def test_a_classifiers_warning_is_counted_and_said_once(fsbench):
    text = fsbench("run dataset=wine fs=mi,gini classifier=mlp classifier.max_iter=1 folds=2").text
    assert text.count("ConvergenceWarning") == 1
    assert read_runs(Store())["warnings"].tolist() == [4, 4]
