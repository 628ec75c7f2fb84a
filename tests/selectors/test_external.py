import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, SelectFromModel, SelectKBest, SequentialFeatureSelector, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from fsbench.selectors.contract import check_contract
from fsbench.selectors.external import as_selector, with_options

pytestmark = pytest.mark.filterwarnings("ignore")
METHODS = [
    f_classif,
    SelectKBest(),
    LogisticRegression(),
    RandomForestClassifier(10, random_state=0),
    RFE(LogisticRegression()),
    SelectFromModel(LogisticRegression()),
    SequentialFeatureSelector(GaussianNB(), cv=2),
]


@pytest.mark.parametrize("method", METHODS)
def test_every_kind_of_method_keeps_the_contract(method):
    assert not any(check_contract(as_selector(method)).values())


@pytest.mark.parametrize("method", METHODS)
def test_a_category_counts_once_and_a_constant_comes_last(method):
    y = np.arange(90) % 3
    noise = np.random.default_rng(0).normal(size=(2, 90))
    X = pd.DataFrame({"flat": 1.0, "a": noise[0], "kind": pd.Categorical(y), "b": noise[1]})
    selector = as_selector(method)
    assert list(selector.set_params(n_features_to_select=1).fit(X, y).get_feature_names_out()) == ["kind"]
    assert list(selector.set_params(n_features_to_select=3).fit(X, y).get_feature_names_out()) == [
        "a",
        "kind",
        "b",
    ]


def test_tiny_scores_do_not_tie_and_nan_is_worst():
    selector = as_selector(lambda X, y: np.array([np.nan, 1e-30, 1e-20, -np.pi]))
    assert list(selector.fit(np.eye(4), [0, 1, 0, 1]).order_) == [2, 1, 3, 0]


def test_options_reach_functions_and_nested_estimators():
    rfe = with_options(as_selector(RFE(LogisticRegression())), {"estimator.C": 3})
    assert rfe.method.estimator.C == 3
    flipped = with_options(as_selector(lambda X, y, sign=1: sign * np.arange(4.0)), {"sign": -1})
    assert flipped.fit(np.eye(4), [0, 1, 0, 1]).order_[0] == 0


def centre_in_place(X, y):
    X -= X.mean()
    return f_classif(X, y)


@pytest.mark.parametrize(
    ("function", "promise", "advice"),
    [
        (lambda X, y: -f_classif(X, y)[0], "finds a planted feature", "Larger scores"),
        (lambda X, y: np.random.default_rng().random(X.shape[1]), "is repeatable", "random_state"),
        (centre_in_place, "leaves its input untouched", "copy"),
        (lambda X, y: [1, 2], "selects exactly k", "one score for each of 8"),
    ],
)
def test_each_broken_promise_is_explained(function, promise, advice):
    assert advice in check_contract(as_selector(function))[promise]
