import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.metrics import cohen_kappa_score, make_scorer
from sklearn.model_selection import KFold, ShuffleSplit, StratifiedKFold, cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fsbench import benchmark
from fsbench.errors import InputError
from fsbench.selectors import MRMR, Entropy, RandomSubset
from fsbench.tracking.cells import read_runs
from fsbench.tracking.store import Store

X, y = load_wine(return_X_y=True, as_frame=True)
QUICK = {"folds": 3, "workers": 0, "progress": False}


def pipeline(selector, classifier):
    return make_pipeline(StandardScaler(), selector, classifier).set_output(transform="pandas")


def test_it_equals_the_command_and_a_plain_pipeline(fsbench):
    fsbench("run dataset=wine fs=mrmr,anova subset=count subset.value=2,5 classifier=lda,knn folds=3 seed=4")
    ours = benchmark(
        {"wine": (X, y)}, ["mrmr", "anova"], sizes=[2, 5], classifiers=["lda", "knn"], seed=4, **QUICK
    )
    key = ["fs", "subset.value", "classifier"]
    ours, stored = ours.set_index(key).sort_index(), read_runs(Store()).set_index(key).sort_index()
    assert set(ours) == set(stored)
    for column in ("balanced_accuracy", "baseline_balanced_accuracy", "roc_auc", "selected"):
        assert ours[column].tolist() == stored[column].tolist()

    classifiers = {"lda": LinearDiscriminantAnalysis(), "knn": KNeighborsClassifier()}
    for (fs, size, classifier), run in ours.iterrows():
        selector = MRMR(int(size)) if fs == "mrmr" else SelectKBest(k=int(size))
        folds = StratifiedKFold(3, shuffle=True, random_state=4)
        plain = cross_validate(
            pipeline(selector, classifiers[classifier]),
            X,
            y,
            cv=folds,
            scoring="balanced_accuracy",
            return_estimator=True,
        )
        assert run["fold_balanced_accuracy"] == pytest.approx(plain["test_score"])
        assert list(map(set, run["selected"])) == [
            set(each[:2].get_feature_names_out()) for each in plain["estimator"]
        ]


