import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from analysis.simulated_runs import grid
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from statsmodels.stats.multitest import multipletests

from fsbench.analysis import compare, dataset_scores
from fsbench.analysis.ranking import holm
from fsbench.errors import InputError

tables = arrays(
    float, st.tuples(st.integers(5, 9), st.integers(3, 5)), elements=st.integers(0, 4), fill=st.nothing()
)


@pytest.fixture
def demsar(reference_data):
    scores = pd.read_csv(reference_data / "expected/demsar-2006.csv", index_col=0)
    scores.loc["voting", "C4.5+cf"] += 0.0001  # the printed tie is a rounding
    return scores


def test_demsar_statistics(demsar):
    plain = compare(demsar, tie_correction=False)
    assert plain.mean_ranks.tolist() == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    assert (plain.chi_square, plain.f_statistic) == pytest.approx((9.28, 3.69), abs=5e-3)
    assert compare(demsar).chi_square == pytest.approx(10.228, abs=5e-4)


@pytest.mark.parametrize(("alpha", "difference", "bars"), [(0.05, 1.25, 1), (0.10, 1.12, 2)])
def test_demsar_critical_difference(demsar, alpha, difference, bars):
    result = compare(demsar, alpha)
    assert result.critical_difference == pytest.approx(difference, abs=5e-3)
    assert len(result.groups) == bars


@pytest.mark.parametrize(("blocks", "difference"), [(128, 0.4146), (16, 1.173)])
def test_filter_study_critical_difference(blocks, difference):
    result = compare(pd.DataFrame(np.random.default_rng(0).random((blocks, 4))))
    assert result.critical_difference == pytest.approx(difference, rel=5e-4)


def test_filter_study_degrees_of_freedom():
    result = compare(pd.DataFrame(np.random.default_rng(0).random((127, 4))))
    law = stats.f(3, 378)
    assert (law.isf(0.05), law.sf(2.474)) == pytest.approx((2.6285, 0.061), abs=5e-4)
    assert result.p_value == pytest.approx(law.sf(result.f_statistic))


def test_all_tied_is_no_difference():
    result = compare(pd.DataFrame(np.full((6, 3), 0.3)) + np.array([0, 1e-16, -1e-16]))
    assert (result.p_value, result.mean_ranks.tolist(), result.groups) == (1, [2, 2, 2], [[0, 1, 2]])
    assert (result.wilcoxon == 1).all(axis=None)


def test_perfect_agreement_has_its_exact_probability():
    result = compare(pd.DataFrame([[3, 2, 1]] * 6))
    assert result.significant
    assert result.p_value == pytest.approx(6**-5)


def test_one_dataset_among_ties_is_no_evidence():
    assert compare(pd.DataFrame([[3, 2, 1], *[[1, 1, 1]] * 9])).p_value == 1


def test_two_methods_get_the_sign_test():
    assert compare(pd.DataFrame([[1, 0]] * 7 + [[0, 1]])).p_value == pytest.approx(18 / 256)


def test_too_few_datasets_give_ranks_and_no_verdict():
    result = compare(pd.DataFrame([[3, 2, 1]] * 4))
    assert result.mean_ranks.tolist() == [1, 2, 3]
    assert np.isnan(result.p_value) and not result.significant and result.groups == [[0, 1, 2]]


def test_direction():
    scores = pd.DataFrame({"a": [1, 2, 3, 4, 5], "b": [2, 3, 4, 5, 6]})
    assert compare(scores).order == ["b", "a"]
    assert compare(scores * 1e-15, higher_is_better=False).order == ["a", "b"]


@given(tables)
def test_statistic_is_scipys_and_bars_are_nemenyis(values):
    result = compare(pd.DataFrame(values), alpha=0.3)
    if np.ptp(values, axis=1).any():
        assert result.chi_square == pytest.approx(stats.friedmanchisquare(*values.T).statistic, abs=1e-9)
    for (a, b), differ in result.nemenyi.stack().items():
        assert a == b or differ != any(a in bar and b in bar for bar in result.groups)


