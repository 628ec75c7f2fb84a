import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import start, stored, write_selector
from mlflow.artifacts import load_text
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler

from fsbench.selectors import CFS, MRMR
from fsbench.tracking.cells import read_runs
from fsbench.tracking.store import Store

METRICS = {
    *("fs_runtime_s", "train_time_s", "baseline_train_time_s", "train_time_change", "predict_time_change"),
    *("balanced_accuracy", "baseline_balanced_accuracy", "balanced_accuracy_change"),
    *("n_selected", "stability", "recovery", "n_features", "n_instances", "n_classes", "dimensionality"),
    *("class_balance", "class_entropy", "mean_feature_correlation"),
}


def test_the_main_job_logs_four_whole_runs(fsbench, launch_folder):
    outcome = fsbench("run fs=mrmr,cfs -m classifier=lda,mlp folds=3")
    assert outcome.status == 0
    assert "fsbench report sweep=straight_line-" in outcome.text
    runs = stored()
    assert [run.info.status for run in runs] == ["FINISHED"] * 4
    assert all(set(run.data.metrics) >= METRICS and run.data.tags["fsbench.format"] == "2" for run in runs)
    details = json.loads(load_text(f"{runs[0].info.artifact_uri}/cell.json"))
    assert [len(fold["selected"]) for fold in details["folds"]] == [29] * 3
    assert details["config"]["folds"] == 3
    assert "tracking" not in details["config"]
    assert {path.name for path in launch_folder.iterdir()} == {"mlflow.db", "mlruns"}

    assert fsbench("report").status == 0
    assert len(pd.read_csv("report/results.csv")) == 4
    assert "0 to compute, 4 already stored" in fsbench("run fs=mrmr,cfs classifier=lda,mlp folds=3").text


@pytest.mark.filterwarnings("ignore")
def test_accuracies_equal_a_plain_pipelines(fsbench):
    fsbench("run dataset=wine fs=mrmr,cfs classifier=lda,knn,mlp preprocess=scaled,binned folds=3 seed=4")
    parts = {
        "scaled": StandardScaler(),
        "binned": KBinsDiscretizer(10, encode="ordinal", strategy="uniform"),
        "mrmr": MRMR(6),
        "cfs": CFS(6),
        "lda": LinearDiscriminantAnalysis(),
        "knn": KNeighborsClassifier(),
        "mlp": MLPClassifier(random_state=4),
    }

    def plain(*names):
        pipeline, folds = (
            make_pipeline(*map(parts.get, names)),
            StratifiedKFold(3, shuffle=True, random_state=4),
        )
        return cross_val_score(
            pipeline, *load_wine(return_X_y=True), cv=folds, scoring="balanced_accuracy"
        ).mean()

    runs = read_runs(Store())
    assert len(runs) == 12
    for run in runs.itertuples():
        assert run.balanced_accuracy == pytest.approx(plain(run.preprocess, run.fs, run.classifier))
        assert run.baseline_balanced_accuracy == pytest.approx(plain(run.preprocess, run.classifier))


def test_noise_stays_at_chance(fsbench):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 10_000))).rename(columns=str)
    pd.concat([table, pd.Series(rng.permutation(200) % 2, name="y")], axis=1).to_parquet("noise.parquet")
    data = "dataset=file dataset.path=noise.parquet"
    fsbench(f"run {data} subset=count subset.value=25 classifier=nb folds=5 workers=0")
    assert read_runs(Store())["balanced_accuracy"].item() == pytest.approx(0.5, abs=0.1)


def test_label_noise_spares_the_test_labels_and_random_is_unstable(fsbench):
    fsbench("run dataset=breast_cancer fs=random classifier=nb noise.labels=1 folds=5 workers=0")
    run = read_runs(Store()).iloc[0]
    assert run["baseline_balanced_accuracy"] < 0.15
    assert abs(run["stability"]) < 0.3


