"""Consensus's ranking, its automatic size, and its parts against plain regressions."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

from fsbench.selectors import Consensus
from fsbench.selectors.consensus.elimination import _ridge
from fsbench.selectors.consensus.score_tests import Residuals
from fsbench.selectors.consensus.terms import Terms
from fsbench.selectors.inputs import read_table

every_task = pytest.mark.parametrize("n_classes", [0, 2, 4])


def chosen(size, X, y, groups=None, **options):
    return Consensus(size, n_estimators=50, **options).fit(X, y, groups).get_support(indices=True).tolist()


def target(signal, n_classes):
    return pd.qcut(signal, n_classes, labels=False) if n_classes else signal


def noise(n_rows, n_columns, seed=0):
    return np.random.default_rng(seed).normal(size=(n_rows, n_columns))


@every_task
@pytest.mark.parametrize("size", [5, "auto"])
def test_finds_a_line_a_fold_a_step_and_a_pure_product(n_classes, size):
    X = noise(800, 61)
    signal = X[:, 3] + 2 * abs(X[:, 14]) + 2 * (X[:, 15] > 0) + X[:, 26] * X[:, 53] + X[:, 60] / 2
    assert chosen(size, X[:, :60], target(signal, n_classes), fdr=0.01) == [3, 14, 15, 26, 53]


def test_finds_a_parity_beside_a_main_effect():
    X = noise(500, 60) > 0
    assert chosen(4, X, X[:, 2] & (X[:, 11] ^ X[:, 30] ^ X[:, 47])) == [2, 11, 30, 47]


def test_finds_a_checkerboard_that_no_product_shows():
    X = np.random.default_rng(0).random((300, 20))
    assert chosen(2, X, (X[:, [6, 13]] * 5).astype(int).sum(axis=1) % 2) == [6, 13]


@pytest.mark.parametrize("size", [2, "auto"])
def test_a_weak_column_beats_copies_of_a_strong_one(size):
    X = noise(400, 10)
    y = 3 * X[:, 2] + X[:, 7] + X[:, 9] / 2
    X[:, 4], X[:, 5] = 5 - 2 * X[:, 2], 100 * X[:, 2]
    first, second = chosen(size, X[:, :9], y, fdr=0.01)
    assert (first in (2, 4, 5), second) == (True, 7)


@pytest.mark.parametrize("size", [2, "auto"])
def test_the_others_are_judged_by_what_they_add_to_kept_columns(size):
    X = noise(400, 10)
    X[:, 4] = X[:, 2] + X[:, 4] / 50
    assert chosen(size, X[:, :9], 3 * X[:, 4] + X[:, 7] + X[:, 9], keep=[2], fdr=0.01) == [2, 7]


def test_redundant_columns_outlast_noise():
    X = noise(300, 21)
    X[:, 1:6] = X[:, :1] + X[:, 1:6] / 2
    assert chosen(6, X[:, :20], X[:, 0] + X[:, 20] / 3) == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("size", [1, "auto"])
def test_columns_that_only_tell_subjects_apart_lose_to_a_real_one(size):
    subjects = np.arange(600) % 30
    y = subjects % 2
    X = noise(30, 20)[subjects] + noise(600, 20, seed=1) / 20
    X[:, 4] = y + noise(600, 1, seed=2)[:, 0]
    assert chosen(size, X, y, subjects) == [4]
    assert chosen(size, X, y) != [4]


@pytest.mark.parametrize("size", [2, "auto"])
def test_categories_and_being_missing_count_only_if_they_tell(size):
    rng = np.random.default_rng(0)
    shop, blank = rng.integers(20, size=600), rng.random(600) < 0.3
    X = pd.DataFrame(
        {"shop": shop, "postcode": rng.integers(150, size=600), "id": range(600)}, dtype="category"
    )
    X = X.assign(
        told=np.where(blank, np.nan, rng.random(600)), noise=np.where(shop < 0, np.nan, rng.random(600))
    )
    assert chosen(size, X, shop % 2 + blank + rng.normal(size=600)) == [0, 3]


@pytest.mark.parametrize("share_positive", [0.03, 0.5])
def test_auto_selects_nothing_from_noise_of_any_shape(share_positive):
    def any_found(seed):
        X = noise(200, 41, seed)
        X[:, :10], X[:, 10:20] = np.exp(3 * X[:, :10]), X[:, 10:20] > 2
        return bool(chosen("auto", X[:, :40], X[:, 40] > np.quantile(X[:, 40], 1 - share_positive)))

    assert sum(map(any_found, range(50))) <= 1


def test_auto_keeps_the_false_discovery_rate_among_correlated_columns():
    def false_share(seed):
        X = 0.55 * noise(200, 41, seed) + 0.84 * noise(200, 5, seed + 100)[:, np.arange(41) % 5]
        y = X[:, :4] @ [1, 0.7, 0.5, 0.4] + noise(200, 1, seed + 200)[:, 0]
        picks = np.array(chosen("auto", X, y))
        return (picks > 3).sum() / len(picks), (picks <= 3).sum()

    rate, found = np.mean([false_share(seed) for seed in range(40)], axis=0)
    assert rate <= 0.1
    assert found >= 2.5


def test_auto_selects_by_q_values_that_do_not_depend_on_a_stricter_rate():
    X = noise(200, 31)
    y = X[:, :6] @ [1, 0.6, 0.4, 0.3, 0.25, 0.2] + X[:, 30]
    loose, strict = (Consensus("auto", fdr=fdr).fit(X[:, :30], y) for fdr in (0.1, 1e-6))
    np.testing.assert_array_equal(loose.q_values_, strict.q_values_)
    np.testing.assert_array_equal(loose.get_support(), loose.q_values_ <= 0.1)
    assert 0 < len(strict.order_) < len(loose.order_)


@pytest.mark.parametrize("n_terms", [5, 50])
def test_ridge_gives_the_cost_of_refitting_without_a_term(n_terms):
    terms, y = noise(n_terms, 20), noise(20, 1, seed=1)

    def least_loss(terms):
        weights = np.linalg.solve(terms @ terms.T + 3 * np.eye(len(terms)), terms @ y)
        return ((y - terms.T @ weights) ** 2).sum() + 3 * (weights**2).sum()

    weights, spreads, _ = _ridge(terms, y, 3)
    costs = [least_loss(np.delete(terms, term, axis=0)) - least_loss(terms) for term in range(n_terms)]
    np.testing.assert_allclose(weights[:, 0] ** 2 / spreads, costs, atol=1e-9)


def test_score_tests_follow_their_law_under_unequal_errors_and_repeated_subjects():
    subjects = np.arange(900) // 3
    scale = 1 + 2 * (subjects % 2)
    y = noise(300, 1)[subjects] * scale[:, None]
    terms = noise(2000, 300, seed=1)[:, subjects] * scale
    terms /= np.linalg.norm(terms, axis=1, keepdims=True)
    assert (Residuals(y, subjects).chi_squares(terms) > chi2.isf(0.05, 1)).mean() == pytest.approx(
        0.05, abs=0.015
    )


def test_terms_are_orthonormal_within_a_column_and_as_many_as_it_can_bear():
    x = noise(200, 1)[:, 0]
    X = pd.DataFrame({"number": x, "bit": x > 0, "constant": 1, "gaps": np.where(x > 1, np.nan, x)})
    X["level"] = pd.Categorical(np.arange(200) % 4)
    terms = Terms.of(read_table(X, x).filled(), robust=True, waves=(2, 3))
    assert np.bincount(terms.owners).tolist() == [3, 1, 0, 4, 3]
    for column in terms.columns:
        own = np.vstack([terms.of_effect((column,)), np.full(200, 200**-0.5)])
        np.testing.assert_allclose(own @ own.T, np.eye(len(own)), atol=1e-5)


def test_auto_gives_a_clear_signal_a_column_though_several_would_do():
    X = noise(60, 301)
    X[:, :8] = X[:, 300:] + X[:, :8] / 2
    found = chosen("auto", X[:, :300], X[:, 300] > 0)
    assert found[0] < 8


def test_auto_is_not_fooled_by_many_bits_on_few_rows():
    assert sum(bool(chosen("auto", noise(20, 300, seed) > 0, np.arange(20) % 2)) for seed in range(50)) <= 1


def test_neighbours_in_a_spectrum_are_no_copies():
    X = noise(200, 6)
    X[:, 1:3] = X[:, :1] + X[:, 1:3] / 1000
    assert chosen(3, X, X[:, 0] > 0) == [0, 1, 2]


def test_auto_selects_nothing_from_constant_columns():
    assert chosen("auto", np.ones((20, 3)), np.arange(20) % 2) == []
