import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit, StratifiedKFold
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.svm import SVC, SVR
from twins import wrappers as twin
from twins.awkward import awkward_tables

from fsbench.selectors import SBS, SFS, Genetic
from fsbench.selectors.wrappers import fast_svm
from fsbench.selectors.wrappers.scoring import SubsetScorer

every_wrapper = pytest.mark.parametrize("wrapper", [SFS, SBS, Genetic])


def noisy(n_rows=90, n_columns=6, n_classes=3, seed=0):
    shape = {"n_informative": 3, "n_redundant": 0, "n_clusters_per_class": 1}
    shape["weights"] = 0.5 ** np.arange(1, n_classes)
    return make_classification(n_rows, n_columns, n_classes=n_classes, flip_y=0.2, random_state=seed, **shape)


def scorer_of(X, y, **options):
    selector = SFS(robust=False, **options)
    return selector._scorer(selector._read(X, y, None))


@given(
    awkward_tables(max_rows=80, max_columns=12),
    st.sampled_from(
        [SVC(), SVC(C=20, gamma="auto"), SVC(class_weight="balanced"), SVC(C=0.3, gamma=0.5, tol=0.01)]
    ),
    st.sampled_from(["accuracy", "balanced_accuracy"]),
)
@pytest.mark.filterwarnings("ignore")
def test_the_fast_route_scores_as_svc_does(table, estimator, scoring):
    X, y = table
    assume(X.shape[1] > 2)
    scorer = scorer_of(
        X, y, estimator=estimator, scoring=scoring, cv=ShuffleSplit(2, test_size=0.3, random_state=0)
    )
    subset = frozenset(range(1, X.shape[1]))
    assert scorer.svm is not None
    for change, changed in (None, subset), (0, subset | {0}), (1, subset - {1}):
        for fold in range(2):
            assert scorer._around(subset)(change, fold) == pytest.approx(scorer._fit_and_score(changed, fold))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scoring": "balanced_accuracy", "cv": 3},
        {"estimator": GaussianNB(), "cv": 3},
        {"estimator": GaussianNB(), "scoring": "neg_log_loss", "cv": 2},
        {"estimator": SVC(class_weight={"b": 9}), "scoring": None, "cv": 2},
    ],
)
def test_same_as_twin(options):
    X, y = noisy()
    y = np.array(["c", "b", "a"])[y]
    assert SFS(4, n_jobs=2, robust=False, **options).fit(X, y).order_.tolist() == twin.forward(
        X, y, 4, **options
    )
    assert SBS(3, n_jobs=2, robust=False, **options).fit(X, y).order_.tolist() == twin.backward(
        X, y, 3, **options
    )


@pytest.mark.parametrize(("wrapper", "direction"), [(SFS, "forward"), (SBS, "backward")])
def test_same_picks_as_scikit_learn(wrapper, direction):
    X, y = noisy(151, 7, 2)
    expected = SequentialFeatureSelector(SVC(), n_features_to_select=3, direction=direction).fit(X, y)
    np.testing.assert_array_equal(wrapper(3, robust=False).fit(X, y).get_support(), expected.get_support())


def test_dropping_a_huge_column_loses_no_precision():
    X, y = noisy()
    X[:, 0] *= 1e9
    assert SBS(3, cv=2, robust=False).fit(X, y).order_.tolist() == twin.backward(X, y, 3, cv=2)


def test_a_category_counts_as_its_indicators():
    X, y = noisy()
    levels = (y + np.arange(len(y)) % 2) % 4
    scorer = scorer_of(pd.DataFrame(X[:, :2]).assign(c=pd.Categorical(levels)).rename(columns=str), y)
    expected = twin.score(np.c_[X[:, :2], np.eye(4)[levels]], y, range(6))
    assert scorer.scores([frozenset({0, 1, 2})]) == pytest.approx([expected])
    assert np.mean([scorer._around(frozenset({0, 1}))(2, fold) for fold in range(5)]) == pytest.approx(
        expected
    )


def test_past_the_memory_limit_svc_gives_the_same_picks(monkeypatch):
    X, y = noisy()
    expected = SFS(2).fit(X, y).order_
    monkeypatch.setattr(fast_svm, "MEMORY_LIMIT", len(X) ** 2)
    monkeypatch.delattr(fast_svm, "squared_distances")
    np.testing.assert_array_equal(SFS(2).fit(X, y).order_, expected)


