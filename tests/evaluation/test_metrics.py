import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score

from fsbench.evaluation.fold import Fit
from fsbench.evaluation.metrics import balanced_accuracy, recovery, stability
from fsbench.evaluation.subset import subset_size
from fsbench.evaluation.summary import FoldResult, summarise


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1))
def test_balanced_accuracy_is_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    assert balanced_accuracy(truth, predicted) == pytest.approx(balanced_accuracy_score(truth, predicted))


def test_stability():
    assert stability([[0, 1]] * 3, 3) == 1
    assert stability([[0, 1], [1, 2], [0, 2]], 3) == pytest.approx(-0.5)
    assert stability([[0, 1, 2]] * 3, 3) is None
    assert stability([[0]], 3) is None


def test_two_copies_of_a_feature_count_once():
    truth = np.array([0, 0, 1, -1, -1])
    assert recovery([0, 1, 3], truth) == {"recovery": 0.5, "n_repeats": 1, "n_irrelevant": 1}


@pytest.mark.parametrize(
    ("rule", "value", "size"),
    [
        ("power", 0.7, 29),
        ("fraction", 0.25, 30),
        ("fraction", 0.001, 1),
        ("count", 500, 122),
        ("relevant", 2, 6),
    ],
)
def test_subset_size(rule, value, size):
    assert subset_size(rule, value, 122, 3) == size


def test_changes_are_positive_when_better_and_never_mix_machines():
    fast = FoldResult("fast", (0,), 1.0, Fit(0.9, 1, 3), Fit(0.6, 4, 2))
    slow = FoldResult("slow", (0,), 50.0, Fit(0.6, 100, 100), Fit(0.6, 100, 100))
    slower = slow._replace(machine="slower")
    metrics = summarise([fast, slow, slower, fast], 2, None)
    assert metrics["balanced_accuracy_change"] == pytest.approx(0.25)
    assert (metrics["train_time_change"], metrics["predict_time_change"], metrics["fs_runtime_s"]) == (
        0.75,
        -0.5,
        1,
    )
