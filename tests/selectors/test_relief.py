import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from twins.awkward import awkward_tables
from twins.relief import multisurf, relieff, rrelieff

from fsbench.selectors import MultiSURF, ReliefF

METHODS = pytest.mark.parametrize(
    ("selector", "twin", "numeric"),
    [
        (ReliefF, relieff, False),
        (ReliefF, rrelieff, True),
        (MultiSURF, multisurf, False),
        (MultiSURF, multisurf, True),
    ],
)


@given(awkward_tables(), st.sampled_from([1, 5, 1000]))
def test_same_as_twin(table, n_neighbors):
    scores = ReliefF(n_neighbors=n_neighbors, robust=False, task="classification").fit(*table).scores_
    np.testing.assert_allclose(scores, relieff(*table, n_neighbors), atol=1e-12)


@given(awkward_tables())
def test_multisurf_is_the_same_as_its_twin(table):
    scores = MultiSURF(robust=False, task="classification").fit(*table).scores_
    np.testing.assert_allclose(scores, multisurf(*table), atol=1e-12)


@pytest.mark.parametrize(("n", "m", "n_classes"), [(700, 3, 2), (330, 30, 260), (6, 220_000, 2)])
@pytest.mark.parametrize(("selector", "twin"), [(ReliefF, relieff), (MultiSURF, multisurf)])
def test_same_as_twin_on_two_threads_past_every_block_size(selector, twin, n, m, n_classes):
    X, y = np.random.default_rng(0).random((n, m)), np.arange(n) % n_classes
    np.testing.assert_allclose(selector(robust=False, n_jobs=2).fit(X, y).scores_, twin(X, y), atol=1e-12)


def test_neighbours_are_exact_where_an_outlier_squeezes_the_other_rows():
    X, y = np.random.default_rng(0).random((200, 4)), np.arange(200) % 3
    X[0] = 1e5
    np.testing.assert_allclose(ReliefF(robust=False).fit(X, y).scores_, relieff(X, y), atol=1e-12)


@METHODS
@pytest.mark.parametrize("n_groups", [2, 30])
def test_same_as_twin_with_categories_missing_values_and_groups(selector, twin, numeric, n_groups):
    rng = np.random.default_rng(0)
    X = np.c_[rng.random((150, 2)), rng.integers(30, size=(150, 2)), rng.random((150, 2))]
    X[rng.random(150) < 0.2, 1] = X[rng.random(150) < 0.5, 5] = np.nan
    y, groups = rng.random(150) if numeric else rng.integers(3, size=150), rng.integers(n_groups, size=150)
    frame = pd.DataFrame(X).astype({2: "category", 3: "category"})
    scores = selector(robust=False).fit(frame, y, groups).scores_
    np.testing.assert_allclose(scores, twin(X, y, categorical=[2, 3], groups=groups), atol=1e-12)


@METHODS
@pytest.mark.parametrize(("n_zeros", "scale"), [(4, 1), (100, 1 / 3)])
def test_on_bits_the_default_is_the_twin_up_to_scale_and_sums_do_not_overflow(
    selector, twin, numeric, n_zeros, scale
):
    rng = np.random.default_rng(0)
    X = rng.permuted(np.tile(np.arange(200)[:, None] >= n_zeros, 230), axis=0)
    y = rng.random(200) if numeric else rng.integers(2, size=200)
    options = {"n_neighbors": 200 if numeric else 150} if selector is ReliefF else {}
    np.testing.assert_allclose(
        selector(**options).fit(X, y).scores_, scale * twin(X, y, **options), atol=1e-12
    )


@pytest.mark.parametrize("kind", ["bit", "category", "missing"])
def test_a_strong_column_of_two_states_leads_among_normal_noise(kind):
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(rng.normal(size=(500, 20))), np.arange(500) % 2
    state = y ^ (rng.random(500) < 0.2)
    X[7] = {"bit": state, "category": pd.Categorical(state), "missing": X[7].where(state == 1)}[kind]
    assert ReliefF(1).fit(X, y).order_.tolist() == [7]


@pytest.mark.parametrize("selector", [ReliefF, MultiSURF])
def test_a_single_group_is_no_reason_to_have_no_neighbours(selector):
    X, y = np.random.default_rng(0).random((40, 3)), np.arange(40) % 2
    assert selector().fit(X, y, np.ones(40)).scores_.tolist() == selector().fit(X, y).scores_.tolist()


@pytest.mark.parametrize("unit", [1, 1000])
def test_nine_rows_on_paper(unit):
    """With all rows as neighbours, column 0 differs from misses by 3/4, 1/2 and 3/4 and from hits by 0.

    Column 1 differs from hits by 2/3 on average, and from misses by 4/9.
    """
    y = np.repeat([0, 1, 2], 3)
    X = np.c_[y * unit, np.tile([0, 1, 2], 3), np.full(9, 7)]
    assert ReliefF(robust=False).fit(X, y).scores_ == pytest.approx([2 / 3, 4 / 9 - 2 / 3, 0])


def test_same_weights_as_fast_select(reference_data):
    expected = json.loads((reference_data / "expected/selectors.json").read_text())
    weights = {name: entry["relieff"] for name, entry in expected.items() if "relieff" in entry}
    assert weights
    for name, values in weights.items():
        X = pd.read_parquet(reference_data / f"openml/{name}.parquet")
        y = X.pop("class")
        np.testing.assert_allclose(ReliefF(robust=False).fit(X, y).scores_, values, atol=1e-5)