def test_the_default_needs_no_fit_of_svc(monkeypatch):
    monkeypatch.delattr(SubsetScorer, "_fit_and_score")
    assert len(SBS(2).fit(*noisy()).order_) == 2


def test_hopeless_candidates_are_not_scored(monkeypatch):
    X, y = noisy()
    X[:, 0] = y
    fits = []
    fit = GaussianNB.fit
    monkeypatch.setattr(GaussianNB, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    assert SFS(1, estimator=GaussianNB()).fit(X, y).order_.tolist() == [0]
    assert len(fits) == 5


@every_wrapper
def test_a_generator_of_splits_serves_a_whole_fit(wrapper):
    X, y = noisy()
    selector = wrapper(2, cv=StratifiedKFold(3).split(X, y))
    np.testing.assert_array_equal(selector.fit(X, y).order_, wrapper(2, cv=3).fit(X, y).order_)
    with pytest.raises(ValueError, match="generator serves only one fit"):
        selector.fit(X, y)


@every_wrapper
@pytest.mark.parametrize("cv", [5, GroupKFold(2)])
def test_no_group_is_on_both_sides(wrapper, cv):
    groups, y = np.arange(40) % 4, np.arange(40) // 20
    X = groups[:, None] + np.array([0.0, 0.1, 0.2])
    shared = []

    def scoring(model, X_test, y_test):
        shared.append(set(model.support_vectors_.round().ravel()) & set(X_test.round().ravel()))
        return 0.5

    wrapper(2, cv=cv, scoring=scoring, robust=False).fit(X, y, groups)
    assert shared
    assert not any(shared)


@every_wrapper
@pytest.mark.parametrize("estimator", [None, LogisticRegression()])
@pytest.mark.parametrize("y", [[0] * 7 + [1], [0, 0, 1, 1, 2, 2, 2, 3], range(8)])
@pytest.mark.filterwarnings("error")
def test_rare_classes(wrapper, estimator, y):
    X = np.random.default_rng(0).normal(size=(8, 3))
    assert len(set(wrapper(2, estimator=estimator).fit(X, list(y)).order_)) == 2


def test_classes_may_be_labelled_by_fractions():
    X, y = noisy()
    expected = SFS("auto").fit(X, y).order_.tolist()
    assert SFS("auto", task="classification").fit(X, y + 0.5).order_.tolist() == expected


def test_folds_without_a_score_are_left_out_but_not_all_of_them():
    X, y = noisy(91)
    X[:, 4] = y
    without_the_larger_fold = lambda model, X, y: np.nan if len(y) > 45 else model.score(X, y)  # noqa: E731
    assert SFS(1, cv=2, scoring=without_the_larger_fold).fit(X, y).order_.tolist() == [4]
    with pytest.raises(ValueError, match="NaN on every fold"):
        SFS(1, scoring=lambda model, X, y: np.nan, n_jobs=2).fit(X, y)


@pytest.mark.parametrize("wrapper", [SFS, SBS])
def test_of_identical_columns_the_first_is_kept(wrapper):
    X, y = noisy()
    assert wrapper(1).fit(np.c_[y, X[:, 0], y], y).order_.tolist() == [0]


def test_genetic_gives_exactly_k_of_many_columns():
    assert Genetic(3, n_generations=2).fit(*noisy(30, 300, 2)).get_support().sum() == 3


def test_genetic_follows_its_own_seed_alone():
    X, y = noisy(40, 60, 2)
    picks = []
    for global_seed, n_jobs, seed in (1, 1, 0), (2, 2, 0), (1, 1, 1):
        np.random.seed(global_seed)  # noqa: NPY002
        picks.append(Genetic(4, n_generations=3, n_jobs=n_jobs, random_state=seed).fit(X, y).order_.tolist())
        assert np.random.random() == np.random.RandomState(global_seed).random()  # noqa: NPY002
    assert picks[0] == picks[1] != picks[2]


def test_genetic_finds_a_planted_subset_that_chance_would_miss():
    X = np.random.default_rng(0).normal(size=(150, 40))
    selector = Genetic(4).fit(X, X[:, [3, 11, 25, 38]].sum(axis=1) > 0)
    assert sorted(selector.order_) == [3, 11, 25, 38]
    assert selector.n_evaluations_ <= 50 * 41  # of 91,390 subsets


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("unit", [1e-160, 1e160])
def test_values_near_overflow_are_left_to_svc(unit):
    X, y = noisy()
    assert scorer_of(X * unit, y).svm.around(frozenset({0}))(1, 0) is None


def numeric_problem():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(70, 5))
    return X, X[:, 3] + np.abs(X[:, 1]) + rng.normal(0, 0.2, 70)


