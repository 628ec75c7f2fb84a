"""What every selector promises, whichever method it is."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.sparse import csr_matrix
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

from fsbench import selectors
from fsbench.selectors.base import Greedy, Ranker
from fsbench.selectors.contract import check_robustness

UNSUPERVISED = {"SPEC", "RandomSubset"}
SUPERVISED = [name for name in selectors.__all__ if name not in UNSUPERVISED]
# Short searches: the contract is about the interface, and each method's own tests cover its defaults.
QUICK = {"cv": 2, "population_size": 6, "n_generations": 2, "budget": 1e6, "n_estimators": 10}

TASKS = ["binary", "multiclass", "regression"]

every_supervised = pytest.mark.parametrize("name", SUPERVISED)
every_selector = pytest.mark.parametrize("name", selectors.__all__)


def make(name, k=2, **options):
    selector = getattr(selectors, name)(k)
    options = QUICK | options | ({} if name == "RFS" else {"max_iter": 20})
    return selector.set_params(**{key: options[key] for key in options.keys() & selector.get_params().keys()})


def planted(n_rows=48, n_classes=2):
    """Four columns, the third equal to the class."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(n_rows, 4)), rng.permutation(np.arange(n_rows) % n_classes)
    X[:, 2] = y
    return X, y


def named(X):
    return pd.DataFrame(X, columns=["a", "b", "c", "d"])


def assert_same(one, other):
    np.testing.assert_array_equal(one.order_, other.order_)
    np.testing.assert_allclose(one.scores_, other.scores_, atol=1e-8)


@every_selector
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(name):
    check_estimator(make(name, 1))


@every_selector
def test_tuned_inside_a_pipeline(name):
    X, y = planted()
    pipeline = Pipeline([("select", make(name)), ("classify", GaussianNB())])
    search = GridSearchCV(pipeline, {"select__n_features_to_select": [1, 4]}, cv=2, error_score="raise")
    assert search.fit(named(X), y).best_score_ == 1


@every_supervised
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_copy_of_the_class_leads(name, n_classes):
    X, y = planted(n_classes=n_classes)
    assert make(name, 1).fit(named(X), y).get_feature_names_out().tolist() == ["c"]
    assert make(name, 3).fit(X, y).order_[0] == 2


@every_selector
def test_order_scores_and_names_agree(name):
    X, y = planted()
    frame = named(X)
    selector = make(name).set_output(transform="pandas").fit(frame, y)
    assert selector.order_.tolist() == np.argsort(-selector.scores_, kind="stable")[:2].tolist()
    assert selector.scores_.shape == (4,)
    pd.testing.assert_frame_equal(selector.transform(frame), frame.iloc[:, sorted(selector.order_)])
    restored = pickle.loads(pickle.dumps(selector))
    pd.testing.assert_frame_equal(restored.transform(frame), selector.transform(frame))


@every_selector
def test_one_pickled_before_the_newer_options_is_the_published_form(name):
    selector = make(name)
    for option in "robust", "keep", "task":
        vars(selector).pop(option, None)
    parameters = pickle.loads(pickle.dumps(selector)).get_params()
    assert (parameters.get("robust", False), parameters["keep"], parameters["task"]) == (False, None, "auto")


@every_selector
def test_same_result_from_any_container(name):
    X, y = planted()
    expected = make(name).fit(X, y)
    for table in (
        X.astype(object),
        X.tolist(),
        csr_matrix(X),
        np.asfortranarray(X),
        named(X).astype("Float64"),
    ):
        assert_same(make(name).fit(table, y), expected)
    for classes in np.array(["no", "yes"])[y], y == 1, pd.Series(y, index=range(10, 58), dtype="category"):
        assert_same(make(name).fit(named(X), classes), expected)


