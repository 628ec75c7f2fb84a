from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from fsbench.datasets import Dataset, characteristics, digits, from_frame

module = import_module("fsbench.datasets.characteristics")


def slow_mean_correlation(X):
    matrix = X.select_dtypes("number").corr().abs().to_numpy()
    return np.nanmean(matrix[np.triu_indices(len(matrix), 1)])


@given(
    seed=st.integers(0, 1000),
    gaps=st.sampled_from([0, 0.3]),
    columns=st.sampled_from([3, 7, module.BLOCK + 5]),
)
def test_correlation_equals_the_pairwise_one(seed, gaps, columns):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(1e4, 1, (30, columns)) + rng.normal(size=(30, 1))).mask(
        rng.random((30, columns)) < gaps
    )
    X = X.assign(constant=0.1, empty=np.nan, kind=pd.Categorical(list("abc") * 10))
    assert module._mean_correlation(X) == pytest.approx(slow_mean_correlation(X))


def test_a_wide_table_is_estimated_from_a_draw(monkeypatch):
    X = digits().X
    monkeypatch.setattr(module, "MAX_CORRELATED_COLUMNS", 50)
    assert module._mean_correlation(X) == pytest.approx(slow_mean_correlation(X), abs=0.01)


def test_values_on_paper_and_an_undefined_one():
    dataset = Dataset("d", pd.DataFrame({"a": [1.0, 2, 3, 5], "b": 1.0}), pd.Series(list("xxyz")))
    assert characteristics(dataset) == {
        "n_features": 2,
        "n_instances": 4,
        "n_classes": 3,
        "dimensionality": 0.5,
        "class_entropy": 1.5,
        "class_balance": pytest.approx(1.5 / np.log2(3)),
    }


def test_a_sparse_regression_has_the_values_of_its_dense_form():
    X = sparse.random_array((40, module.BLOCK + 9), density=0.05, rng=0, format="csr")
    y = np.linspace(0, 1, 40)
    values = characteristics(from_frame(X, y))
    assert values == pytest.approx(characteristics(from_frame(X.toarray(), y)))
    assert set(values) == {"n_features", "n_instances", "dimensionality", "mean_feature_correlation"}
