import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.svm import SVC

from fsbench.selectors._kernels.rbf import Rbf, squared_distances
from fsbench.selectors._kernels.simd import exp
from fsbench.selectors._kernels.svm import decision_values


def test_exp_is_right_to_the_last_bits():
    x = -np.r_[0, np.geomspace(1e-18, 700, 2000)]
    np.testing.assert_allclose([exp(value) for value in x], np.exp(x), rtol=1e-15)
    assert 0 <= exp(-np.inf) < 1e-300


@pytest.mark.parametrize("sign", [1.0, -1.0])
@pytest.mark.parametrize(("n_classes", "C"), [(2, 1.0), (2, 0.01), (2, 10.0), (5, 1.0)])
def test_decision_values_are_those_of_libsvm_far_within_its_tolerance(n_classes, C, sign):
    X, y = make_classification(250, 12, n_informative=5, n_classes=n_classes, flip_y=0.2, random_state=0)
    train, test = np.argsort(y[:200], kind="stable"), np.arange(200, 250)
    stored, used = (np.arange(11), X) if sign > 0 else (np.arange(12), X[:, :11])
    columns = X.T.copy()
    rbf = Rbf(squared_distances(columns, np.zeros(12, bool), stored), columns[11], False, sign, 0.05)
    edges = np.r_[0, np.cumsum(np.bincount(y[train]))]
    weights = np.linspace(1, 1 if sign > 0 else 3, n_classes)
    values = decision_values(rbf, train, edges, test, C * weights, 1e-3, np.empty(216**2, np.float32))

    svc = SVC(C=C, gamma=0.05, class_weight=dict(enumerate(weights)), decision_function_shape="ovo").fit(
        used[:200], y[:200]
    )
    expected = svc.decision_function(used[test]).T if n_classes > 2 else [-svc.decision_function(used[test])]
    np.testing.assert_allclose(values[np.triu_indices(n_classes, 1)], expected, atol=1e-10)
