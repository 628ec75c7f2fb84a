"""Permutation importance on held-out rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression

from fsbench.selectors.permutation import PermutationImportance


def test_a_linear_model_loses_in_proportion_to_its_squared_weights():
    X = np.random.default_rng(0).normal(size=(4000, 3))
    selector = PermutationImportance(2, estimator=LinearRegression()).fit(X, X @ [1e-9, 0, 2e-9])
    assert selector.scores_ == pytest.approx([0.25, 0, 1], abs=0.03)


def test_a_column_that_the_model_only_memorises_loses_to_a_weak_category():
    rng = np.random.default_rng(0)
    level = rng.integers(6, size=600)
    X = pd.DataFrame({"noise": rng.normal(size=600), "level": pd.Categorical(level)})
    y = level % 2 ^ (rng.random(600) < 0.2)
    forest = RandomForestClassifier(10, random_state=0)
    assert PermutationImportance(1, estimator=forest).fit(X, y).order_.tolist() == [1]
