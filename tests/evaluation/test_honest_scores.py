"""Tables on which a careless protocol gives confident wrong answers, under default settings."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from fsbench import benchmark
from fsbench.methods.sections import builtin_names

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def run(tables, classifiers="knn", selectors="mrmr", **settings):
    named = {f"table{number}": table for number, table in enumerate(tables)}
    return benchmark(named, selectors, classifiers=classifiers, workers=0, progress=False, **settings)


def assert_chance(runs, split, chance=0.5, error=0.08):
    assert set(runs["split"]) == {split}
    for name in ("balanced_accuracy", "baseline_balanced_accuracy"):
        assert runs[name].mean() == pytest.approx(chance, abs=error)


@pytest.mark.parametrize("sizes", [(297, 3), (200, 2, 2, 2)])
def test_rare_classes(rng, sizes):
    y = np.repeat(range(len(sizes)), sizes)
    assert_chance(run([(rng.normal(size=(len(y), 10)), y)], "lda"), "plain", 1 / len(sizes), 0.02)


def test_three_positive_subjects_of_twenty(rng):
    subjects = np.arange(200) // 10
    assert_chance(run([(rng.normal(size=(200, 10)), subjects < 3, subjects)], "lda"), "groups", error=0.04)


@pytest.mark.parametrize("rows", [np.arange(400) % 100, np.r_[np.arange(100), np.arange(60) % 20]])
def test_copied_rows_and_an_oversampled_minority(rng, rows):
    assert_chance(run([(rng.normal(size=(100, 20))[rows], rows < 20) for _ in range(3)]), "copies")


def test_subjects(rng):
    subjects = np.arange(400) // 10

    def table(column):
        X = pd.DataFrame(rng.normal(size=(40, 20))[subjects] + rng.normal(size=(400, 20)) / 10)
        return X.assign(**{column: subjects}), rng.permutation(40)[subjects] % 2

    assert_chance(run(map(table, ["subject", "patient", "patient_id"] * 3)), "groups", error=0.1)


def test_rows_in_the_order_of_a_date(rng):
    def table():
        X = pd.DataFrame(rng.normal(size=(900, 10)).cumsum(axis=0))
        return X.assign(date=pd.date_range("2020", periods=900)), np.repeat(rng.integers(0, 2, 30), 30)

    runs = run([table() for _ in range(4)])
    assert_chance(runs, "time")
    assert set(runs["n_features"]) == {10}


def test_rows_that_repeat_by_coincidence(rng):
    X = rng.integers(0, 2, (600, 3))
    runs = run([(X, X.sum(axis=1) % 2)])
    assert (runs["split"][0], runs["baseline_balanced_accuracy"][0]) == ("plain", 1)


@pytest.mark.parametrize("values", [(0, 1), ("green", "red")])
def test_a_perfect_column_is_used_and_named(rng, values):
    y = rng.integers(0, 2, 40)
    X = pd.DataFrame({"mass": rng.normal(size=40), "width": rng.normal(size=40), "tell": np.array(values)[y]})
    with pytest.warns(UserWarning, match="Likely leak: column 'tell'"):
        runs = run([(X, y)], "lda")
    assert runs["balanced_accuracy"][0] == runs["baseline_balanced_accuracy"][0] == 1


def test_being_missing_is_selected_and_used(rng):
    X, y = rng.normal(size=(200, 8)), rng.integers(0, 2, 200)
    X[rng.random(200) < np.where(y, 0.9, 0.1), 5] = np.nan
    runs = run([(X, y)], "lda", ["mrmr", "anova"], sizes=1)
    assert {name for folds in runs["selected"] for fold in folds for name in fold} == {"5"}
    assert runs["balanced_accuracy"].min() > 0.8


def test_a_weak_signal_in_a_rare_class_is_found(rng):
    X, y = rng.normal(size=(2000, 10)), rng.random(2000) < 0.06
    X[:, 0] += 0.87 * y
    assert run([(X, y)], "lda")["roc_auc"][0] == pytest.approx(0.73, abs=0.06)


def test_a_classifier_that_predicts_strings_fails_with_the_reason(rng):
    class Wordy(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return ["yes"] * len(X)

    with pytest.warns(UserWarning, match="Wordy predicted 'yes'"):
        assert run([(rng.normal(size=(40, 3)), np.arange(40) % 2)], Wordy())["status"][0] == "failed"


def test_every_classifier_that_can_has_a_regressor(rng):
    X = rng.normal(size=(200, 3))
    names = sorted(set(builtin_names("classifier")) - {"none", "nb", "multinomial_nb"})
    runs = run([(X, 2e5 + 5e4 * X[:, 0])], names, folds=2)
    assert sorted(runs["classifier"][runs["r2"] > 0.7]) == names
