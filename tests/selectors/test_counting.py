import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from twins import counting as twin

from fsbench.selectors import CFS, CMIM, JMI, MRMR, Gini, MutualInfo, SymmetricalUncertainty

RANKERS = [MutualInfo, SymmetricalUncertainty, Gini]
COUNTING = [*RANKERS, MRMR, JMI, CMIM, CFS]
LAYOUTS = [np.ascontiguousarray, np.asfortranarray, lambda X: np.repeat(X, 2, axis=1)[:, ::2]]


def mixed_table(seed, n_rows, n_columns, n_classes):
    """Signal and noise, values on bin edges, codes, rare values, constants and exact copies."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.r_[0, 1, rng.integers(n_classes, size=n_rows - 2)])
    columns = [rng.normal(size=n_rows)]
    kinds = [
        lambda: rng.normal(size=n_rows),
        lambda: y + rng.normal(size=n_rows),
        lambda: rng.integers(21, size=n_rows) / 10,
        lambda: (y + rng.integers(3, size=n_rows)) % 10,
        lambda: 2.5 * (rng.random(n_rows) < 0.1),
        lambda: np.full(n_rows, -3.3),
        lambda: columns[rng.integers(len(columns))],
    ]
    for kind in rng.integers(len(kinds), size=n_columns - 1):
        columns.append(kinds[kind]())
    return np.column_stack(columns), y


def assert_same_as_twin(X, y, columns, k, **options):
    slow = twin.Twin(columns, y)
    for selector in COUNTING:
        fitted, name = selector(k, **options).fit(X, y), selector.__name__
        assert fitted.order_.tolist() == slow.select(name, k), name
        if selector in RANKERS:
            expected = [getattr(slow, name)(j, []) for j in range(len(columns))]
            np.testing.assert_allclose(fitted.scores_, expected, atol=1e-12)


@given(
    table=st.builds(
        mixed_table,
        st.integers(0, 10**6),
        st.integers(2, 90),
        st.integers(1, 14),
        st.sampled_from([2, 3, 26]),
    ),
    dtype=st.sampled_from([np.float64, np.float32]),
    layout=st.sampled_from(LAYOUTS),
    n_bins=st.sampled_from([2, 5, 10, 25]),
    strategy=st.sampled_from(["uniform", "quantile"]),
)
def test_same_as_twin(table, dtype, layout, n_bins, strategy):
    X, y = layout(table[0].astype(dtype)), table[1]
    columns = [twin.bin_column(values, n_bins, strategy) for values in X.T]
    assert_same_as_twin(X, y, columns, X.shape[1], n_bins=n_bins, strategy=strategy)
    found = CFS("auto", n_bins=n_bins, strategy=strategy).fit(X, y)
    assert sorted(found.order_) == twin.Twin(columns, y).best_first()


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "n_classes", "n_bins"),
    [
        (40, 200, 3, 10),
        (150, 64, 2, 10),
        (150, 129, 4, 10),
        (1500, 9, 2, 10),
        (900, 9, 300, 10),
        (960, 9, 3, 300),
    ],
    ids=["wide", "one full tile", "one past two tiles", "groups over 255", "300 classes", "300 bins"],
)
@pytest.mark.parametrize("layout", LAYOUTS[:2])
def test_same_as_twin_past_each_block_size(n_rows, n_columns, n_classes, n_bins, layout):
    X, y = mixed_table(1, n_rows, n_columns, n_classes)
    assert_same_as_twin(layout(X), y, [twin.bin_column(values, n_bins) for values in X.T], 8, n_bins=n_bins)


@pytest.mark.parametrize("seed", range(4))
def test_lazy_cmim_to_the_last_column(seed):
    X, y = make_classification(60, 140, n_informative=10, n_redundant=80, random_state=seed)
    slow = twin.Twin([twin.bin_column(values, 3) for values in X.T], y)
    assert CMIM(140, n_bins=3).fit(X, y).order_.tolist() == slow.select("CMIM", 140)


@pytest.mark.parametrize("selector", COUNTING)
def test_threads_change_nothing(selector):
    X, y = mixed_table(2, 7000, 430, 5)
    one, three = (selector(12, n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 3))
    np.testing.assert_array_equal(one.order_, three.order_)
    np.testing.assert_array_equal(one.scores_, three.scores_)


@pytest.mark.parametrize("n_levels", [3, 30, 63, 64, 256, 400])
def test_categories_keep_every_level(n_levels):
    rng = np.random.default_rng(0)
    levels = rng.permutation(np.arange(900) % n_levels)
    y = (levels + (rng.random(900) < 0.2)) % 2
    X = pd.DataFrame({"a": y + rng.normal(size=900), "b": pd.Categorical(levels), "c": rng.normal(size=900)})
    X["d"] = pd.Categorical(levels // 2)
    slow = twin.Twin([twin.bin_column(X.a), list(X.b), twin.bin_column(X.c), list(X.d)], y)
    np.testing.assert_allclose(MutualInfo().fit(X, y).scores_, slow.relevance, atol=1e-12)
    for selector in MRMR, JMI, CMIM, CFS:
        assert selector(4).fit(X, y).order_.tolist() == slow.select(selector.__name__, 4)


@given(seed=st.integers(0, 10**6), n_levels=st.integers(1, 6), n_classes=st.integers(2, 4))
def test_gini_groups_the_levels_of_a_category(seed, n_levels, n_classes):
    rng = np.random.default_rng(seed)
    levels, y = rng.integers(n_levels, size=24), np.r_[0, 1, rng.integers(n_classes, size=22)]
    X, shuffle = pd.DataFrame({"a": pd.Categorical(levels)}), rng.permutation(24)
    score, best = Gini().fit(X, y).scores_[0], twin.gini_of_any_grouping(levels, y)
    assert score == pytest.approx(best, abs=1e-12) if n_classes == 2 else score <= best + 1e-12
    assert Gini().fit(X.iloc[shuffle], y[shuffle]).scores_[0] == score


def test_information_stays_within_its_bounds():
    rng = np.random.default_rng(0)
    y = np.r_[np.zeros(99), 1]
    X = np.column_stack([np.ones(100), rng.normal(size=100), y, np.arange(100) % 2])
    scores = MutualInfo().fit(X, y).scores_
    assert scores[0] == 0
    for score, values in zip(scores, X.T, strict=True):
        assert 0 <= score <= min(twin.entropy(twin.bin_column(values)), twin.entropy(y)) + 1e-15
    assert SymmetricalUncertainty().fit(X, y).scores_[[0, 2]].tolist() == [0, 1]


def test_codes_keep_their_levels_in_a_table_too_short_for_ten_bins():
    codes = np.arange(10)
    assert MutualInfo().fit(codes[:, None], codes % 2).scores_ == pytest.approx([1])


def test_quantile_bins_survive_an_outlier_and_a_mostly_zero_column():
    y = np.arange(100) >= 95
    X = np.column_stack([np.r_[np.arange(99), 1e9], 12.5 * y])
    uniform, quantile = (MutualInfo(n_bins=20, strategy=s).fit(X, y).scores_ for s in ("uniform", "quantile"))
    assert quantile == pytest.approx([twin.entropy(y)] * 2)
    assert uniform[0] < quantile[0] / 2


@pytest.mark.parametrize("scale", [1e-300, 1e308])
def test_extreme_magnitudes_bin_like_any_other(scale):
    rng = np.random.default_rng(0)
    X, y = rng.uniform(-1.7, 1.7, (90, 4)), rng.integers(3, size=90)
    np.testing.assert_array_equal(MutualInfo().fit(X * scale, y).scores_, MutualInfo().fit(X, y).scores_)


def test_cfs_searches_for_auto_beside_other_sizes():
    X, y = mixed_table(3, 80, 12, 2)
    found = [selection.order.tolist() for selection in CFS().search(X, y, ["auto", 7])]
    assert found == [CFS(size).fit(X, y).order_.tolist() for size in (7, "auto")]


@pytest.mark.parametrize("dataset", ["377", "834", "995", "40499", "41972"])
def test_same_as_feast_and_fast_select(reference_data, dataset):
    expected = json.loads((reference_data / "expected/selectors.json").read_text())[dataset]
    X = pd.read_parquet(reference_data / f"openml/{dataset}.parquet")
    y = X.pop("class")
    for selector in MRMR, JMI, CMIM:
        assert selector(expected["k"]).fit(X, y).order_.tolist() == expected[selector.__name__.lower()]
    assert sorted(CFS("auto").fit(X, y).order_) == expected["cfs_auto"]
