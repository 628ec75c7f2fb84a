import numpy as np
import pytest
from hypothesis import given
from sklearn.datasets import load_wine
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from twins.awkward import awkward_tables

from fsbench.selectors import Entropy, RandomSubset


@given(awkward_tables())
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_entropy_gives_the_importances_of_a_tree(table):
    tree = DecisionTreeClassifier(criterion="entropy", random_state=3).fit(*table)
    np.testing.assert_allclose(
        Entropy(random_state=3, robust=False, task="classification").fit(*table).scores_,
        tree.feature_importances_,
    )


@pytest.mark.parametrize(("unit", "offset"), [(1e-12, 0), (1, 1e9), (1e60, 0)])
def test_entropy_does_not_depend_on_units(unit, offset):
    X, y = load_wine(return_X_y=True)
    np.testing.assert_allclose(Entropy().fit(X * unit + offset, y).scores_, Entropy().fit(X, y).scores_)


def test_random_subsets_are_uniform_and_follow_the_seed():
    X, y = np.eye(5), np.arange(5) % 2
    picks = [RandomSubset(2, random_state=seed).fit(X, y).order_.tolist() for seed in range(500)]
    assert np.bincount(np.ravel(picks)) == pytest.approx([200] * 5, abs=35)
    assert RandomSubset(2, random_state=7).fit(X, y).order_.tolist() == picks[7]


@pytest.mark.parametrize("unit", [1e-12, 1])
def test_entropy_grows_a_regression_tree_on_a_numeric_target(unit):
    X = np.random.default_rng(0).normal(size=(200, 5))
    y = X[:, 1] + np.abs(X[:, 3])
    expected = DecisionTreeRegressor(random_state=0).fit(X, y).feature_importances_
    np.testing.assert_allclose(Entropy(robust=False).fit(X, y * unit).scores_, expected, atol=0.01)