@pytest.mark.parametrize("estimator", [SVR(), SVR(C=20, epsilon=0.5, gamma="auto"), SVR(epsilon=50)])
def test_the_fast_route_scores_as_svr_does(estimator):
    X, y = numeric_problem()
    scorer = scorer_of(X, y, estimator=estimator, cv=KFold(3))
    assert scorer.svm is not None
    expected = twin.score(X, y, {0, 1, 3}, estimator, cv=3)
    assert scorer.scores([frozenset({0, 1, 3})]) == pytest.approx([expected], abs=1e-9)


def test_same_as_twin_on_a_numeric_target():
    X, y = numeric_problem()
    options = {"cv": KFold(3), "estimator": SVR()}
    assert SFS(3, **options).fit(X, y).order_.tolist() == twin.forward(X, y, 3, **options)
    assert SBS(3, **options).fit(X, y).order_.tolist() == twin.backward(X, y, 3, **options)


@pytest.mark.parametrize("scoring", ["auto", "neg_mean_squared_log_error"])
def test_a_numeric_target_may_be_sorted_and_in_any_unit(scoring):
    X, y = numeric_problem()
    assert SFS(2, scoring=scoring).fit(X[y.argsort()], 1e6 * np.sort(y + 9)).order_.tolist() == [3, 1]


def test_a_classifier_is_refused_on_a_numeric_target():
    with pytest.raises(ValueError, match="GaussianNB is a classifier"):
        SFS(estimator=GaussianNB()).fit(*numeric_problem())


def test_the_callers_estimator_gets_the_values_as_they_are():
    X, y = noisy()
    X, options = np.exp(X).round(), {"estimator": MultinomialNB(), "cv": 2}
    assert SFS(2, **options).fit(X, y).order_.tolist() == twin.forward(X, y, 2, **options)


def test_a_missing_value_counts_as_the_median_and_an_indicator():
    X, y = noisy()
    missing = (y == 1) ^ (np.arange(len(y)) % 5 == 0)
    filled = np.where(missing, np.median(X[~missing, 2]), X[:, 2])
    X[missing, 2] = np.nan
    expected = twin.score(np.c_[X[:, :2], filled, missing], y, range(4))
    scorer = scorer_of(X, y)
    assert scorer.scores([frozenset({0, 1, 2})]) == pytest.approx([expected])
    assert scorer.best_change(frozenset({0, 1}), [2]) == (2, pytest.approx(expected))


def test_columns_that_differ_only_in_what_is_missing_are_no_copies():
    y = np.arange(40) % 2
    assert SBS(1).fit(np.where(np.c_[np.arange(40) < 20, y], np.nan, 1.0), y).order_.tolist() == [1]


def product_of_two():
    X = np.random.default_rng(0).normal(size=(120, 6))
    X[:, [1, 4]] += np.sign(X[:, [1, 4]])
    return X, X[:, 1] * X[:, 4] > 0


@every_wrapper
def test_the_search_conditions_on_kept_columns(wrapper):
    X, y = product_of_two()
    X[:, 0] = X[:, 4]
    assert wrapper(2, keep=[4]).fit(X, y).order_.tolist() == [4, 1]
    assert wrapper(1, keep=[5]).fit(X, y).order_.tolist() == [5]


@pytest.mark.parametrize("wrapper", [SFS, SBS])
def test_auto_stops_when_the_score_does(wrapper):
    X, y = product_of_two()
    assert wrapper("auto", keep=[4]).fit(X, y).order_.tolist() == [4, 1]
    assert wrapper("auto").fit(np.arange(40)[:, None] // 2 % 2, np.arange(40) % 2).order_.tolist() == []


def test_forward_search_reports_the_score_after_each_pick():
    X, y = noisy()
    selector = SFS(2, robust=False).fit(X, y)
    assert selector.criterion_ == pytest.approx([twin.score(X, y, selector.order_[:size]) for size in (1, 2)])


@every_wrapper
def test_a_rare_class_is_not_ignored(wrapper):
    X, y = np.random.default_rng(0).normal(size=(300, 5)), np.arange(300) % 15 == 0
    X[:, 3] += 1.5 * y
    assert wrapper(1).fit(X, y).order_.tolist() == [3]
