from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.datasets import make_friedman1
from twins import synergy as twin

from fsbench import datasets
from fsbench.selectors import MRMR, Synergy
from fsbench.selectors._kernels.interactions import best_parity
from fsbench.selectors.synergy import parity, screen
from fsbench.selectors.synergy.model import SLOPE, TREND, WEIGHT, Learner
from fsbench.selectors.synergy.sample import Sample, draw_rows
from fsbench.selectors.synergy.search import STRONG, CoreSearch

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
seeds = st.integers(0, 10**6)


def random_sample(rng, n_rows, n_classes):
    """Three numbers and a category. The last class has one row."""
    y = np.r_[np.sort(np.arange(n_rows - 1) % (n_classes - 1)), n_classes - 1]
    values = np.vstack([rng.normal(size=(3, n_rows)), rng.integers(4, size=n_rows)]).astype(np.float32)
    return Sample(
        values,
        np.arange(4) == 3,
        y,
        rng.permutation(n_rows),
        rng.integers(n_rows, size=n_rows, dtype=np.int32),
    )


def picks(X, y, k, **options):
    return Synergy(k, **options).fit(X, y).order_.tolist()


@given(seeds, st.integers(6, 40), st.integers(2, 4))
def test_the_loss_and_its_gradient_match_the_twin(seed, n_rows, n_classes):
    rng = np.random.default_rng(seed)
    sample, columns = random_sample(rng, n_rows, n_classes), (0, 1, 2, 3)
    learner = Learner(sample)

    def slow(point):
        model = learner._unpack(point, columns)
        trends = model.terms[:, TREND].reshape(4, 2, n_classes)
        trend = np.einsum("fkr,fkc->rc", sample.curves, trends) + model.bias
        position = model.terms[:3, SLOPE] @ sample.values[:3]
        loss = twin.vote_loss(
            sample.values,
            sample.categorical,
            sample.y,
            sample.subjects,
            model.terms[:, WEIGHT],
            position,
            trend,
            model.shape,
        )
        return (loss + 0.01 * (trends**2).sum()) / n_rows

    point = rng.normal(scale=0.5, size=6 + n_classes + 4 * (2 + 2 * n_classes))
    point[0] -= 5
    loss, gradient = learner._objective(point, columns)
    assert loss == pytest.approx(slow(point), rel=1e-4)
    if n_rows < 12:  # the twin is slow
        np.testing.assert_allclose(gradient, approx_fprime(point, slow, 1e-7), atol=1e-4, rtol=1e-3)


@given(seeds, st.lists(st.integers(1, 140), min_size=2, max_size=4), st.integers(2, 6))
def test_the_parity_scan_finds_the_twins_best_subset(seed, class_sizes, size):
    rng, class_sizes = np.random.default_rng(seed), np.array(class_sizes)
    y = np.repeat(np.arange(len(class_sizes)), class_sizes)
    bits = rng.random((6, len(y))) < rng.random((6, 1))
    statistic, subset = best_parity(*parity._pack(bits, class_sizes), class_sizes, size)
    best = max(twin.parity_chi_square(bits, y, each) for each in combinations(range(6), size))
    assert statistic == pytest.approx(best, abs=0.02)
    assert twin.parity_chi_square(bits, y, subset) == pytest.approx(best, abs=0.02)


@pytest.mark.parametrize("subset", [(0, 1, 2), (0, 58, 59), (57, 58, 59), (3, 24, 41)])
def test_the_parity_scan_reaches_every_block(subset):
    bits = np.random.default_rng(0).random((60, 90)) < 0.5
    y = bits[list(subset)].sum(axis=0) % 2
    words, starts = parity._pack(bits[:, np.argsort(y)], np.bincount(y))
    assert tuple(best_parity(words, starts, np.bincount(y), 3)[1]) == subset


def test_one_row_of_a_rare_class_is_no_evidence_of_a_parity():
    values = np.eye(200, dtype=np.float32)[-30:]
    values[0] = values[1] + values[-1]
    sample = Sample(
        values, np.zeros(30, bool), (np.arange(200) == 199).astype(int), np.arange(200), np.arange(200)
    )
    assert max(parity.parity_seeds(sample, 1e6).values(), default=0) < STRONG


@given(seeds)
def test_closeness_scores_match_the_twin(seed):
    rng = np.random.default_rng(seed)
    sample, (left, right), weights = random_sample(rng, 30, 3), rng.integers(30, size=(2, 99)), rng.random(99)
    expected = [
        [twin.closeness_score(column, left, right, weights, reach) for column in sample.ranks.T]
        for reach in screen.REACHES
    ]
    np.testing.assert_allclose(screen._closeness_scores(sample, left, right, weights), expected, atol=1e-3)


@pytest.mark.parametrize("name", ["xor_5d", "and_4d", "double_spiral", "hypersphere", "multicut_10"])
def test_it_recovers_the_toolkits_hard_cases(name):
    dataset = getattr(datasets, name)(seed=0)
    found = dataset.truth[picks(dataset.X, dataset.y, dataset.n_relevant)]
    assert sorted(found) == list(range(dataset.n_relevant))


def test_a_wide_parity_is_found_on_fewer_rows_than_it_has_cells():
    X = np.random.default_rng(0).integers(2, size=(80, 20))
    assert sorted(picks(X, X[:, 5:13].sum(axis=1) % 2, 8)) == list(range(5, 13))


