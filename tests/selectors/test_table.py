import numpy as np
import pandas as pd
import pytest

from fsbench.selectors import MutualInfo
from fsbench.selectors.table import read_table

X = np.random.default_rng(0).normal(size=(11, 9))
y = np.arange(11) % 3


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("order", "CF")
def test_floats_are_not_copied(dtype, order):
    values = X.astype(dtype, order)
    for given in values, pd.DataFrame(values, copy=False):
        table = read_table(MutualInfo(), given, y)
        assert np.shares_memory(table.X, values)
        np.testing.assert_array_equal([table.low, table.high], [values.min(axis=0), values.max(axis=0)])


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (np.inf, "infinity"), (-np.inf, "infinity")])
def test_a_value_that_is_not_finite_is_found_in_any_row(order, value, word):
    for row in range(len(X)):
        values = X.copy(order)
        values[row, 6] = value
        with pytest.raises(ValueError, match=f"Column 6 of X contains {word}"):
            read_table(MutualInfo(), values, y)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (list("abcdefghijk"), "is not numeric.*'category'"),
        (pd.date_range("2020-01-01", periods=11), "is not numeric"),
        (pd.array([None, *range(10)], dtype="Int64"), "contains NaN"),
    ],
)
def test_a_bad_column_is_named(column, message):
    with pytest.raises(ValueError, match=f"Column 'bad' of X {message}"):
        read_table(MutualInfo(), pd.DataFrame({"good": X[:, 0], "bad": column}), y)


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        (y[:-1], "11 rows and y has 10"),
        (X[:, 0], "continuous"),
        (np.where(y, y, np.nan), "NaN"),
        (pd.Series([None, *"ababababab"]), "NaN"),
        (np.ones(11), "one class"),
    ],
)
def test_bad_classes_are_refused(classes, message):
    with pytest.raises(ValueError, match=message):
        read_table(MutualInfo(), X, classes)
