import numpy as np
import pandas as pd
import pytest

from fsbench.errors import InputError
from fsbench.evaluation.fold import Fold
from fsbench.evaluation.splits import assign_folds


def make_fold(test_value, preprocess="scaled"):
    X = pd.DataFrame(
        {
            "size": [1, np.nan, 3, 8, test_value, np.nan],
            "colour": pd.Categorical(["r", "g", "b", None, "new", "g"]),
        }
    )
    return Fold(X[:4], np.array([0, 0, 1, 1]), X[4:], np.array([0, 1]), preprocess)


@pytest.mark.parametrize("preprocess", ["scaled", "binned"])
def test_test_rows_teach_the_preprocessing_nothing(preprocess):
    train, test = make_fold(2, preprocess).for_classifier([0, 1])
    np.testing.assert_array_equal(train, make_fold(1e6, preprocess).for_classifier([0, 1])[0])
    assert train[1, 0] == train[2, 0] == test[1, 0]  # gaps get the training median


def test_a_category_is_one_column_to_select_and_indicators_to_classify():
    fold = make_fold(2, "binned")
    assert fold.for_selector()[1].cat.categories.size == 4
    train, test = fold.for_classifier([1])
    assert train.shape == (4, 4)
    assert list(train.sum(axis=1)) == [1, 1, 1, 1]
    assert list(test.sum(axis=1)) == [0, 1]


def test_a_fold_that_would_train_on_one_class_is_refused():
    with pytest.raises(InputError, match="single class"):
        assign_folds(np.array([0] * 20 + [1]), None, 5, seed=0)


def test_a_group_stays_in_one_fold():
    groups = np.arange(60) % 12
    folds = assign_folds(np.arange(60) % 5 % 2, groups, 3, seed=0)
    assert pd.Series(folds).groupby(groups).nunique().max() == 1
    with pytest.raises(InputError, match="20 folds need 20 groups"):
        assign_folds(np.arange(60) % 2, groups, 20, seed=0)
