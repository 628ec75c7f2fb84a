"""The tree learner against its slow twin, and what its gains promise."""

import numpy as np
import pandas as pd
import pytest
from twins.trees import boost_once

from fsbench.selectors._kernels.trees import draw_bag, grow_trees
from fsbench.selectors.inputs import read_table
from fsbench.selectors.trees import BinnedTable


def binned(X, y, groups=None):
    return BinnedTable.of(read_table(X, y, groups).filled(), robust=True)


def forest(table, seed=0):
    return table.grow(np.random.default_rng(seed), n_trees=50, n_tried=2, max_depth=4)[0]


@pytest.mark.parametrize("n_classes", [0, 2, 4])
@pytest.mark.parametrize("seed", range(3))
def test_boosting_equals_its_twin(n_classes, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(600, 4))).assign(level=rng.integers(7, size=600)).rename(columns=str)
    y = X["0"] * X["1"] + X["2"] + X.level % 2 + rng.normal(size=600)
    X = X.astype({"level": "category"}).assign(gaps=np.where(y < 1, rng.random(600), np.nan))
    table = binned(X, pd.qcut(y, n_classes, labels=False) if n_classes else y)
    # Unequal first guesses, so that no two splits tie.
    fitted = rng.dirichlet(np.full(n_classes, 20), 600) if n_classes else rng.normal(0, 0.1, (600, 1))

    for tree in range(3):
        draws = np.random.default_rng(tree)
        in_bag = np.isin(table.subjects, draw_bag(table.subjects, draws)[0])
        mixture = draws.standard_normal(fitted.shape[1])
        expected = boost_once(
            table.codes, table.categorical, table.targets, fitted, in_bag, mixture, 3, 9, 0.5
        )
        data = table.codes, table.n_bins, table.categorical, table.targets, fitted, table.subjects
        gains = grow_trees(*data, 1, 6, 3, 9, 0.5, np.random.default_rng(tree))
        np.testing.assert_allclose(gains, expected[0], atol=1e-9)
        np.testing.assert_allclose(fitted, expected[1], atol=1e-9)


def test_a_bag_holds_whole_subjects():
    subjects = np.repeat(np.arange(201), 3)
    bag, held = draw_bag(subjects, np.random.default_rng(0))
    assert sorted([*bag, *held]) == list(range(603))
    assert not set(subjects[bag]) & set(subjects[held])
    assert 240 < len(bag) < 360


def test_noise_gains_nothing_on_average_however_many_values_it_has():
    def gains(seed):
        rng = np.random.default_rng(seed)
        columns = {"bit": rng.integers(2, size=200), "number": rng.normal(size=200)}
        X = pd.DataFrame(columns).assign(postcode=pd.Categorical(rng.integers(60, size=200)))
        return forest(binned(X, rng.integers(2, size=200)), seed)

    draws = np.array([gains(seed) for seed in range(60)])
    assert (np.abs(draws.mean(axis=0)) < 3 * draws.std(axis=0) / np.sqrt(60)).all()


def test_bins_depend_on_ranks_alone_and_keep_missing_values_apart():
    x = np.random.default_rng(0).normal(size=500)
    X = np.column_stack([x, np.exp(3 * x), x > 2, np.where(x > 1, np.nan, x > 0)])
    table = binned(X, np.arange(500) % 2)
    np.testing.assert_array_equal(table.codes[0], table.codes[1])
    assert table.n_bins.tolist() == [32, 32, 2, 3]
    np.testing.assert_array_equal(table.codes[3] == 2, x > 1)


def test_the_rarest_of_very_many_levels_share_a_bin():
    levels = np.r_[np.arange(400), np.full(50, 399)]
    table = binned(pd.DataFrame({"level": pd.Categorical(levels)}), np.arange(450) % 2)
    assert table.n_bins.tolist() == [256]
    assert (table.codes[0] == 0).sum() == 51


def test_a_node_of_one_level_is_not_split():
    levels = np.arange(40) % 2
    table = binned(pd.DataFrame({"level": pd.Categorical(levels)}), levels + np.linspace(0, 0.1, 40))
    gains = [
        table.grow(np.random.default_rng(0), n_trees=1, n_tried=1, max_depth=depth)[0] for depth in (1, 30)
    ]
    assert gains[0] == pytest.approx(gains[1])
