import tracemalloc

import numpy as np
import pandas as pd
import pytest
from problems import fold_rows, make_problem, summary_of
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from fsbench.classifiers import LDA
from fsbench.evaluation import columns, fold


def dirty_table(n=400):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "size": np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n)),
            "colour": pd.Categorical(rng.choice(["r", "g", "b", None], n)),
            "count": rng.integers(0, 31, n) / 10,
            "constant": 0.1,
            "empty": np.nan,
            "town": pd.Categorical(rng.integers(0, 150, n)),
        }
    )
    return X, rng.integers(0, 2, n)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize(
    ("preprocess", "step"),
    [("scaled", StandardScaler()), ("binned", KBinsDiscretizer(10, encode="ordinal", strategy="uniform"))],
)
def test_preprocessing_is_scikit_learns_on_the_training_rows(preprocess, step, is_large, monkeypatch):
    if is_large:
        monkeypatch.setattr(fold, "MAX_KEPT_CELLS", 0)
        monkeypatch.setattr(columns, "BLOCK_CELLS", 800)
    X, y = dirty_table()
    problem, numbers = make_problem(X, y, 2, preprocess), ["size", "count", "constant", "empty"]
    X = X.assign(colour=X["colour"].cat.codes)
    twin = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), step), numbers),
        (OneHotEncoder(handle_unknown="ignore", max_categories=100), ["colour", "town"]),
        (MissingIndicator(), numbers),
        sparse_threshold=0,
    ).fit(X.iloc[fold_rows(problem)[0][0]])
    for found, rows in zip(problem.fold(0).for_classifier(range(6)), fold_rows(problem)[0], strict=True):
        np.testing.assert_allclose(found, twin.transform(X.iloc[rows]), atol=1e-12)


def test_a_selector_gets_missing_values_and_one_column_for_a_category():
    X = make_problem(*dirty_table()).fold(0).for_selector()
    assert X.shape == (320, 6)
    assert X[1].cat.categories.size == 4
    assert 0.1 < X[0].isna().mean() < 0.3


@pytest.mark.parametrize("classifier", [LDA(), HistGradientBoostingClassifier(max_iter=10)])
def test_being_missing_and_categories_are_information(classifier):
    X, _ = dirty_table()
    for y, used in [(X["size"].isna(), [0, 4]), (X["colour"].isin(["b", "r"]), [1, 3, 5])]:
        assert summary_of(make_problem(X, y, 2), classifier, used).metrics["balanced_accuracy"] > 0.98


def test_no_columns_predict_the_class_shares_or_the_mean():
    X, y = dirty_table()
    assert summary_of(make_problem(X, y), LDA(), []).metrics["roc_auc"] == 0.5
    assert summary_of(make_problem(X, y + 0.5), LDA(), []).metrics["r2"] == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize("preprocess", ["scaled", "binned"])
@pytest.mark.parametrize("classifier", [GaussianNB(), DecisionTreeClassifier(max_depth=2, random_state=0)])
def test_a_sparse_table_scores_as_its_dense_form(classifier, preprocess):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(90, 40)) * (rng.random((90, 40)) < 0.4), rng.integers(0, 2, 90)
    dense, thin = (make_problem(each, y, 3, preprocess) for each in (X, sparse.csr_array(X)))
    assert sparse.issparse(thin.fold(0).for_selector())
    found, expected = (summary_of(each, classifier, range(1, 30)).metrics for each in (thin, dense))
    assert found == pytest.approx(expected)


def test_a_wide_sparse_table_is_dense_only_where_selected():
    X = sparse.random_array((400, 50_000), density=0.002, format="csr", rng=0)
    first = make_problem(X, np.arange(400) % 2).fold(0)
    assert "roc_auc" in first.measure(GaussianNB(), range(100)).scores
    with pytest.raises(MemoryError, match="GaussianNB needs dense input, and 50,000 sparse columns"):
        first.measure(GaussianNB(), range(50_000))


def test_a_large_table_is_copied_once(monkeypatch):
    monkeypatch.setattr(fold, "MAX_KEPT_CELLS", 0)
    monkeypatch.setattr(columns, "BLOCK_CELLS", 20_000)
    X = np.random.default_rng(0).normal(size=(2000, 500))
    problem = make_problem(X, np.arange(2000) % 2)
    tracemalloc.start()
    first = problem.fold(0)
    first.for_selector()
    first.for_classifier(range(500))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * X.nbytes
