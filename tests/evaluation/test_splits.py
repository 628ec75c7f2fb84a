import cloudpickle
import numpy as np
import pandas as pd
import pytest
from problems import fold_rows, make_problem, summary_of
from scipy import sparse
from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier

from fsbench.classifiers import LDA
from fsbench.errors import InputError


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def assert_folds_are(problem, splitter, groups=None):
    expected = splitter(problem.n_folds, shuffle=True, random_state=0).split(*[problem.task.y] * 2, groups)
    for found, rows in zip(fold_rows(problem), expected, strict=True):
        np.testing.assert_equal(found, rows)


def assert_apart(problem, groups):
    for train, test in fold_rows(problem):
        assert not set(groups[train]) & set(groups[test])


def test_ordinary_tables_get_scikit_learns_folds(rng):
    X, y, groups = rng.normal(size=(100, 4)), rng.integers(0, 3, 100), rng.choice(list("abcdefghijkl"), 100)
    X[1] = X[0]  # one repeat cannot move a score
    assert_folds_are(make_problem(X, y), StratifiedKFold)
    assert_folds_are(make_problem(X, y + 0.5), KFold)
    assert_folds_are(make_problem(X, y, groups=groups), StratifiedGroupKFold, groups)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("n_columns", "n_levels"), [(20, 10**6), (2, 10**6), (12, 2), (6, 4)])
def test_copied_rows_stay_on_one_side(rng, n_columns, n_levels, form):
    original = rng.permutation(np.repeat(np.arange(100), 4))
    X, y = rng.integers(0, n_levels, (100, n_columns))[original] * 1.0, rng.integers(0, 2, 100)[original]
    problem = make_problem(form(X), y)
    assert problem.split == "copies"
    assert_apart(problem, original)
    assert_folds_are(make_problem(X, y, split="plain"), StratifiedKFold)


def test_an_oversampled_minority_is_copies_however_small(rng):
    original = np.r_[np.arange(2000), np.repeat(np.arange(2000, 2006), 4)]
    assert_apart(make_problem(rng.normal(size=(2006, 5))[original], original >= 2000), original)


@pytest.mark.parametrize(("n_columns", "n_levels"), [(1, 30), (3, 2), (10, 2), (4, 8)])
def test_rows_that_repeat_by_coincidence_are_ordinary(rng, n_columns, n_levels):
    X = rng.integers(0, n_levels, (600, n_columns))
    assert_folds_are(make_problem(X * 1.0, X.sum(axis=1) % 2), StratifiedKFold)


def test_equal_rows_whose_targets_differ_are_no_copies(rng):
    X = rng.integers(0, 50, (300, 1)) * [1.0, 2.0]
    assert_folds_are(make_problem(X, rng.integers(0, 2, 300)), StratifiedKFold)


def test_subjects_that_share_copies_stay_together(rng):
    original, subjects = np.r_[np.arange(100), np.arange(20)], np.arange(120) // 5
    problem = make_problem(rng.normal(size=(100, 4))[original], original % 2, groups=subjects)
    assert_apart(problem, original)
    assert_apart(problem, subjects)


def test_detected_groups_lower_the_folds_and_named_ones_refuse(rng):
    X, y, groups = rng.normal(size=(60, 3)), np.arange(60) % 2, np.arange(60) // 10
    detected = {"groups": groups, "groups_column": "patient", "inferred": ("groups",)}
    problem = make_problem(X, y, 10, **detected)
    assert (problem.n_folds, problem.split) == (6, "groups")
    assert "'patient'" in problem.split_reason
    assert_folds_are(make_problem(X, y, split="plain", **detected), StratifiedKFold)
    assert_apart(make_problem(X, y, split="plain", groups=groups), groups)
    with pytest.raises(InputError, match="10 folds need 10 groups"):
        make_problem(X, y, 10, groups=groups)


def test_a_fold_that_would_train_on_one_class_is_refused(rng):
    with pytest.raises(InputError, match="single class"):
        make_problem(rng.normal(size=(21, 2)), np.arange(21) == 0)


def test_folds_go_forward_in_time_and_keep_subjects_apart(rng):
    time, subjects = np.tile(np.arange(30.0)[::-1], 20), np.repeat(np.arange(20), 30)
    X, y = rng.normal(size=(600, 3)), rng.integers(0, 2, 600)
    for problem in make_problem(X, y, time=time), make_problem(X, y, time=time, groups=subjects):
        assert problem.n_folds == 5
        assert all(time[train].max() < time[test].min() for train, test in fold_rows(problem))
    assert_apart(problem, subjects)
    with pytest.raises(InputError, match="time=none"):
        make_problem(X, time > 15, time=time)


@pytest.mark.parametrize("classifier", [KNeighborsClassifier(), LDA()])
def test_a_market_cannot_be_predicted(rng, classifier):
    runs = []
    for _ in range(10):
        index = rng.normal(size=1560).cumsum()
        problem = make_problem(index[:-60, None], index[60:] > index[:-60], time=np.arange(1500.0))
        runs.append(summary_of(problem, classifier).metrics | {"gap": problem.folds.gap})
    runs = pd.DataFrame(runs)
    assert runs["gap"].min() >= 60
    assert runs[["balanced_accuracy", "roc_auc"]].mean().max() < 0.6  # fold by fold, LDA would score 0.8


def test_the_key_follows_the_folds_and_survives_pickling(rng):
    X, y = np.repeat(rng.normal(size=(30, 3)), 2, axis=0), np.arange(60) // 2 % 2
    problem = make_problem(X, y, scorers={"mine": lambda model, X, y: 1})
    assert problem.key == make_problem(X, y).key == cloudpickle.loads(cloudpickle.dumps(problem)).key
    others = [
        make_problem(X, y, split="plain"),
        make_problem(X, y, KFold(5)),
        make_problem(X, y, 5, "binned"),
    ]
    assert len({each.key for each in [problem, *others]}) == 4


def test_columns_that_give_the_target_away_are_named(rng):
    y, noise = rng.integers(0, 2, 300), rng.normal(size=300)
    X = pd.DataFrame(
        {
            "strong": noise + 2 * y,
            "flag": np.where(np.arange(300) < 2, 1 - y, y) * 1.0,
            "refund": np.where(y, noise, np.nan),
            "reason": pd.Categorical(2 * rng.integers(0, 8, 300) + y),
            "identifier": pd.Categorical(range(300)),
            "constant": 1.0,
        }
    )
    assert make_problem(X, y).leaks == ["flag", "refund", "reason"]
    assert "'flag'" in make_problem(X, y).notes[0]
    assert make_problem(X, np.exp(X["strong"])).leaks == ["strong"]
    assert make_problem(sparse.csr_array(X[["strong", "flag"]].to_numpy()), y).leaks == ["1"]


def test_a_lucky_column_among_thousands_is_no_leak(rng):
    assert make_problem(rng.normal(size=(40, 5000)), np.arange(40) < 2, 2).notes == []
