import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array, hstack, random_array
from scipy.stats import zscore
from sklearn.datasets import load_digits, make_classification
from twins import counting as twin

from fsbench.selectors import (
    CFS,
    CMIM,
    DISR,
    JMI,
    JMIM,
    MRMR,
    GainRatio,
    Gini,
    MutualInfo,
    SymmetricalUncertainty,
)
from fsbench.selectors.information import count
from fsbench.selectors.inputs import read_table

RANKERS = [MutualInfo, SymmetricalUncertainty, GainRatio, Gini]
GREEDY = [MRMR, JMI, JMIM, DISR, CMIM, CFS]
COUNTING = [*RANKERS, *GREEDY]
LAYOUTS = [np.ascontiguousarray, np.asfortranarray, lambda X: np.repeat(X, 2, axis=1)[:, ::2], csr_array]


def mixed_table(seed, n_rows, n_columns, n_classes):
    """Signal and noise, values on bin edges, codes, rare and missing values, constants and exact copies."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.r_[0, 1, rng.integers(n_classes, size=n_rows - 2)])
    columns = [rng.normal(size=n_rows)]
    kinds = [
        lambda: rng.normal(size=n_rows),
        lambda: y + rng.normal(size=n_rows),
        lambda: rng.integers(21, size=n_rows) / 10,
        lambda: (y + rng.integers(3, size=n_rows)) % 10,
        lambda: 2.5 * (rng.random(n_rows) < 0.1),
        lambda: rng.normal(size=n_rows) * (rng.random(n_rows) < 0.5),
        lambda: np.where(
            rng.random(n_rows) < 0.2 + 0.3 * (y == 1), np.nan, columns[rng.integers(len(columns))]
        ),
        lambda: np.full(n_rows, -3.3),
        lambda: columns[rng.integers(len(columns))],
    ]
    for kind in rng.integers(len(kinds), size=n_columns - 1):
        columns.append(kinds[kind]())
    return np.column_stack(columns), y


def assert_same_as_twin(X, y, slow, k, keep=(), **options):
    for selector in COUNTING:
        fitted, name = selector(k, keep=list(keep), **options).fit(X, y), selector.__name__
        order, criterion = fitted.order_.tolist(), getattr(slow, name)
        assert order == slow.select(name, k, keep), name
        if selector in RANKERS:
            np.testing.assert_allclose(
                fitted.scores_, [criterion(j, []) for j in range(X.shape[1])], atol=1e-11
            )
        else:
            counted = [at >= len(keep) and j in slow.varying for at, j in enumerate(order)]
            values = [criterion(j, order[:at]) if counted[at] else np.nan for at, j in enumerate(order)]
            np.testing.assert_allclose(fitted.criterion_, values, atol=1e-11)


@settings(max_examples=80)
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
    strategy=st.sampled_from(["uniform", "quantile", "normal"]),
    robust=st.booleans(),
    n_kept=st.integers(0, 2),
)
def test_same_as_twin(table, dtype, layout, n_bins, strategy, robust, n_kept):
    X, y = table[0].astype(dtype), table[1]
    slow = twin.Twin([twin.bin_column(values, n_bins, strategy) for values in X.T], y, robust)
    options = {"n_bins": n_bins, "strategy": strategy, "robust": robust, "keep": slow.varying[::-1][:n_kept]}
    assert_same_as_twin(layout(X), y, slow, X.shape[1], **options)
    assert sorted(CFS("auto", **options).fit(layout(X), y).order_) == sorted(slow.best_first(options["keep"]))


@pytest.mark.parametrize(("robust", "rule"), [(True, (6, "normal")), (False, (10, "uniform"))])
@pytest.mark.parametrize("layout", [np.array, csr_array])
def test_a_numeric_target_is_binned_like_a_column(robust, rule, layout):
    X, classes = mixed_table(4, 120, 20, 4)
    y = classes + X[:, 0]
    slow = twin.Twin([twin.bin_column(v, *rule) for v in X.T], twin.bin_column(y, *rule), robust, zscore(y))
    assert_same_as_twin(layout(X), y, slow, 12, robust=robust)


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "n_classes", "n_bins"),
    [
        (40, 200, 3, 10),
        (150, 64, 2, 10),
        (150, 129, 4, 10),
        (1000, 20, 2, 10),
        (900, 9, 300, 10),
        (960, 9, 3, 300),
    ],
    ids=["wide", "one full tile", "one past two tiles", "groups over 255", "300 classes", "300 bins"],
)
@pytest.mark.parametrize("strategy", ["uniform", "normal"])
def test_same_as_twin_past_each_block_size(n_rows, n_columns, n_classes, n_bins, strategy):
    X, y = mixed_table(1, n_rows, n_columns, n_classes)
    robust = strategy == "normal"
    slow = twin.Twin([twin.bin_column(values, n_bins, strategy) for values in X.T], y, robust)
    for layout in np.ascontiguousarray, np.asfortranarray, csr_array:
        assert_same_as_twin(layout(X), y, slow, 5, n_bins=n_bins, robust=robust, task="classification")


@pytest.mark.parametrize("selector", [CMIM, JMIM])
@pytest.mark.parametrize("robust", [True, False])
def test_lazy_minima_to_the_last_column(selector, robust):
    """The sparse counts are not lazy."""
    X, y = make_classification(60, 140, n_informative=10, n_redundant=80, random_state=0)
    lazy, eager = (selector(140, robust=robust, keep=[7]).fit(form, y) for form in (X, csr_array(X)))
    assert lazy.order_.tolist() == eager.order_.tolist()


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
    np.testing.assert_allclose(MutualInfo(robust=False).fit(X, y).scores_, slow.relevance, atol=1e-12)
    for selector in MRMR, JMI, CMIM, CFS:
        assert selector(4, robust=False).fit(X, y).order_.tolist() == slow.select(selector.__name__, 4)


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
    scores = MutualInfo(robust=False).fit(X, y).scores_
    assert scores[0] == 0
    for score, values in zip(scores, X.T, strict=True):
        assert 0 <= score <= min(twin.entropy(twin.bin_column(values)), twin.entropy(y)) + 1e-15
    assert SymmetricalUncertainty().fit(X, y).scores_[[0, 2]].tolist() == [0, 1]


def test_codes_keep_their_levels_in_a_table_too_short_for_ten_bins():
    codes = np.arange(10)
    assert MutualInfo(robust=False).fit(codes[:, None], codes % 2).scores_ == pytest.approx([1])


def test_quantile_bins_survive_an_outlier_and_a_mostly_zero_column():
    y = np.arange(100) >= 95
    X = np.column_stack([np.r_[np.arange(99), 1e9], 12.5 * y])
    uniform, quantile = (
        MutualInfo(n_bins=20, robust=False, strategy=s).fit(X, y).scores_ for s in ("uniform", "quantile")
    )
    assert quantile == pytest.approx([twin.entropy(y)] * 2)
    assert uniform[0] < quantile[0] / 2


@pytest.mark.parametrize("scale", [1e-300, 1e308])
@pytest.mark.parametrize("robust", [True, False])
def test_extreme_magnitudes_bin_like_any_other(scale, robust):
    rng = np.random.default_rng(0)
    X, y = rng.uniform(-1.7, 1.7, (90, 4)), rng.integers(3, size=90)
    np.testing.assert_array_equal(
        *(MutualInfo(robust=robust).fit(X * unit, y).scores_ for unit in (scale, 1))
    )


def test_robust_scores_ignore_the_order_of_rows_and_any_rising_transform():
    X, y = mixed_table(5, 700, 30, 3)
    rows, expected = np.random.default_rng(0).permutation(700), MutualInfo().fit(X, y).scores_
    for changed in X, np.exp(3 * X), 1e9 + X:
        np.testing.assert_allclose(MutualInfo().fit(changed[rows], y[rows]).scores_, expected, atol=1e-12)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_edges_from_a_sample_keep_rare_values_apart_and_cuts_in_place(layout):
    rows = np.arange(20_000)
    y, periodic = rows % 997 == 5, rows % 20 + rows / 20_000
    X = np.column_stack([y, -1.0 * y, np.where(y, np.nan, 1), np.where(rows % 4 == 1, 3, y), periodic])
    counts = count(read_table(layout(X), y), robust=True)
    assert counts.relevance[:3] == pytest.approx(counts.class_entropy)
    assert set(counts.codes(3)[X[:, 3] > 0]).isdisjoint(counts.codes(3)[X[:, 3] == 0])
    shares = np.bincount(counts.codes(4)).cumsum() / 20_000
    assert shares == pytest.approx([0.104, 0.288, 0.5, 0.712, 0.896, 1], abs=0.05)


@pytest.mark.parametrize("selector", COUNTING)
def test_sparse_and_dense_agree_on_a_long_table(selector):
    X, y = mixed_table(6, 3000, 70, 3)
    X *= np.random.default_rng(0).random(X.shape) < np.geomspace(1e-3, 1, 70)
    dense, sparse = (selector(30).fit(form, y) for form in (X, csr_array(X)))
    np.testing.assert_array_equal(dense.order_, sparse.order_)
    np.testing.assert_allclose(dense.scores_, sparse.scores_, atol=1e-12)


def test_cmim_takes_every_weak_signal_before_a_copy():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 12))
    y = X @ np.r_[2, 2, np.full(10, 0.8)] > 0
    order = CMIM(14).fit(np.column_stack([X, X[:, :2]]), y).order_
    assert order[-2:].tolist() == [12, 13]


def test_noise_scores_about_zero_whatever_its_levels():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=500)
    for n_levels in 2, 10, 150, 10**6:
        X = pd.DataFrame(rng.integers(n_levels, size=(500, 40))).astype("category")
        assert abs(MutualInfo().fit(X, y).scores_.mean()) < 0.005


@pytest.mark.parametrize("selector", COUNTING)
def test_a_sparse_table_is_never_made_dense(selector):
    y, fit = np.arange(40_000) % 50 == 0, selector(3).fit
    X = hstack([random_array((40_000, 20_000), density=2e-5, rng=0), csr_array(3.5 * y[:, None])], "csr")
    fit(X[:100], y[:100])  # compiling takes memory too
    tracemalloc.start()
    assert fit(X, y).order_[0] == 20_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e7


def test_explain_names_the_pick_that_a_dropped_column_repeats():
    rng = np.random.default_rng(0)
    X = (
        pd.DataFrame(rng.normal(size=(400, 3)), columns=["a", "b", "noise"])
        .eval("copy = exp(b)")
        .assign(flat=1, id=[f"row {i}" for i in range(400)])
    )
    fitted = CMIM(2).fit(X, 2 * X.a + X.b > 0)
    report = fitted.explain(X)
    assert report.index.tolist() == ["a", "b", "noise", "copy", "flat", "id"]
    assert (
        report["rank"][:2].tolist() == [1, 2] and report.criterion[:2].tolist() == fitted.criterion_.tolist()
    )
    assert report.loc["copy", ["redundant_with", "redundancy"]].tolist() == ["b", 1]
    assert report.redundancy["noise"] < 0.02 and report.redundant_with[["noise", "flat", "id"]].isna().all()


def test_cfs_searches_for_auto_beside_other_sizes():
    X, y = mixed_table(3, 80, 12, 2)
    found = [selection.order.tolist() for selection in CFS().search(X, y, ["auto", 7])]
    assert found == [CFS(size).fit(X, y).order_.tolist() for size in (7, "auto")]


def test_same_as_praznik():
    """The picks of praznik 11 on the same codes."""
    X, y = load_digits(return_X_y=True)
    jmim, disr = (selector(18, robust=False).fit(X // 2, y).order_.tolist() for selector in (JMIM, DISR))
    assert jmim == [34, 21, 43, 26, 61, 10, 42, 13, 28, 36, 27, 29, 20, 37, 53, 44, 18, 35]
    assert disr == [34, 43, 26, 30, 42, 21, 33, 61, 10, 28, 36, 20, 54, 13, 38, 46, 2, 53]


@pytest.mark.parametrize("dataset", ["377", "834", "995", "40499", "41972"])
def test_same_as_feast_and_fast_select(reference_data, dataset):
    expected = json.loads((reference_data / "expected/selectors.json").read_text())[dataset]
    X = pd.read_parquet(reference_data / f"openml/{dataset}.parquet")
    y = X.pop("class")
    for selector in MRMR, JMI, CMIM:
        assert (
            selector(expected["k"], robust=False).fit(X, y).order_.tolist()
            == expected[selector.__name__.lower()]
        )
    assert sorted(CFS("auto", robust=False).fit(X, y).order_) == expected["cfs_auto"]
