"""What ``fit`` and ``transform`` take, and what the base classes do for any subclass."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.sparse import coo_array, csr_array, issparse
from sklearn.base import clone
from sklearn.datasets import load_diabetes

from fsbench.selectors.base import Greedy, Ranker
from fsbench.selectors.inputs import read_table

X = np.random.default_rng(0).normal(size=(11, 9))
y = np.arange(11) % 3
MIXED = pd.DataFrame(
    {
        "number": [1.5, np.nan, 2.5, 4.0],
        "text": ["b", None, "a", "b"],
        "flag": pd.array([True, None, False, True]),
        "day": pd.to_datetime(["1970-01-02", None, "1970-01-01", "1970-01-03"]),
        "wait": pd.to_timedelta([1, 2, None, 4], unit="s"),
        "kind": pd.Categorical(["x", "y", "x", None]),
        "count": pd.array([1, 2, 3, None]),
    }
)
KINDS_OF_TABLE = [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas]


class Last(Ranker):
    """A user's ranker, with a constructor that knows of neither keep nor task."""

    def __init__(self, n_features_to_select=2, sign=1):
        self.n_features_to_select, self.sign = n_features_to_select, sign

    def _score(self, table):
        assert type(table.X) is np.ndarray and np.isfinite(table.X).all()
        return self.sign * np.arange(table.X.shape[1], dtype=float)


class First(Greedy):
    def _picks(self, table):
        yield from np.flatnonzero(table.varying)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("order", "CF")
def test_floats_are_not_copied(dtype, order):
    values = X.astype(dtype, order)
    for given in values, pd.DataFrame(values, copy=False):
        table = read_table(given, y)
        assert np.shares_memory(table.X, values)
        np.testing.assert_array_equal([table.low, table.high], [values.min(axis=0), values.max(axis=0)])


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, csr_array])
def test_nan_and_infinity_are_found_in_any_row(layout):
    for row in range(len(X)):
        values = X.copy()
        values[row, 6] = values[:, 2] = np.nan
        table = read_table(layout(values), y)
        assert table.incomplete.tolist() == [6]
        assert (table.low[6], table.high[6]) == (np.nanmin(values[:, 6]), np.nanmax(values[:, 6]))
        assert np.flatnonzero(~table.varying).tolist() == [2]
        assert np.isfinite(table.filled().X).all()
        values[row - 1, 6] = np.inf if row % 2 else -np.inf
        with pytest.raises(ValueError, match="Column 6 of X contains infinity"):
            read_table(layout(values), y)


@pytest.mark.parametrize("kind", [*KINDS_OF_TABLE, lambda frame: frame.astype(object)])
def test_every_kind_of_column(kind):
    table, nan = read_table(kind(MIXED)), np.nan
    expected = [[1.5, nan, 2.5, 4], [0, 1, 2, 0], [1, nan, 0, 1], [86400, nan, 0, 172800], [1, 2, nan, 4]]
    np.testing.assert_array_equal(table.X.T, [*expected, [0, 1, 0, 2], [1, 2, 3, nan]])
    assert np.flatnonzero(table.categorical).tolist() == [1, 5]


def test_python_objects_in_a_list_of_rows():
    table = read_table([[date(1970, 1, 2), Decimal("1.5"), "a", "7"], [None, None, "b", "8"]])
    np.testing.assert_array_equal(table.X, [[86400, 1.5, 0, 7], [np.nan, np.nan, 1, 8]])


def test_masked_cells_and_cells_that_a_sparse_frame_leaves_out_are_missing():
    expected = np.where(X > -1, X, np.nan)
    for given in np.ma.masked_less(X, -1), pd.DataFrame(expected).astype(pd.SparseDtype(float)):
        np.testing.assert_array_equal(read_table(given).X, expected)


def test_lazy_tables_and_columns_of_lists_are_refused_by_name():
    frame = pl.DataFrame({"tags": [[1, 2], [3]]})
    for given, message in (frame.lazy(), "collect"), (frame, "'tags' of X holds lists"):
        with pytest.raises(TypeError, match=message):
            read_table(given)


def test_a_date_as_the_target_is_a_number():
    assert read_table(X[:2], pd.to_datetime(["1970-01-02", "1970-01-01"])).y.tolist() == [86400.0, 0.0]