@every_selector
def test_input_and_global_random_state_are_untouched(name):
    X, y = planted()
    frame = named(X).astype({"c": "category"})
    before = pickle.dumps((X, y, frame, np.random.get_state()))  # noqa: NPY002
    make(name).fit(X, y).fit(frame, y)
    assert pickle.dumps((X, y, frame, np.random.get_state())) == before  # noqa: NPY002


@every_selector
@pytest.mark.parametrize(("cell", "message"), [("a", "not numeric"), (-np.inf, "infinity")])
def test_a_bad_cell_is_refused_by_column(name, cell, message):
    X, y = planted()
    X = X.astype(object)
    X[5, 1] = cell
    with pytest.raises(ValueError, match=f"Column 1 .*{message}"):
        make(name).fit(X, y)
    with pytest.raises(ValueError, match=f"Column 'b' .*{message}"):
        make(name).fit(named(X), y)


@every_selector
def test_a_size_of_zero_is_refused(name):
    X, y = planted()
    with pytest.raises(ValueError, match="n_features_to_select"):
        make(name, 0).fit(X, y)


@every_selector
@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("n_classes", [2, 26])
def test_many_classes_and_a_class_of_one_row(name, n_classes):
    X, y = planted(156, n_classes)
    X[0, 2] = y[0] = n_classes
    selector = make(name, 1).fit(X, y)
    assert np.isfinite(selector.scores_).all()
    assert np.ptp(selector.scores_) > 0


@every_selector
@pytest.mark.parametrize("k", [3, 50])
def test_all_columns_come_once_with_the_constant_last(name, k):
    X, y = planted()
    X[:, 1] = 7
    selector = make(name, k).fit(X[:, 1:], y)
    assert selector.order_.tolist() in ([1, 2, 0], [2, 1, 0])
    assert np.isfinite(selector.scores_).all()


@every_selector
def test_only_constant_columns(name):
    assert make(name).fit(np.ones((12, 3)), np.arange(12) % 2).order_.tolist() == [0, 1]


@every_selector
def test_a_category_is_a_set_of_levels(name):
    """Odd and even levels alternate, so binning them or measuring along them would hide the class."""
    X, _ = planted(240)
    levels = np.arange(240) % 20
    y, words = levels % 2, np.array([f"level {level:02}" for level in range(20)])
    X[:, 2] = levels
    frames = [
        named(X).assign(c=pd.Categorical(words[levels], categories=order))
        for order in (words, [*np.random.default_rng(0).permutation(words), "unused"])
    ]
    first, second = (make(name, 1).fit(frame, y) for frame in frames)
    assert_same(first, second)
    assert name in UNSUPERVISED or first.order_.tolist() == [2]


@every_selector
def test_transform_passes_categories_through_with_their_missing_values(name):
    X, y = planted()
    frame = named(X).assign(c=pd.Categorical(np.array(["yes", None])[y]))
    selector = make(name, 4).fit(frame, y)
    assert selector.transform(frame).shape == frame.shape
    pd.testing.assert_frame_equal(selector.set_output(transform="pandas").transform(frame), frame)


@every_selector
def test_one_search_for_several_sizes_equals_separate_fits(name):
    X, y = planted()
    X = np.column_stack([X, np.zeros(len(y)), X[:, 0] + y])
    found = {len(selection.order): selection for selection in make(name).search(X, y, [3, 1, 9, 3])}
    assert sorted(found) == [1, 3, 6]
    for size, (order, scores) in found.items():
        fitted = make(name, size).fit(X, y)
        np.testing.assert_array_equal(order, fitted.order_)
        np.testing.assert_array_equal(scores, fitted.scores_)
        assert not isinstance(fitted, Ranker) or np.array_equal(scores, found[1].scores)


@every_supervised
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("seed", range(3))
def test_a_strong_column_stays_first_in_awkward_tables(name, task, seed):
    faults = check_robustness(make(name, population_size=8), task, seed, n_rows=240)
    assert {case: fault for case, fault in faults.items() if fault} == {}