def test_a_script_needs_no_mlflow_no_file_and_no_main_guard(tmp_path):
    script = """
import sys, numpy as np, fsbench
from sklearn.naive_bayes import GaussianNB
SIGN = 1
def last(X, y): return SIGN * np.arange(X.shape[1])
class Mine(GaussianNB): pass
runs = fsbench.benchmark("wine", last, sizes=1, classifiers={"mine": Mine()}, folds=2, workers=1)
print(runs[["fs", "classifier", "selected"]].to_numpy().tolist(), {"mlflow", "hydra"} & set(sys.modules))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout == "[['last', 'mine', [['proline'], ['proline']]]] set()\n"
    assert "178 rows, 13 features" in done.stderr and "100%" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_no_workers_means_this_process_whose_random_state_is_kept():
    seen = []

    def score(X, y):
        seen.append(os.getpid())
        return np.random.rand(X.shape[1])  # noqa: NPY002

    before = np.random.get_state()[1].tolist()  # noqa: NPY002
    runs = benchmark((X, y), score, **QUICK)
    assert set(seen) == {os.getpid()}
    assert np.random.get_state()[1].tolist() == before  # noqa: NPY002
    assert runs["stability"].item() < 0.5


def test_datasets_and_sizes_in_every_form(tmp_path):
    X.assign(label=y).to_csv(path := tmp_path / "table.csv", index=False)
    named = {"frames": (X, y), "arrays": (X.to_numpy(), y.to_numpy()), "file": path, "built in": "wine"}
    runs = benchmark(named, "mi", sizes=[1, 1.0, 0.3, np.int64(99)], classifiers=None, **QUICK)
    assert runs.groupby("dataset", sort=False)["n_selected"].agg(list).to_dict() == {
        name: [1, 13, 4, 13] for name in named
    }
    assert benchmark([path, "wine"], "mi", **QUICK)["dataset"].tolist() == ["table", "wine"]


def test_the_seed_reaches_every_random_method_and_differs_by_fold():
    def mine(X, y, random_state=None):
        return np.random.default_rng(random_state).random(X.shape[1])

    selectors = {
        "mine": mine,
        "random": "random",
        "object": RandomSubset(),
        "fixed": RandomSubset(random_state=5),
    }
    first, second = (benchmark("wine", selectors, sizes=6, seed=seed, **QUICK)["selected"] for seed in (0, 7))
    assert [len(set(map(tuple, folds))) for folds in first] == [3, 3, 3, 1]
    assert (first != second).tolist() == [True, True, True, False]


def test_a_numeric_target_gets_each_names_regressor_and_skips_the_rest():
    target = X["alcohol"] + 0.001
    features = X.drop(columns="alcohol")
    with pytest.warns(UserWarning, match="classifier=nb is a classifier, and has no form for regression"):
        runs = benchmark((features, target), "anova", sizes=3, classifiers=["forest", "nb"], **QUICK)
    plain = pipeline(SelectKBest(f_regression, k=3), RandomForestRegressor(random_state=0))
    expected = cross_val_score(plain, features, target, cv=KFold(3, shuffle=True, random_state=0)).mean()
    assert runs["r2"].item() == pytest.approx(expected, abs=0.01)
    assert runs["classifier._target_"].item().endswith("RandomForestRegressor")


@pytest.mark.parametrize(
    ("metric", "column"), [("accuracy", "accuracy"), ({"kappa": make_scorer(cohen_kappa_score)}, "kappa")]
)
def test_any_scorer_on_any_splitter(metric, column):
    splitter = ShuffleSplit(4, test_size=0.3, random_state=1)
    runs = benchmark(
        (X, y), f_classif, sizes=2, classifiers="knn", metric=metric, **QUICK | {"folds": splitter}
    )
    scorer = metric if isinstance(metric, str) else metric[column]
    plain = cross_val_score(
        pipeline(SelectKBest(k=2), KNeighborsClassifier()), X, y, cv=splitter, scoring=scorer
    )
    assert runs[f"fold_{column}"].item() == pytest.approx(plain)
    assert runs["metric"].item() == column


def test_each_task_may_have_its_own_metric():
    metric = {"multiclass": "accuracy", "regression": "mae"}
    runs = benchmark(["wine", "breast_cancer", "friedman1"], "mi", metric=metric, **QUICK)
    assert runs["metric"].tolist() == ["accuracy", "balanced_accuracy", "mae"]
    assert runs["accuracy"].notna().tolist() == [True, False, False]


def test_a_selector_may_size_itself_and_keep_columns_by_name():
    with pytest.warns(UserWarning, match="fs=mrmr cannot choose its own size"):
        runs = benchmark("wine", ["cfs", "mrmr"], sizes="auto", **QUICK)
    assert runs["fs"].tolist() == ["cfs"]
    assert runs["n_selected"].item() == pytest.approx(
        np.mean([len(fold) for fold in runs["selected"].item()])
    )
    kept = benchmark("wine", MRMR(keep=["ash"]), sizes=2, **QUICK)["selected"].item()
    assert [fold[0] for fold in kept] == ["ash"] * 3


def test_failures_and_warnings_are_counted_and_said_once():
    def broken(X, y):
        raise ValueError("no luck")

    classifiers = {"hasty": MLPClassifier(max_iter=1)}
    with pytest.warns(UserWarning) as caught:
        runs = benchmark("wine", ["mi", broken], sizes=[2, 3], classifiers=classifiers, **QUICK)
    assert runs["status"].tolist() == ["finished"] * 2 + ["failed"] * 2
    assert runs["warnings"].tolist() == [6, 6, 0, 0]
    failed, warned = (str(each.message) for each in caught)
    assert failed == "2 of 4 cells failed: ValueError: no luck"
    assert warned.startswith("ConvergenceWarning") and warned.endswith("(12 times, in 2 of the 4 cells)")


def test_a_baseline_that_does_not_fit_in_memory_is_left_out():
    class Small(DummyClassifier):
        def fit(self, X, y):
            if X.shape[1] > 10:
                raise MemoryError("too wide")
            return super().fit(X, y)

    with pytest.warns(UserWarning, match="baseline on all features is left out. MemoryError: too wide"):
        run = benchmark("wine", "mi", classifiers=Small(), **QUICK).iloc[0]
    assert run["balanced_accuracy"] == pytest.approx(1 / 3)
    assert pd.isna(run.get("baseline_balanced_accuracy"))


def test_tracking_reuses_a_notebooks_function_until_it_is_edited(fsbench, capsys):
    notebook = {"np": np, "__name__": "__main__"}
    for sign, expected in [(1, "1 to compute"), (1, "0 to compute"), (-1, "1 to compute")]:
        exec(f"def score(X, y): return {sign} * np.arange(X.shape[1])", notebook)
        runs = benchmark("wine", notebook["score"], sizes=1, classifiers=None, workers=0, track=True)
        assert expected in capsys.readouterr().err
        assert runs["selected"].item() == read_runs(Store())["selected"].item() == [[X.columns[-(sign > 0)]]]
    assert Path("mlruns").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"datasets": X}, r"\(X, y\)"),
        ({"datasets": "absent.csv"}, "neither a file nor one of"),
        ({"selectors": "mrmrr"}, "Choose from: anova"),
        ({"selectors": []}, "selectors is empty"),
        ({"selectors": [lambda X, y: 0, lambda X, y: 1]}, "Name each in a dict"),
        ({"selectors": Entropy(keep=["nothing"])}, "'nothing', which is no feature"),
        ({"sizes": 1.5}, "not 1.5"),
        ({"sizes": 0}, "not 0"),
        ({"classifiers": StandardScaler()}, "fit and predict"),
        ({"metric": "auc"}, "Choose from: balanced_accuracy, roc_auc"),
        ({"folds": 1}, "folds=1"),
        ({"time_limit": 1}, "workers=1"),
        ({"experiment": "mine"}, "track=True"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        benchmark(**{"datasets": "wine", "selectors": "mi"} | QUICK | arguments)
