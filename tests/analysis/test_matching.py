import numpy as np
import pandas as pd
import pytest
from analysis.simulated_runs import accuracy_runs, failing, grid

from fsbench.analysis import ALL_FEATURES, compare, dataset_scores, leaderboard, tidy
from fsbench.analysis.matching import panels
from fsbench.errors import InputError


def test_variants_are_named_by_what_differs():
    runs = pd.concat(
        [
            grid(dataset="d", fs="relieff", fs__n_neighbors=["5", "10"], fs__p="1"),
            grid(dataset="d", fs="gini", fs__p="2"),
        ]
    )
    assert tidy(runs)["fs"].tolist() == ["relieff (n_neighbors=5)", "relieff (n_neighbors=10)", "gini"]


def test_the_runs_own_seed_makes_no_variant():
    runs = grid(dataset="d", fs="random", seed=[0, 1]).assign(**{"fs.random_state": ["0", "1"]})
    assert set(tidy(runs)["fs"]) == {"random"}


def test_a_published_file_is_not_the_generator_of_its_name():
    generated = grid(dataset="cone", fs="mi", dataset__n_rows="400", dataset__n_redundant="20", seed=[0, 1])
    published = grid(dataset="cone", fs="mi", dataset__path="/data/toolkit/cone.csv", seed=0)
    runs = tidy(pd.concat([generated, published]).assign(fingerprint=["a", "b", "c"]))
    assert runs["block"].tolist() == ["cone", "cone", "cone (path=toolkit/cone.csv)"]


@pytest.mark.parametrize(
    "elsewhere",
    [
        {"dataset.path": "/new/t.csv"},
        {"dataset": "renamed", "dataset.path": "/old/renamed.csv"},
        {"dataset.delimiter": ","},
    ],
)
def test_a_moved_or_renamed_file_or_a_redundant_option_is_one_dataset(elsewhere):
    before = grid(dataset="t", dataset__path="/old/t.csv", fs="mi", seed=[0, 1]).assign(recovery=[0, 1])
    after = grid(dataset="t", dataset__path="/old/t.csv", fs=["mi", "su"], seed=[0, 1]).assign(
        recovery=[0, 1] * 2
    )
    runs = pd.concat([before, after.drop(index=1).assign(**elsewhere)]).assign(fingerprint="same")
    assert tidy(runs)["dataset"].nunique() == 1 and "(" not in tidy(runs)["dataset"].iloc[0]
    assert dataset_scores(runs, "recovery").to_numpy().tolist() == [[0.5, 0.5]]  # no cell counts twice


@pytest.mark.parametrize(
    "same_data",
    [
        {"dataset": list("abcdef"), "lineage": ["k1", "k1 k2", "k2", "k3 k2", "k3", "k3"]},
        {"dataset": "t", "dataset.path": "/t.csv", "dataset.drop": list("abcdef")},
        {
            "dataset": "t",
            "dataset.path": "/t.csv",
            "dataset.groups": [None, *"bcdef"],
            "split": ["plain"] + ["groups"] * 5,
        },
        {"dataset": "cone", "dataset.irrelevant": range(6)},
    ],
)
def test_datasets_from_the_same_data_are_one_block(same_data):
    datasets = pd.DataFrame(same_data).assign(fingerprint=list("uvwxyz"))
    runs = datasets.merge(pd.DataFrame({"fs": ["a", "b"], "balanced_accuracy": [0.801, 0.8]}), "cross")
    assert tidy(runs)["dataset"].nunique() == 6
    assert len(dataset_scores(runs)) == 1 and np.isnan(compare(dataset_scores(runs)).p_value)
    assert leaderboard(runs)["low"].isna().all()


def test_unrelated_files_of_one_name_are_two_blocks():
    runs = grid(dataset="t", dataset__path=["/a/t.csv", "/b/t.csv"], fs="mi").assign(lineage=["k1", "k2"])
    assert tidy(runs)["block"].tolist() == ["t (path=a/t.csv)", "t (path=b/t.csv)"]


