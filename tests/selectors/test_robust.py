import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, rankdata, zscore

from fsbench.selectors.inputs import read_table
from fsbench.selectors.robust import normal_scores, tame, tame_categories, tame_values

NORMAL = np.random.default_rng(0).normal(size=(600, 3))


def test_normal_scores_equal_scipys():
    X = NORMAL.round(1)
    np.testing.assert_allclose(normal_scores(X), norm.ppf((rankdata(X, axis=0) - 0.5) / len(X)), atol=1e-12)


@pytest.mark.parametrize("unit", [1e-300, 1, 4e307])
def test_ordinary_columns_are_only_standardised(unit):
    X = np.column_stack([NORMAL, np.ones(600)]) * unit
    np.testing.assert_allclose(tame_values(X), np.column_stack([zscore(NORMAL), np.zeros(600)]), atol=1e-12)


def test_wild_cells_and_heavy_tails_are_undone_in_columns_and_target():
    X = np.column_stack([np.r_[9999, -1e300, NORMAL[2:, 0]], np.exp(3 * NORMAL[:, 1])])
    table = tame(read_table(X, np.exp(3 * NORMAL[:, 2])))
    assert np.abs(np.column_stack([table.X, table.y]) - zscore(NORMAL))[2:].mean(axis=0).max() < 0.1


@pytest.mark.parametrize("n_classes", [2, 4])
def test_many_levels_keep_their_signal_and_gain_none(n_classes):
    rng = np.random.default_rng(0)
    signal, noise = rng.integers(40, size=600), rng.integers(150, size=600)
    frame = pd.DataFrame({"signal": signal, "noise": noise, "id": range(600), "few": noise % 3})
    y = signal % n_classes
    table = tame_categories(read_table(frame.astype("category"), y))
    assert table.categorical.tolist() == [n_classes > 2] * 3 + [True]
    assert table.varying.tolist() == [True, True, False, True]
    guesses = table.X if n_classes > 2 else table.X > 0
    purity = [pd.crosstab(guess, y).max(axis=1).sum() / 600 for guess in guesses.T[:2]]
    assert purity[0] == 1 and purity[1] < 1 / n_classes + 0.08


def test_a_category_that_names_the_subject_says_nothing():
    subjects = np.arange(600) // 10
    table = read_table(pd.DataFrame({"subject": pd.Categorical(subjects)}), subjects % 2, subjects)
    assert not tame_categories(table).varying.any()


@pytest.mark.parametrize("shape", [(1, 3), (256, 300), (70_000, 10)])
def test_normal_scores_take_signed_zeros_any_magnitude_and_several_batches(shape):
    rng = np.random.default_rng(0)
    X = rng.integers(-9, 9, shape) * rng.choice([-1e-300, 0.0, 1, 1e300], shape)
    np.testing.assert_allclose(normal_scores(X), norm.ppf((rankdata(X, axis=0) - 0.5) / len(X)), atol=1e-12)
