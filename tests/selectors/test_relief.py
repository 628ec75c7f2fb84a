import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from twins.awkward import awkward_tables
from twins.relief import relieff

from fsbench.selectors import ReliefF


@given(awkward_tables(), st.sampled_from([1, 5, 1000]))
def test_same_as_twin(table, n_neighbors):
    scores = ReliefF(n_neighbors=n_neighbors).fit(*table).scores_
    np.testing.assert_allclose(scores, relieff(*table, n_neighbors), atol=1e-12)


@pytest.mark.parametrize(("n", "m", "n_classes"), [(1100, 3, 2), (330, 30, 260), (6, 220_000, 2)])
def test_same_as_twin_on_two_threads_past_every_block_size(n, m, n_classes):
    X, y = np.random.default_rng(0).random((n, m)), np.arange(n) % n_classes
    np.testing.assert_allclose(ReliefF(n_jobs=2).fit(X, y).scores_, relieff(X, y), atol=1e-12)


def test_neighbours_are_exact_where_an_outlier_squeezes_the_other_rows():
    X, y = np.random.default_rng(0).random((200, 4)), np.arange(200) % 3
    X[0] = 1e5
    np.testing.assert_allclose(ReliefF().fit(X, y).scores_, relieff(X, y), atol=1e-12)


def test_categories_are_equal_or_not():
    rng = np.random.default_rng(0)
    X, y = np.c_[rng.integers(30, size=(120, 2)), rng.random((120, 2))], np.arange(120) % 3
    frame = pd.DataFrame(X).astype({0: "category", 1: "category"})
    np.testing.assert_allclose(ReliefF().fit(frame, y).scores_, relieff(X, y, categorical=[0, 1]), atol=1e-12)


@pytest.mark.parametrize("unit", [1, 1000])
def test_nine_rows_on_paper(unit):
    """With all rows as neighbours, column 0 differs from misses by 3/4, 1/2 and 3/4 and from hits by 0.

    Column 1 differs from hits by 2/3 on average, and from misses by 4/9.
    """
    y = np.repeat([0, 1, 2], 3)
    X = np.c_[y * unit, np.tile([0, 1, 2], 3), np.full(9, 7)]
    assert ReliefF().fit(X, y).scores_ == pytest.approx([2 / 3, 4 / 9 - 2 / 3, 0])


def test_same_weights_as_fast_select(reference_data):
    expected = json.loads((reference_data / "expected/selectors.json").read_text())
    weights = {name: entry["relieff"] for name, entry in expected.items() if "relieff" in entry}
    assert weights
    for name, values in weights.items():
        X = pd.read_parquet(reference_data / f"openml/{name}.parquet")
        y = X.pop("class")
        np.testing.assert_allclose(ReliefF().fit(X, y).scores_, values, atol=1e-5)