def test_numbers_with_a_stray_word_are_not_taken_for_labels():
    with pytest.raises(ValueError, match=r"Column 'bad' .* '\?' is not numeric.*'category'"):
        read_table(pd.DataFrame({"bad": [*map(str, X[:, 0]), "?"]}))
    assert read_table(pd.DataFrame({"rooms": ["1", "2", "3", "4+"]})).categorical.all()


def test_indicators_belong_to_their_column():
    table = read_table(MIXED[["number", "text", "count"]]).filled()
    spread, owners = table.one_hot()
    assert owners.tolist() == [0, 0, 1, 1, 1, 2, 2]
    assert spread[1].tolist() == [2.5, 1, 0, 1, 0, 2, 0]
    np.testing.assert_array_equal(table.take(np.array([2, 1])).one_hot()[0], spread[:, [5, 6, 2, 3, 4]])


@pytest.mark.parametrize("kind", KINDS_OF_TABLE)
def test_transform_keeps_the_types_of_columns(kind):
    given = kind(MIXED)
    selector = Last(3, sign=-1).set_params(keep=["day"]).fit(given, [0, 1, 0, 1])
    assert selector.get_feature_names_out().tolist() == ["number", "text", "day"]
    assert selector.transform(given)[0].tolist() == [1.5, "b", pd.Timestamp("1970-01-02")]
    expected = MIXED[["number", "text", "day"]]
    pd.testing.assert_frame_equal(selector.set_output(transform="pandas").transform(given), expected)
    assert selector.set_output(transform="polars").transform(given).equals(pl.from_pandas(expected))


def test_sparse_input_stays_sparse_and_is_refused_past_the_limit():
    doubled = coo_array(([1.0, 2.0, 5.0], ([0, 0, 1], [1, 1, 2])), shape=(2, 3))
    selected = Last().fit_transform(doubled, [0, 1])
    assert issparse(selected) and selected.toarray().tolist() == [[3, 0], [0, 5]]
    with pytest.raises(MemoryError, match=r"20,000 × 20,000.*MutualInfo"):
        Last().fit(csr_array((20_000, 20_000)), np.arange(20_000) % 2)


@pytest.mark.parametrize(
    ("target", "task", "regression"),
    [
        (np.arange(442) / 2, "auto", True),
        (load_diabetes().target, "auto", True),
        (np.arange(442) % 100 + 1.0, "auto", False),
        (np.arange(442) % 3 * 1000, "auto", False),
        (pd.Series(np.arange(442) % 3 / 2, dtype="category"), "auto", False),
        (pl.Series(np.arange(442) % 3), "regression", True),
        (np.arange(442) % 3 / 2, "classification", False),
    ],
)
def test_the_task(target, task, regression):
    table = read_table(np.ones((442, 1)), target, task=task)
    assert table.regression == regression
    np.testing.assert_array_equal(table.y if regression else table.labels[table.y], target)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (y[:-1], "11 rows and y has 10"),
        (np.where(y, y, np.nan), "NaN"),
        (np.where(y, y, np.inf), "infinity"),
        (pd.Series([None, *"ababababab"]), "NaN"),
        (np.ones(11), "one class"),
        (None, "requires y"),
    ],
)
def test_a_bad_target_is_refused(target, message):
    with pytest.raises(ValueError, match=message):
        Last().fit(X, target)


def test_any_subclass_takes_keep_task_and_shares():
    assert clone(Last(3).set_params(keep=[2, 8], task="regression")).fit(X, y).order_.tolist() == [2, 8, 7]
    assert First(0.33, keep=[1]).fit(X, y).order_.tolist() == [1, 0, 2]
    assert [len(found.order) for found in First().search(X, y, [0.01, 1, 1.0])] == [1, 9]


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (First("auto"), "cannot choose its own size"),
        (First(1.5), "n_features_to_select"),
        (First(1, keep=[0, 1]), "keep holds 2 columns"),
        (First(keep=[9]), "from 0 to 8"),
        (First(keep=["age"]), "'age', which is no column"),
        (First(keep=[True]), "True, which is no column"),
    ],
)
def test_bad_sizes_and_kept_columns_are_refused(selector, message):
    with pytest.raises(ValueError, match=message):
        selector.fit(X, y)


@pytest.mark.parametrize("size", [0, -1, 2.5, "all"])
def test_search_refuses_what_is_no_size(size):
    with pytest.raises(ValueError, match=f"{size!r} is none"):
        First().search(X, y, [3, size])
