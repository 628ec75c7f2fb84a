import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_classification, make_regression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

from fsbench.classifiers import LDA, LinearClassifier, LinearRegressor, ScaledMLPRegressor, ScaledSVR


@pytest.mark.parametrize("shape", [(300, 64), (40, 64)])
@pytest.mark.parametrize("is_binary", [False, True])
def test_lda_is_scikit_learns(shape, is_binary):
    X, y = (each[: shape[0]] for each in load_digits(return_X_y=True))
    X = (X > 12) * 1.0 if is_binary else X
    np.testing.assert_array_equal(LDA().fit(X, y).coef_, LinearDiscriminantAnalysis().fit(X, y).coef_)


@pytest.mark.parametrize("n_classes", [2, 10])
@pytest.mark.parametrize("priors", [None, "equal"])
def test_lda_on_a_tall_table_is_scikit_learns_up_to_rounding(monkeypatch, n_classes, priors):
    monkeypatch.setattr("fsbench.classifiers.lda.TALL", 100)
    monkeypatch.setattr("fsbench.classifiers.lda.BLOCK_ROWS", 500)
    X, y = load_digits(return_X_y=True)  # some of its columns are constant
    X = pd.DataFrame(np.c_[X, X[:, 20] - X[:, 30], 1e6 * X[:, 9] ** 2]).add_prefix("x")
    y, priors = (
        np.array(list("abcdefghij"))[y.clip(max=n_classes - 1)],
        priors and [1 / n_classes] * n_classes,
    )
    ours, theirs = LDA(priors=priors).fit(X, y), LinearDiscriminantAnalysis(priors=priors).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-7)
    assert (ours.predict(X) == theirs.predict(X)).all()
    assert ours.priors == priors


@pytest.mark.parametrize("n_noise", [0, 3, 200])
def test_lda_uses_a_perfect_column(n_noise):
    rng, y = np.random.default_rng(0), np.arange(120) % 3
    X = pd.DataFrame(np.c_[y, rng.normal(size=(120, n_noise))]).rename(columns=str)
    model = LDA().fit(X[:60], y[:60])
    assert model.score(X[60:], y[60:]) == 1
    assert list(model.feature_names_in_) == list(X)


def test_lda_uses_a_perfect_category_among_others():
    rng = np.random.default_rng(0)
    level = rng.integers(0, 6, 200)
    X = np.c_[rng.normal(size=(200, 2)), np.eye(3)[rng.integers(0, 3, 200)], np.eye(6)[level], np.eye(200, 2)]
    assert LDA().fit(X[:100], level[:100] % 2).score(X[100:], level[100:] % 2) == 1


def test_lda_on_constant_columns_predicts_the_largest_class():
    assert LDA().fit(np.ones((9, 2)), [0, 1, 1] * 3).predict([[1, 1]]) == [1]


@pytest.mark.parametrize("n_columns", [8, 150])
def test_linear_models_are_scikit_learns_at_the_chosen_penalty(n_columns):
    X, y = make_regression(100, n_columns, noise=30, random_state=0)
    tuned = LinearRegressor().fit(X, y)
    np.testing.assert_allclose(tuned.predict(X), Ridge(tuned.alpha_).fit(X, y).predict(X), atol=1e-6)
    tuned = LinearClassifier().fit(X, y > 0)
    twin = LogisticRegression(C=1 / tuned.alpha_, tol=1e-8).fit(X, y > 0)
    np.testing.assert_allclose(tuned.predict_proba(X), twin.predict_proba(X), atol=0.02)


def test_the_penalty_follows_the_signal_and_is_not_fooled_by_copies():
    X, y = make_classification(100, 60, class_sep=3, flip_y=0, random_state=0)
    noise, original = np.random.default_rng(0).permutation(y), np.arange(400) % 100
    assert LinearClassifier().fit(X, noise).alpha_ > 30 * LinearClassifier().fit(X, y).alpha_
    assert LinearClassifier().fit(X[original], noise[original], groups=original).alpha_ > 100


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [ScaledSVR(), ScaledMLPRegressor(random_state=0)])
def test_the_unit_of_the_target_does_not_matter(model):
    X, y = make_regression(100, 3, random_state=0)
    assert model.fit(X, 2e5 + 5e4 * scale(y)).score(X, 2e5 + 5e4 * scale(y)) > 0.8


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [LDA(), LinearClassifier(), LinearRegressor()])
def test_they_are_scikit_learn_estimators(model):
    check_estimator(model, legacy=False)
