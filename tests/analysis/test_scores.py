"""Any metric, any task."""

import numpy as np
import pandas as pd
import pytest
from analysis.simulated_runs import grid, scored_runs

from fsbench import analysis
from fsbench.analysis import ALL_FEATURES, compare, dataset_scores, tidy
from fsbench.errors import InputError

EFFECTS = {"good": 0.2, "poor": -0.2}
MIXED = scored_runs(["binary", "multiclass", "regression"] * 2, EFFECTS)
REGRESSION = MIXED.query("task == 'regression'")


@pytest.mark.parametrize(
    ("changes", "metric", "expected"),
    [
        ({}, None, ["balanced_accuracy", "balanced_accuracy", "r2"]),
        ({}, "log_loss", ["log_loss", "log_loss", "r2"]),
        ({}, {"binary": "roc_auc", "regression": "rmse"}, ["roc_auc", "balanced_accuracy", "rmse"]),
        ({"metric": "rmse"}, None, ["balanced_accuracy", "balanced_accuracy", "rmse"]),
        ({"subset": "arena"}, None, ["roc_auc", "log_loss", "rmse"]),
    ],
)
def test_each_dataset_is_ranked_by_a_metric_that_it_has_in_its_direction(changes, metric, expected):
    runs = tidy(MIXED.assign(**changes), metric)
    assert runs.groupby("task")["metric"].first().tolist() == expected
    assert compare(dataset_scores(runs)).mean_ranks.to_dict() == {"good": 1, "poor": 3, ALL_FEATURES: 2}


@pytest.mark.parametrize("metric", ["rmse", "neg_root_mean_squared_error"])
def test_an_errors_units_change_nothing(metric):
    def gains(unit):
        runs = grid(dataset=["small", "large"], fs="a").assign(task="regression")
        errors = {metric: np.array([1, 3]), f"baseline_{metric}": np.array([2, 2])}
        sign = 1 if metric == "rmse" else -1
        return tidy(runs.assign(**{k: sign * v * [1, unit] for k, v in errors.items()}), metric)[
            "metric_gain"
        ]

    assert gains(1).tolist() == pytest.approx(np.log([2, 2 / 3]))
    assert gains(1e9).tolist() == pytest.approx(gains(1).tolist())


def test_a_perfect_fit_has_a_finite_gain():
    runs = grid(dataset="d", fs=["exact", "other"]).assign(rmse=[0, 1], baseline_rmse=1)
    assert dataset_scores(runs).loc["d"].idxmax() == "exact" and np.isfinite(dataset_scores(runs)).all(
        axis=None
    )


def test_unlike_units_are_never_averaged():
    with pytest.raises(InputError, match="units of each dataset's target"):
        analysis.mean_by(REGRESSION, "rmse", "fs")
    with pytest.raises(InputError, match="cannot be averaged"):
        analysis.mean_by(MIXED, "metric_gain", "fs")
    advised = analysis.mean_by(tidy(REGRESSION, "rmse"), "metric_gain", "fs")
    assert advised.tolist() == pytest.approx(-np.log([0.8, 1.2]), abs=0.03)


def test_every_analysis_takes_the_metric():
    choices = analysis.recommendations(MIXED, metric={"binary": "log_loss", "regression": "rmse"})
    assert set(choices["metric"]) == {"log_loss", "balanced_accuracy", "rmse"} and set(choices["fs"]) == {
        "good"
    }
    timed = MIXED.assign(train_time_s=1, baseline_train_time_s=2)
    assert analysis.pareto_front(timed, "rmse").query("on_front")["rmse_gain"].max() > 0.15
    folds = analysis.fold_scores(MIXED.query("dataset == 'regression2'"), "rmse")
    assert folds["good"].tolist() == MIXED.query("dataset == 'regression2'")["fold_rmse"].iloc[0]
    assert analysis.compare_folds(folds, higher_is_better=False).index[0] == "good"


def test_a_fold_without_a_score_is_left_out():
    scores = pd.DataFrame({"a": [0.9, np.nan, 0.8, 0.95], "b": [0.5, np.nan, 0.6, 0.5]})
    assert analysis.compare_folds(scores).equals(analysis.compare_folds(scores.dropna()))


@pytest.mark.parametrize(
    ("metric", "words"),
    [
        ("rocauc", "Did you mean roc_auc"),
        ("mcc", "They have balanced_accuracy, roc_auc"),
        ({"binary": "rmse"}, "No finished run has rmse"),
        ({"classification": "roc_auc"}, "is not a task"),
    ],
)
def test_a_metric_that_the_runs_lack(metric, words):
    with pytest.raises(InputError, match=words):
        tidy(MIXED, metric)