@pytest.mark.parametrize("datasets", [7, 30])
def test_wilcoxon_holm_matches_scipy_and_statsmodels(datasets):
    scores = pd.DataFrame(np.random.default_rng(1).integers(0, 5, (datasets, 3)) + np.array([4, 1, 0]))
    differences = [scores[a] - scores[b] for a, b in [(0, 1), (0, 2), (1, 2)]]
    raw = [stats.wilcoxon(values[values != 0]).pvalue for values in differences]
    result = compare(scores / 10)
    pairs = [result.wilcoxon.loc[pair] for pair in [(0, 1), (2, 0), (1, 2)]]
    assert pairs == pytest.approx(multipletests(raw, method="holm")[1])
    assert result.against(0)[[1, 2]].tolist() == pytest.approx(holm(raw[:2]))


@pytest.mark.parametrize(
    ("scores", "alpha", "words"),
    [
        ({"a": [1, 2], "b": [1, np.nan]}, 0.05, "'b' on '1'"),
        ({"name": ["x", "y"], "b": [1, 2]}, 0.05, "belong in the index"),
        ({"a": [1, 2]}, 0.05, "at least two columns"),
        ({"a": [1, 2], "b": [1, 2]}, 5, "between 0 and 1"),
    ],
)
def test_bad_input(scores, alpha, words):
    with pytest.raises(InputError, match=words):
        compare(pd.DataFrame(scores), alpha)


def test_false_positives_with_correlated_cells():
    """No classifier is better, but each has its luck on a dataset, shared by all its cells there."""
    trials, datasets, selectors, classifiers = 2000, 10, 3, 4
    rng = np.random.default_rng(0)
    luck = 0.5 * rng.normal(size=(trials, datasets, 1, classifiers))
    cells = luck + 0.75**0.5 * rng.normal(size=(trials, datasets, selectors, classifiers))
    means = cells.mean(axis=2)
    runs = grid(dataset=range(datasets), fs=range(selectors), classifier=range(classifiers))
    scores = dataset_scores(runs.assign(mcc=cells[0].ravel()), "mcc", by="classifier")
    assert scores.to_numpy() == pytest.approx(means[0])

    def rejected(tables):
        return np.mean([compare(pd.DataFrame(table)).significant for table in tables])

    assert 0.03 <= rejected(means) <= 0.07
    assert rejected(cells.reshape(trials, datasets * selectors, classifiers)[:200]) > 0.1


def test_the_effects_interval_holds_the_shifts_that_wilcoxon_does_not_reject():
    leads = np.random.default_rng(0).normal(0.02, 0.03, 12)
    row = (
        compare(pd.DataFrame({"mine": 1 - leads, "b": 1, "c": 2}), higher_is_better=False)
        .versus("mine")
        .loc["b"]
    )
    assert row[["wins", "ties", "losses"]].tolist() == [sum(leads > 0), 0, sum(leads < 0)]
    assert row["effect"] == pytest.approx(np.median([(a + b) / 2 for a in leads for b in leads if a <= b]))
    for end, outwards in [(row["low"], -1e-9), (row["high"], 1e-9)]:
        assert (
            stats.wilcoxon(leads - end - outwards).pvalue
            < 0.05
            < stats.wilcoxon(leads - end + outwards).pvalue
        )
    assert row["p_value"] == pytest.approx(stats.wilcoxon(leads).pvalue)  # the larger of just two


def test_unlike_units_get_the_sign_test():
    scores = pd.DataFrame({"a": [1.0] * 16 + [0] * 4, "b": [0.9] * 16 + [1e6] * 4})
    row = compare(scores, same_units=False).versus("a").loc["b"]
    assert (row["effect"], row["p_value"]) == pytest.approx((0.8, stats.binomtest(16, 20).pvalue))


@pytest.mark.parametrize("methods", [2, 3, 6])
def test_the_datasets_needed_are_the_fewest_on_which_wilcoxon_can_reject(methods):
    def smallest_p(datasets):
        return compare(pd.DataFrame(np.outer(range(1, datasets + 1), range(methods)))).wilcoxon.min(axis=None)

    needed = compare(pd.DataFrame([range(methods)])).datasets_needed
    assert smallest_p(needed) < 0.05 <= smallest_p(needed - 1)


def test_import_is_light():
    code = "import sys, fsbench.analysis; sys.exit(bool({'matplotlib', 'mlflow'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
