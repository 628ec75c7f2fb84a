import datetime
import io
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsbench.datasets import conform, from_frame
from fsbench.errors import InputError

nan = np.nan


def feature(values, name="x"):
    """The cleaned column, or None if it was left out."""
    table = pd.DataFrame({"first": np.linspace(0.5, 9, len(values)), name: values})
    return from_frame(table, np.arange(len(values)) * 2 // len(values)).X.get(name)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ([" 1.5", "?", "2e3 ", "-"], [1.5, nan, 2000, nan]),
        (["1,5", "2", "−3,25", "1.234,5"], [1.5, 2, -3.25, 1234.5]),
        (["1,234.5", "12", "1,000,000", "#DIV/0!"], [1234.5, 12, 1e6, nan]),
        (["1\u00a0234,5", "1", "2", "3"], [1234.5, 1, 2, 3]),
        ([1.125, "2,5", Decimal("3.5"), None], [1.125, 2.5, 3.5, nan]),
        (["TRUE", "false", "", "True"], [1, 0, nan, 1]),
        (pd.array([True, False, None, True]), [1, 0, nan, 1]),
        (pd.array([1, None, 3, 4], dtype="UInt8"), [1, nan, 3, 4]),
        (["1970-01-02", "1970-01-03 12:00", "NA", "1970-02-01"], [1, 2.5, nan, 31]),
        (["02/01/1970", "13/01/1970", "", "01/02/1970"], [1, 12, nan, 31]),
        ([datetime.date(1970, 1, 2)] * 4, [1] * 4),
        (pd.to_datetime(["1970-01-02", None] * 2).tz_localize("UTC"), [1, nan] * 2),
    ],
)
def test_numbers_however_written(cells, numbers):
    np.testing.assert_array_equal(feature(cells), np.array(numbers, dtype=float), strict=True)


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=4, max_size=9), st.sampled_from([",.", ".,", " ,", "'."])
)
def test_grouped_numbers_come_back(cents, marks):
    cells = [f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in cents]
    assert feature(cells).tolist() == [value / 100 for value in cents]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.5", "2.5", "abot 3", "4"], r"'abot 3' in data row 3.*dataset\.missing"),
        ([f"{n} kg" for n in range(30)], "'0 kg' in data row 1"),
        (["1,234", "2,500", "12", "7"], r"dataset\.decimal"),
        (["01/02/2024", "03/04/2024"] * 2, r"dataset\.date_format"),
        (["2024-01-02", "2024-01-03", "soon", "2024-01-05"], "'soon'"),
        (["1", "-inf", "2", "3"], "infinite"),
        ([[1], [2], [3], [4]], "lists"),
    ],
)
def test_doubtful_columns_are_refused(cells, message):
    with pytest.raises(InputError, match=f"column 'x' .*{message}"):
        feature(cells)


def test_categories():
    assert feature(["a b", "a\u00a0b", "a b\0", "c"]).nunique() == 2
    assert feature([" é", "e\u0301 ", "None", "?"]).tolist() == ["é", "é", "None", nan]
    assert list(feature(["2", "3", "4", "5more"] * 5).cat.categories) == ["2", "3", "4", "5more"]
    assert feature(pd.Categorical([3, 1, 2, 1])).dtype == "category"


def test_levels_that_look_alike_are_pointed_out():
    assert "'Male', 'male'" in from_frame({"sex": ["male", "Male", "female", "male"]}, [0, 0, 1, 1]).notes[0]


SCATTERED = np.random.default_rng(0).choice(10_000, 60, replace=False)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", np.arange(60)),
        ("x", np.delete(np.arange(1, 63), [20, 40])),
        ("PassengerId", SCATTERED),
        ("Unnamed: 0", SCATTERED),
        ("Sample Number", np.tile(np.arange(1, 21), 3)),
        ("x", [f"person {n}x{n}y{n}" for n in range(60)]),
        ("molecule_name", np.arange(60) // 2),
    ],
)
def test_identifiers_are_left_out(name, values):
    assert feature(values, name) is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("income", SCATTERED),
        ("income", np.sort(SCATTERED)),
        ("year", np.arange(1960, 2020)),
        ("rank", SCATTERED.argsort() + 1),
        ("frame", np.tile(np.arange(1, 21), 3)),
        ("uric acid", SCATTERED),
        ("body mass index", SCATTERED),
        ("id", SCATTERED / 7),
        ("store_id", np.arange(60) % 4),
    ],
)
def test_measurements_are_kept(name, values):
    assert feature(values, name).tolist() == list(values)


def test_unlabelled_rows_go_with_their_groups_and_do_not_hide_a_counter():
    y = ["a", None, "b", "?"] * 10
    dataset = from_frame({"n": range(40), "x": np.arange(40) * 2}, y, groups=np.arange(40) // 4)
    assert dataset.X.to_dict("list") == {"x": list(range(0, 80, 4))}
    assert dataset.groups.tolist() == [n // 2 for n in range(20)]
    assert dataset.notes[0].startswith("Left out 20 row(s) with no label: data row 2, 4, 6")


def test_rows_match_by_position_and_the_input_is_untouched():
    X = pd.DataFrame([["1", 2.0]] * 4, index=[9, 8, 7, 6], columns=["a", "a"])
    dataset = from_frame(X, pd.Series([1.0, 2, 1, 2], index=range(10, 14)))
    assert (list(dataset.X), dataset.y.tolist(), dataset.y.dtype) == (["a", "a.1"], [1, 2, 1, 2], "int64")
    assert X.iloc[0].tolist() == ["1", 2.0]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, np.inf] * 30, "infinite"),
        (["a"] * 60, "single class"),
        ([None] * 60, "no row has a label"),
        (["yes", "no", "Yes."] * 20, "'Yes.', 'yes'"),
        (["1", "2"] * 29 + ["1", "-"], "in a few rows '-'"),
        ([f"${n}.50" for n in range(60)], r"'\$0.50' in data row 1"),
        ([f"note {n} of x{n}y" for n in range(60)], "no set of classes"),
        ([0, 1], "each of the 60 rows"),
    ],
)
def test_bad_targets(y, message):
    with pytest.raises(InputError, match=message):
        from_frame(SCATTERED[:, None], y)


def test_many_classes_and_a_class_of_one_row_are_fine():
    assert from_frame(np.ones((261, 1)), [*np.arange(260) % 26, 99], task="classification").y.nunique() == 27


def test_new_rows_conform_to_a_dataset():
    text = "size,kind,day,ok\n" + "1.5, a,1970-01-02,true\n?,b,1970-01-03,false\n" * 2
    raw = pd.read_csv(io.StringIO(text))
    X = from_frame(raw, [0, 1, 0, 1]).X
    pd.testing.assert_frame_equal(conform(raw.iloc[:, ::-1].assign(extra=1), X.dtypes), X)
    assert conform(raw.assign(kind="new"), X.dtypes)["kind"].isna().all()
    with pytest.raises(InputError, match="lacks the column"):
        conform(raw[["size"]], X.dtypes)


def test_a_model_pickled_with_version_0_1_finds_its_first_step():
    step = pickle.loads(b"cfsbench.datasets.cleaning.frames\nconform\n.")
    dtypes = pd.Series({"size": np.dtype(float), "zip": pd.CategoricalDtype([1010, 8001])})
    rows = step(
        {"size": ["-999", "2,5"], "zip": ["8001", 1010]}, dtypes=dtypes, missing=[-999], date_format=None
    )
    assert rows.fillna({"size": 0}).to_dict("list") == {"size": [0, 2.5], "zip": [8001, 1010]}
