import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning
from twins import rfs as twin
from twins.awkward import awkward_tables

from fsbench.selectors import RFS

pytestmark = pytest.mark.filterwarnings("error")


def assert_optimal(X, y, gamma=0.1):
    fitted = RFS(gamma=gamma, robust=False, task="regression" if y.dtype == float else "classification").fit(
        X, y
    )
    reached = twin.objective(X, y, np.c_[fitted.coef_, fitted.intercept_].T, gamma)
    assert fitted.objective_ == pytest.approx(reached)
    assert 1 - 1e-9 <= reached / twin.minimum(X, y, gamma) <= 1.001
    norms = np.linalg.norm(fitted.coef_, axis=0)
    np.testing.assert_allclose(fitted.scores_, np.where(np.ptp(X, axis=0), norms, 0))


@given(awkward_tables(max_rows=50, max_columns=30), st.sampled_from([0.1, 1.0, 10.0]))
def test_objective_is_within_a_thousandth_of_the_minimum(table, gamma):
    assert_optimal(*table, gamma)


def test_columns_in_very_different_units():
    assert_optimal(*load_wine(return_X_y=True))


def test_more_than_255_classes():
    assert_optimal(np.random.default_rng(0).normal(size=(270, 3)), np.arange(270) % 260)


@pytest.mark.parametrize("shape", [(40, 5), (8, 30)])
@pytest.mark.parametrize("unit", [1e4, 1e9])
def test_huge_repeated_rows_and_columns_do_not_break_the_factorisation(shape, unit):
    X, y = np.random.default_rng(0).normal(size=shape), np.arange(shape[0]) % 2
    X[:, 0] = y
    assert RFS(robust=False).fit(unit * np.tile(X, (2, 2)), np.tile(y, 2)).objective_ < 0.11


def test_a_category_scores_the_norm_of_its_levels():
    rng = np.random.default_rng(0)
    levels, noise = np.arange(60) % 4, rng.normal(size=60)
    scores = (
        RFS(robust=False).fit(pd.DataFrame({"a": pd.Categorical(levels), "b": noise}), levels % 3).scores_
    )
    spread = RFS(robust=False).fit(np.c_[np.eye(4)[levels], noise], levels % 3).scores_
    assert scores == pytest.approx([np.linalg.norm(spread[:4]), spread[4]])


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert RFS(max_iter=2).fit(*load_wine(return_X_y=True)).n_iter_ == 2


def test_a_numeric_target_is_the_one_column_of_y():
    X = np.random.default_rng(0).normal(size=(50, 6))
    assert_optimal(X, 3 + X[:, 2] + X[:, 4] ** 3)


def test_rare_levels_do_not_outweigh_a_signal():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    frame = pd.DataFrame(
        {"rare": pd.Categorical(np.minimum(np.arange(300), 8)), "real": y + rng.normal(size=300)}
    )
    assert RFS(1).fit(frame, y).order_.tolist() == [1]


def test_a_rare_class_is_not_ignored():
    X, y = np.random.default_rng(0).normal(size=(600, 8)), np.arange(600) % 15 == 0
    X[:, 3] += 1.5 * y
    assert RFS().fit(X, y).scores_[3] > 0.1 > 100 * RFS(robust=False).fit(X, y).scores_[3]
