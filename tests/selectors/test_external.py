from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import (
    RFE,
    SelectFromModel,
    SelectFwe,
    SelectKBest,
    SelectorMixin,
    SequentialFeatureSelector,
    f_classif,
    mutual_info_classif,
)
from sklearn.linear_model import ARDRegression, BayesianRidge, LogisticRegression, LogisticRegressionCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from fsbench.selectors import MutualInfo
from fsbench.selectors.contract import check_contract, check_robustness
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
    make_pipeline(StandardScaler(), LogisticRegression()),
    make_pipeline(StandardScaler(), RFE(LogisticRegression())),
]


@pytest.mark.parametrize("method", METHODS)
def test_every_kind_of_method_keeps_the_contract(method):
    assert not any(check_contract(as_selector(method)).values())


@pytest.mark.parametrize("model", [LogisticRegressionCV(Cs=2, cv=2), BayesianRidge(), ARDRegression()])
def test_a_model_whose_scores_are_of_its_fits_is_ranked_by_its_coefficients(model):
    X = np.random.default_rng(0).normal(size=(80, 5))
    y = (2 * X[:, 3] + X[:, 1] > 0).astype(int)
    for method in model, SelectFromModel(model):
        assert as_selector(method).set_params(n_features_to_select=2).fit(X, y).order_.tolist() == [3, 1]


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


class AboveChance(SelectorMixin, BaseEstimator):
    """Has neither scores nor a size."""

    def fit(self, X, y):
        self.support_ = f_classif(X, y)[1] < 1e-4
        return self

    def _get_support_mask(self):
        return self.support_


def two_of_six():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 6))
    return X, X[:, 1] + 2 * X[:, 4] > 0


@pytest.mark.parametrize(
    "method",
    [
        AboveChance(),
        SelectFwe(alpha=1e-4),
        SelectFromModel(LogisticRegression()),
        SequentialFeatureSelector(GaussianNB(), cv=2, tol=0.04),
        make_pipeline(StandardScaler(), SelectFromModel(LogisticRegression())),
    ],
)
def test_a_selector_that_is_left_to_choose_sizes_itself(method):
    selector = as_selector(method).set_params(n_features_to_select="auto")
    assert selector.fit(*two_of_six()).get_support(indices=True).tolist() == [1, 4]
    assert selector.set_params(keep=[0]).fit(*two_of_six()).order_[0] == 0
    assert not any(check_contract(as_selector(method)).values())


@pytest.mark.parametrize("method", [method for method in METHODS if not isinstance(method, SelectFromModel)])
def test_a_fixed_size_or_half_is_not_a_choice(method):
    assert not as_selector(method).can_size_itself


def test_an_automatic_subset_may_be_empty_and_a_count_names_the_remedy():
    X, y = two_of_six()
    selector = as_selector(AboveChance())
    with pytest.raises(ValueError, match="subset=auto"):
        selector.fit(X, y)
    assert selector.set_params(n_features_to_select="auto").fit_transform(X, y[::-1]).shape == (200, 0)


@pytest.mark.parametrize("method", METHODS)
def test_being_missing_is_information_and_kept_columns_count(method):
    X, y = two_of_six()
    X[:, [1, 4]] = np.where(y[:, None], [np.nan, 0], 0)
    assert as_selector(method).set_params(n_features_to_select=2, keep=[3]).fit(X, y).order_.tolist() == [
        3,
        1,
    ]


@pytest.mark.parametrize(
    ("method", "takes_it"),
    [
        (f_classif, True),
        (SelectKBest(), True),
        (DecisionTreeClassifier(), True),
        (SelectKBest(mutual_info_classif), False),
        (lambda X, y: X.var(axis=0), False),
        (make_pipeline(StandardScaler(), LogisticRegression()), False),
    ],
)
def test_a_large_sparse_matrix_reaches_only_methods_that_take_it(method, takes_it):
    rows = np.arange(0, 20_000, 2, dtype=np.int64)
    X, y = csr_array((1.0 + rows % 3, (rows, 0 * rows + 77)), shape=(20_000, 20_000)), np.arange(20_000) % 2
    selector = as_selector(method).set_params(n_features_to_select=1)
    with nullcontext() if takes_it else pytest.raises(MemoryError, match="dense"):
        assert selector.fit(X, y).order_.tolist() == [77]


def test_robustness_cases_tell_a_fragile_method_from_a_robust_one():
    assert all(list(check_robustness(MutualInfo(robust=False), seed=0).values())[at] for at in (0, 3))
    faults = check_robustness(as_selector(f_classif))
    assert "Column 5 is by far the strongest" in faults["a few wild cells"]
    assert faults["a change of units"] is None


def test_the_command_reports_robustness_without_failing(fsbench):
    outcome = fsbench("check fs=anova,mrmr")
    anova, mrmr = outcome.text.split("fs=mrmr")
    assert outcome.status == 0
    assert "fragile" in anova and "fragile" not in mrmr and "a heavy tail" in mrmr
