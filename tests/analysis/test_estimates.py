import numpy as np
import pandas as pd
import pytest
from analysis.simulated_runs import accuracy_runs, grid, recovery_runs
from scipy import stats
from statsmodels.stats.weightstats import ztest

from fsbench import analysis
from fsbench.analysis import ALL_FEATURES
from fsbench.errors import InputError


def gaining(runs, gains):
    return runs.assign(baseline_balanced_accuracy=0.5, balanced_accuracy=0.5 + np.array(gains))


@pytest.mark.parametrize("repeats", [1, 3])
def test_corrected_t_is_the_plain_t_with_a_wider_error(repeats):
    differences = np.random.default_rng(0).normal(0.02, 0.02, 10 * repeats)
    t = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + len(differences) / 9)
    result = analysis.corrected_t_test(differences, folds=10)
    assert result.p_value == pytest.approx(2 * stats.t.sf(t, len(differences) - 1))
    assert analysis.corrected_t_test(differences, 10, alpha=result.p_value).low == pytest.approx(0, abs=1e-9)


def test_corrected_t_without_spread():
    assert analysis.corrected_t_test([0, 0, 0]).p_value == 1
    assert analysis.corrected_t_test([0.1, 0.1]).p_value == 0.5
    with pytest.raises(InputError, match="two folds"):
        analysis.corrected_t_test([0.1])


def test_folds_separate_a_real_gain():
    runs = accuracy_runs(1, {"good": 0.1, "plain": 0})
    scores = analysis.fold_scores(pd.concat([runs, runs.assign(seed=1)]))
    assert scores.shape == (20, 3)
    assert analysis.compare_folds(scores).loc["good", ALL_FEATURES] < 0.001
    with pytest.raises(InputError, match="one dataset"):
        analysis.fold_scores(accuracy_runs(2))


@pytest.mark.parametrize(("logged", "ratio"), [({"test_train_ratio": 0.25}, 0.25), ({}, 1)])
def test_repeated_or_shuffled_splits_are_not_taken_for_many_small_folds(logged, ratio):
    gains = np.random.default_rng(0).normal(0.01, 0.02, 50)
    runs = grid(dataset="d", fs="a", split="custom", r2=0.5, baseline_r2=0.5, **logged)
    scores = analysis.fold_scores(runs.assign(fold_r2=[0.5 + gains], fold_baseline_r2=[[0.5] * 50]))
    t = gains.mean() / np.sqrt(gains.var(ddof=1) * (1 / 50 + ratio))
    assert analysis.compare_folds(scores).loc["a", ALL_FEATURES] == pytest.approx(2 * stats.t.sf(t, 49))


def test_task_difference_counts_datasets_and_ignores_random():
    runs = analysis.tidy(accuracy_runs(12, {"gini": 0, "mrmr": 0, "random": -0.3}))
    means = runs.query("fs != 'random'").groupby(["task", "dataset"])["balanced_accuracy_change"].mean()
    result = analysis.task_difference(runs)
    assert result.summary["datasets"].tolist() == [6, 6]
    expected = ztest(means["binary"], means["multiclass"], usevar="unequal")
    assert (result.z, result.p_value) == pytest.approx(expected)
    assert np.isnan(analysis.task_difference(accuracy_runs(4)).p_value)


def test_growth_exponents_and_drivers():
    runs = accuracy_runs(20)
    exponents = analysis.growth_exponents(runs)["exponent"]
    assert exponents["relieff"].tolist() == pytest.approx([2, 1, 0], abs=0.15)
    assert exponents["gini"].tolist() == pytest.approx([1, 1, 0], abs=0.15)
    assert analysis.time_drivers(runs).loc["relieff"].idxmax() == "n_instances"
    assert analysis.growth_exponents(runs.assign(n_features=runs["n_instances"] / 2)).empty


def test_break_even_and_pareto_front():
    runs = (
        grid(dataset="d", fs=["quick", "good", "useless"], classifier="lda")
        .assign(
            fs_runtime_s=[0.1, 10, 20],
            train_time_s=[0.5, 0.25, 2],
            baseline_train_time_s=1,
        )
        .pipe(gaining, [-0.1, 0.1, 0])
    )
    assert analysis.break_even(runs)["lda"].to_dict() == {"quick": 1, "good": 14, "useless": np.inf}
    front = analysis.pareto_front(runs).query("on_front")
    assert front["fs"].tolist() == ["quick", ALL_FEATURES, "good"]
    assert front["relative_time"].tolist() == pytest.approx([0.6, 1, 10.25])


def test_recommendations_follow_the_goal():
    runs = grid(dataset=list("abc"), fs=["slow", "quick"], subset__value=[1, 2])
    runs = gaining(runs, [0, 0.1, -0.1, -0.005] * 3).assign(fs_runtime_s=[9, 9, 1, 1] * 3)
    assert analysis.recommendations(runs)[["goal", "fs", "subset.value"]].to_numpy().tolist() == [
        ["highest accuracy", "slow", 2],
        ["fewest features", "slow", 1],
        ["quickest selection", "quick", 2],
    ]
    assert set(analysis.recommendations(gaining(runs, -0.1))["fs"]) == {ALL_FEATURES}


def test_held_out_change_exposes_a_lucky_winner():
    runs = grid(dataset=list("abc"), fs=["lucky"]).pipe(gaining, [0.5, -0.1, -0.1])
    best = analysis.recommendations(runs).iloc[0]
    assert (best["gain"], best["held_out_gain"]) == pytest.approx((0.1, -0.2 / 3))
    assert not best["holds"]


def test_keeping_all_features_gains_nothing_on_any_dataset():
    runs = grid(dataset=list("abc"), fs=["erratic"]).pipe(gaining, [-0.5, 0.1, 0.1])
    best = analysis.recommendations(runs).iloc[0]
    assert (best["fs"], best["gain"], best["held_out_gain"]) == (ALL_FEATURES, 0, 0)


def test_complexity_groups():
    recovery = analysis.dataset_scores(recovery_runs(), "recovery")
    groups = analysis.complexity_groups(recovery)
    assert groups.sort_index().tolist() == [1, 1, 2, 2, 3, 3]
    tests = analysis.group_tests(recovery, groups)
    assert (tests["p_within"] >= 0.05).all() and (tests["p_next"].dropna() < 0.05).all()
    assert set(analysis.complexity_groups(recovery * 0)) == {1}


def test_noise_curves_use_only_the_cells_that_all_levels_share():
    noisy = recovery_runs(labels=[0, 0.5])
    extra = recovery_runs(seeds=[1, 2], selectors=["gini", "other"]).assign(recovery=0.0)
    curves = analysis.noise_curves(pd.concat([noisy, extra]), "noise.labels", groups={"shape0": 1})
    own = noisy.query("fs == 'gini' and `subset.value` == 1")
    expected = own.groupby("noise.labels")["recovery"].mean()
    assert curves.loc[1, "All datasets", "gini"].tolist() == pytest.approx(expected.tolist())
    table = analysis.noise_table(curves)
    assert table.loc[(1, "gini"), ("sd", "Group 1")] == pytest.approx(
        own.query("dataset == 'shape0'")["recovery"].std()
    )