def test_a_column_that_the_others_make_needless_follows_them():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 8))
    y = X[:, 3] * X[:, 6] > 0
    X[:, 0] += y
    assert sorted(picks(X, y, 2)) == [3, 6]


def test_a_decoy_that_beats_every_true_column_alone_does_not_trap_the_search():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(128, 60))
    y = X[:, 1] & X[:, 2] | X[:, 3] & X[:, 4]
    X[:, 0] = y ^ (np.arange(128) % 4 == 0)
    assert sorted(picks(X, y, 4)) == [1, 2, 3, 4]


def test_categories_interact_whatever_their_labels():
    rng = np.random.default_rng(0)
    codes = rng.integers(5, size=(300, 12))
    y = rng.permutation(5)[codes[:, 2]] == codes[:, 9]
    order = picks(pd.DataFrame(codes).astype("category"), y, 12)
    assert sorted(order[:2]) == [2, 9]
    assert picks(pd.DataFrame(rng.permutation(list("abcde"))[codes]).astype("category"), y, 12) == order


@pytest.mark.parametrize("scale", [1e-200, -3.0, 1e200])
def test_units_do_not_matter(scale):
    X = np.random.default_rng(0).normal(size=(150, 10))
    assert sorted(picks(X * scale, X[:, 1] * X[:, 7] > 0, 2)) == [1, 7]


def test_copies_come_after_noise_and_constants_last():
    X = np.random.default_rng(0).normal(size=(120, 6))
    X[:, 0], X[:, 5] = 7, 2 * X[:, 1] + 3
    order = picks(X, X[:, 1] + X[:, 2] > 0, 6)
    assert sorted(order[:2]) == [1, 2]
    assert order[-2:] == [5, 0]


def test_columns_that_agree_only_on_the_drawn_rows_are_not_copies():
    y = np.arange(200) % 2
    X = np.column_stack([y, y, -y])
    unseen = np.setdiff1d(np.arange(200), draw_rows(y, 20, np.random.RandomState(0)))
    X[unseen[:30], 1] ^= 1
    assert picks(X, y, 3, max_rows=20) == [0, 1, 2]
    assert picks(X[:, [0, 2, 1]], y, 3, max_rows=20) == [0, 2, 1]


def test_with_no_core_the_order_is_mrmrs():
    wine = datasets.wine()
    assert picks(wine.X, wine.y, 13, max_columns=1) == MRMR(13).fit(wine.X, wine.y).order_.tolist()


def test_drawn_rows_keep_rare_classes():
    y = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [500, 3, 90]))
    rows = draw_rows(y, 43, np.random.RandomState(0))
    assert len(set(rows)) == 43
    assert y[rows].tolist() == [0] * 20 + [1] * 3 + [2] * 20


def test_a_table_past_the_row_limit_and_sorted_by_class_is_still_solved():
    X = np.random.default_rng(0).integers(2, size=(5000, 15))
    y = X[:, 3] ^ X[:, 8] ^ X[:, 14]
    assert sorted(picks(X[np.argsort(y)], np.sort(y), 3, max_rows=150)) == [3, 8, 14]


def test_the_budget_stops_the_growth():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(20, 400)).astype(np.float32)
    y = (values[:10].sum(axis=0) > 0).astype(int)
    sample = Sample(
        values[:, np.argsort(y)].copy(),
        np.zeros(20, bool),
        np.sort(y),
        rng.permutation(400),
        np.arange(400, dtype=np.int32),
    )
    assert len(CoreSearch(sample, budget=0).run()[0]) < 10
    assert sorted(CoreSearch(sample, budget=1e10).run()[0]) == list(range(10))


@given(seeds, st.integers(2, 12), st.integers(1, 5), st.integers(2, 12), st.integers(1, 4))
def test_any_tiny_table_gets_one_full_ranking(seed, n_rows, n_columns, n_classes, n_levels):
    X = np.random.default_rng(seed).integers(n_levels, size=(n_rows, n_columns))
    y = np.arange(n_rows) % n_classes
    order = picks(X, y, n_columns)
    assert sorted(order) == list(range(n_columns))
    assert picks(X, y, 2) == order[:2]


def test_a_numeric_target_with_an_interaction():
    X, y = make_friedman1(400, 20, noise=1, random_state=0)
    assert sorted(picks(X, y, 5)) == [0, 1, 2, 3, 4]


def test_being_missing_can_interact():
    X = np.random.default_rng(0).normal(size=(200, 10))
    y = (X[:, 0] > 0) ^ (X[:, 6] > 0)
    X[X[:, 0] > 0, 3] = np.nan
    assert sorted(picks(X[:, 1:], y, 2)) == [2, 5]


def test_the_search_conditions_on_kept_columns():
    X = np.random.default_rng(0).normal(size=(200, 10))
    y = X[:, 2] * X[:, 7] > 0
    X[:, 0] = X[:, 7] + X[:, 0] / 2
    assert picks(X, y, 2, keep=[0]) in ([0, 2], [0, 7])
    assert picks(X, y, "auto", keep=[7, 5]) == [7, 5, 2]
    assert picks(X, y, "auto", keep=[7, 2]) == [7, 2]


def test_auto_is_the_core_or_nothing():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 10))
    selector = Synergy("auto").fit(X, X[:, 2] * X[:, 7] > 0)
    assert sorted(selector.order_) == [2, 7]
    assert selector.criterion_ == pytest.approx([0, np.log(2)], abs=0.15)
    assert picks(X, rng.integers(2, size=200), "auto") == []