@every_supervised
@pytest.mark.parametrize("task", TASKS)
def test_text_dates_flags_and_being_missing_can_each_be_the_signal(name, task):
    X, y = planted(90, 3 if task == "multiclass" else 2)
    target = y + np.linspace(0, 0.2, 90) if task == "regression" else y
    for signal in (
        np.array(["red", None, "blue"])[y],
        pd.Timestamp("2020-01-01") + pd.to_timedelta(300 * y + np.arange(90), "D"),
        pd.array([True, False, None])[y],
        np.where(y == 1, np.nan, 7),
    ):
        assert make(name, 1).fit(named(X).assign(c=signal), target).order_.tolist() == [2]


@every_selector
def test_polars_and_arrow_tables_read_like_pandas(name):
    X, y = planted()
    frame = named(X).assign(
        a=np.where(X[:, 0] > 1, np.nan, X[:, 0]), b=np.array(["x", None])[1 * (X[:, 1] > 0)]
    )
    expected = make(name).fit(frame, y)
    for table in pl.from_pandas(frame), pa.Table.from_pandas(frame):
        assert_same(fitted := make(name).fit(table, y), expected)
        assert fitted.get_feature_names_out().tolist() == expected.get_feature_names_out().tolist()


@every_selector
def test_kept_columns_come_first_and_count(name):
    X, y = planted()
    X = named(X).assign(flat=1.0)
    assert make(name, 2, keep=["d", "flat"]).fit(X, y).order_.tolist() == [3, 4]
    selector = make(name, 0.6, keep=["flat", 0]).fit(X, y)
    assert selector.order_.tolist() in ([[4, 0, 2]] if name in SUPERVISED else [[4, 0, j] for j in (1, 2, 3)])
    assert not isinstance(selector, Greedy) or np.isnan(selector.criterion_).tolist() == [True, True, False]
    assert selector.explain(X).index[:2].tolist() == ["flat", "a"]


@pytest.mark.parametrize("name", [name for name in selectors.__all__ if make(name).can_size_itself])
def test_an_automatic_size_holds_the_signal_and_the_kept_columns(name):
    X, y = planted(120)
    order = make(name, "auto", keep=[3]).fit(X, y).order_.tolist()
    assert order[:2] == [3, 2] and len(order) < 4
    assert len(list(make(name).search(X, y, ["auto", 1]))) == 2


@pytest.mark.parametrize("name", sorted(UNSUPERVISED))
def test_no_target_is_needed(name):
    X, y = planted()
    assert_same(make(name).fit(X), make(name).fit(X, y))


FIT_AND_REPORT = """
import pickle, sys
from numba.core.event import install_recorder
with install_recorder("numba:compile") as compilations:
    unfitted, X, y = pickle.load(sys.stdin.buffer)
    for selector in unfitted:
        selector.fit(X, y)
print("compiled" if compilations.buffer else "cached", *{"mlflow", "hydra"} & sys.modules.keys())
"""


def fit_in_a_new_process(names, environment=os.environ):
    job = pickle.dumps(([make(name) for name in names], *planted()))
    command = [sys.executable, "-c", FIT_AND_REPORT]
    return subprocess.check_output(command, input=job, env=environment).decode().strip()


def test_a_second_process_compiles_nothing_and_loads_neither_mlflow_nor_hydra():
    for name in selectors.__all__:
        make(name).fit(*planted())
    assert fit_in_a_new_process(selectors.__all__) == "cached"


@pytest.mark.skipif(sys.platform != "linux", reason="redirects the user's cache folder the Linux way")
def test_a_package_folder_that_cannot_be_written(tmp_path):
    package = tmp_path / "fsbench"
    shutil.copytree(
        Path(selectors.__file__).parents[1], package, ignore=shutil.ignore_patterns("__pycache__")
    )
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()  # a file in the folder's place stops even root
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    environment |= {"PYTHONPATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert [fit_in_a_new_process(["RandomSubset"], environment) for _ in range(2)] == ["compiled", "cached"]