@pytest.mark.parametrize("axis", ["fs", "classifier"])
def test_two_versions_of_a_method_are_told_apart_oldest_first(axis):
    runs = grid(dataset=["d", "e"], fs="mine", classifier="mine").assign(time_ms=[9, 1])
    assert tidy(runs.assign(**{f"{axis}_version": ["abc", "def"]}))[axis].tolist() == ["mine v2", "mine v1"]
    assert set(tidy(runs.assign(**{f"{axis}_version": "abc"}))[axis]) == {"mine"}


def test_a_methods_regression_form_is_no_variant():
    runs = grid(dataset=["d", "e"], fs="forest").assign(task=["binary", "regression"])
    runs = runs.assign(
        **{"fs._target_": ["Classifier", "Regressor"], "fs.criterion": ["gini", "squared_error"]}
    )
    assert set(tidy(runs)["fs"]) == {"forest"}


def test_datasets_may_differ_in_their_splits_and_the_safe_one_stays_with_the_others():
    runs = grid(dataset=["d", "e"], fs="mi", split=["plain", "groups"]).drop(index=1)
    assert tidy(runs)["setting"].tolist() == ["", "the plain split", ""]


def test_an_edited_file_is_not_matched_with_its_former_self():
    runs = tidy(grid(dataset="d", fs=["mi", "su"]).assign(fingerprint=["before", "after"]))
    assert [set(panel["fs"]) for panel in panels(runs, "fs")] == [{"mi"}, {"su"}]


@pytest.mark.parametrize(
    "difference",
    [
        {"preprocess": ["scaled", "binned"]},
        {"preprocess": "binned", "preprocess__n_bins": ["5", "10"]},
        {"folds": [5, 10]},
        {"subset": ["power", "fraction"]},
        {"noise__labels": [0, 0.1]},
        {"classifier": ["none", "knn"]},
        {"protocol_version": [1, 2]},
        {"split": ["plain", "time"]},
    ],
)
def test_different_settings_are_never_averaged(difference):
    with pytest.raises(InputError, match="different settings"):
        dataset_scores(grid(dataset="d", fs="mi", recovery=1, **difference), "recovery")


def test_a_selector_run_on_the_easy_cells_gains_nothing():
    runs = grid(dataset=["a", "b"], fs=["whole", "partial"], subset__value=[1, 2, 3, 4])
    runs["recovery"] = runs["subset.value"] / 4
    scores = dataset_scores(runs.query("fs == 'whole' or `subset.value` > 1"), "recovery")
    assert (scores == 0.75).all(axis=None)


def test_a_selector_run_on_few_datasets_does_not_shrink_the_others_evidence():
    runs = tidy(accuracy_runs().query("fs != 'gini' or dataset == 'data0'"))
    shapes = [(panel["fs"].nunique(), panel["dataset"].nunique()) for panel in panels(runs, "fs")]
    assert shapes == [(2, 8), (3, 1)]


def test_a_failure_removes_its_cell_for_everyone():
    runs = accuracy_runs()
    scores = dataset_scores(failing(runs, "fs == 'gini' and dataset == 'data0' and classifier == 'knn'"))
    kept = runs.query("dataset == 'data0' and classifier == 'lda' and fs == 'mrmr'")
    assert scores.loc["data0", "mrmr"] == pytest.approx(kept["balanced_accuracy"].mean())
    assert scores.loc["data0", ALL_FEATURES] == pytest.approx(kept["baseline_balanced_accuracy"].mean())


@pytest.mark.parametrize(
    ("runs", "words"),
    [
        ({"dataset": ["d"], "balanced_accuracy": [1]}, "column 'fs'"),
        ({"dataset": ["d"], "fs": ["mi"], "balanced_accuracy": ["high"]}, "must hold numbers"),
        ({"dataset": ["d"], "fs": ["mi"], "balanced_accuracy": [np.inf]}, "No finished run"),
        ({}, "no runs"),
    ],
)
def test_bad_tables(runs, words):
    with pytest.raises(InputError, match=words):
        dataset_scores(pd.DataFrame(runs))
