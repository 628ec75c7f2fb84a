import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from twins.awkward import awkward_tables
from twins.spec import spec

from fsbench.selectors import SPEC

CRITERIA = ["phi1", "phi2", "phi3"]


@given(awkward_tables(max_rows=60), st.sampled_from(CRITERIA), st.sampled_from(["rbf", "class"]))
def test_same_as_twin(table, criterion, graph):
    assume(np.ptp(table[0], axis=0).any())
    scores = SPEC(criterion=criterion, graph=graph, robust=False, task="classification").fit(*table).scores_
    np.testing.assert_allclose(scores, spec(*table, criterion, graph), atol=1e-8)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_same_as_twin_over_several_tiles_and_threads(criterion):
    X, y = np.random.default_rng(0).normal(5, size=(800, 4)), np.arange(800) % 260
    options = {"criterion": criterion, "gamma": 0.7, "n_clusters": 4}
    np.testing.assert_allclose(
        SPEC(n_jobs=2, robust=False, **options).fit(X, y).scores_, spec(X, y, **options), atol=1e-10
    )


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_planted_clusters_come_first_whatever_the_labels_and_unit(criterion, unit):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 30))
    X[:, [7, 19, 23]] += 5 * rng.integers(2, size=(200, 1))
    X = unit * (X - X.mean(axis=0)) / X.std(axis=0)
    assert sorted(SPEC(3, criterion=criterion).fit(X, np.arange(200) % 2).order_) == [7, 19, 23]


def test_a_category_that_names_the_class_scores_one_on_the_class_graph():
    y = np.arange(60) % 3
    frame = pd.DataFrame({"same": y, "unrelated": np.arange(60) % 4}, dtype="category")
    assert SPEC(graph="class").fit(frame, y).scores_ == pytest.approx([1, 0])


def test_the_graph_is_never_stored():
    X, y = np.random.default_rng(0).normal(size=(3000, 3)), np.arange(3000) % 2
    SPEC().fit(X[:9], y[:9])
    tracemalloc.start()
    SPEC().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2


def test_a_spectrum_that_cannot_fit_is_refused():
    rows = np.arange(10**6)
    with pytest.raises(MemoryError, match=r"phi3.* needs 16,000.0 GB"):
        SPEC(criterion="phi3").fit(rows[:, None], rows % 2)


def test_phi3_needs_two_clusters():
    with pytest.raises(ValueError, match="n_clusters of 2 or more"):
        SPEC(criterion="phi3", n_clusters=1).fit(np.eye(4), [0, 1, 0, 1])


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_rbf_graph_needs_no_target_and_is_not_misled_by_units_or_a_wild_cell(criterion):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 10))
    X[:, [2, 5, 7]] += 5 * rng.integers(2, size=(200, 1))
    X[0, 0], X[:, 1] = 9999, 1e6 * X[:, 1]
    assert sorted(SPEC(3, criterion=criterion).fit(X).order_) == [2, 5, 7]


def test_the_class_graph_needs_a_target_and_cuts_a_numeric_one_into_fifths():
    X, y = np.random.default_rng(0).normal(size=(50, 4)), np.arange(50) / 10
    assert SPEC(graph="class").fit(X, y).scores_ == pytest.approx(spec(X, y // 1, graph="class"))
    with pytest.raises(ValueError, match="requires y"):
        SPEC(graph="class").fit(X)
