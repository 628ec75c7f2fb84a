import numpy as np
import pandas as pd
import pytest
from analysis.simulated_runs import accuracy_runs, failing, grid

from fsbench.analysis import ALL_FEATURES, dataset_scores, tidy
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


def test_the_same_content_is_one_block():
    runs = grid(dataset=["a", "copy", "b"], fs="mi").assign(fingerprint=["x", "x", "y"], recovery=[1, 0, 1])
    assert dataset_scores(runs, "recovery")["mi"].to_dict() == {"a": 0.5, "b": 1}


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