def test_faults_cost_only_their_own_cells_and_are_retried(fsbench):
    write_selector("raises", "def score(X, y): raise ValueError('no luck')")
    write_selector("crashes", "def score(X, y): os.kill(os.getpid(), 9)")
    write_selector("spins", "import re\ndef score(X, y): re.match('(a+)+$', 'a' * 99 + 'b')")  # holds the GIL
    line = "run --config-dir my_conf dataset=wine classifier=nb folds=2 time_limit=1 fs=mrmr,raises"
    outcome = fsbench(line + ",crashes,spins")
    assert outcome.status == 1
    assert "FAILED raises k=6 nb wine: ValueError: no luck" in outcome.text
    statuses = read_runs(Store()).set_index("fs")["status"].to_dict()
    assert statuses == {"mrmr": "finished", "raises": "failed", "crashes": "failed", "spins": "timed_out"}
    raised = next(run for run in stored() if run.data.params["fs"] == "raises")
    assert "raises.py" in load_text(f"{raised.info.artifact_uri}/cell.json")
    assert "1 to compute, 1 already" in fsbench(line).text


def test_a_classifier_that_hangs_is_stopped_too(fsbench):
    Path("slow.py").write_text(
        "import time\nfrom sklearn.naive_bayes import GaussianNB\n"
        "class Hangs(GaussianNB):\n    def fit(self, X, y): time.sleep(600)"
    )
    Path("my_conf/classifier").mkdir(parents=True)
    Path("my_conf/classifier/hangs.yaml").write_text("_target_: slow.Hangs")
    outcome = fsbench(
        "run --config-dir my_conf dataset=wine classifier=hangs folds=2 time_limit=0.5 workers=1"
    )
    assert "The classifier was stopped at time_limit" in outcome.text
    assert read_runs(Store())["status"].item() == "timed_out"


def test_a_pair_that_cannot_work_is_skipped_and_named(fsbench):
    outcome = fsbench("run dataset=wine,cone subset=relevant classifier=nb,multinomial_nb folds=2")
    assert outcome.status == 0
    assert "SKIPPED wine: subset=relevant needs known relevant features" in outcome.text
    assert outcome.text.count("SKIPPED classifier=multinomial_nb cannot take the negative values") == 1
    assert read_runs(Store())[["dataset", "classifier"]].to_numpy().tolist() == [["cone", "nb"]]


def test_validity_is_the_share_of_picks_that_are_not_added_noise(fsbench):
    fsbench("run dataset=breast_cancer fs=anova,random subset=arena subset.value=2 validity=true folds=5")
    runs = read_runs(Store()).set_index("fs")
    assert runs["n_selected"].tolist() == [10, 10]
    assert runs["validity"].to_dict() == {"anova": 1, "random": pytest.approx(0.5, abs=0.2)}


def test_output_in_a_narrow_encoding_still_prints(launch_folder):
    load_wine(as_frame=True).frame.rename(columns={"target": "类−"}).to_csv("table.csv", index=False)
    line = "run dataset=file dataset.path=table.csv dry_run=true"
    with start(line, env=os.environ | {"PYTHONIOENCODING": "cp1252"}) as command:
        assert "the target '\\u7c7b-'" in command.communicate()[0]
    assert command.returncode == 0


def test_a_study_takes_overrides_on_any_axis(fsbench):
    text = fsbench("run study=filter_impact dataset=wine dry_run=true").text
    assert "160 to compute" in text
    assert "120 to compute" in fsbench("run study=label_noise fs=mrmr dry_run=true").text
    fsbench(
        "run study=filter_impact dataset=wine fs=gini subset.value=0.5 classifier=multinomial_nb,mlp folds=2"
    )
    alphas = read_runs(Store()).set_index("classifier")["classifier.alpha"].to_dict()
    assert alphas == {"mlp": "0.0", "multinomial_nb": "1.0"}


def test_check_passes_the_wrapped_selectors_and_fails_a_reversed_one(fsbench):
    assert fsbench("check fs=anova,mi_knn,lasso,rfe").status == 0
    write_selector("reversed_", "def score(X, y): return -abs(X[y == 0].mean(0) - X[y == 1].mean(0))")
    outcome = fsbench("check --config-dir my_conf fs=reversed_")
    assert outcome.status == 1
    assert "FAILED  finds a planted feature" in outcome.text
