"""What Boruta confirms, and what it does not."""

import numpy as np
import pandas as pd
import pytest

from fsbench.selectors import Boruta


def confirmed(X, y, groups=None, **options):
    return Boruta(**options).fit(X, y, groups).get_support(indices=True).tolist()


@pytest.mark.parametrize("n_classes", [0, 2, 5])
def test_confirms_all_relevant_columns_with_copies_and_interactions(n_classes):
    X = np.random.default_rng(0).normal(size=(600, 15))
    X[:, 3] = -2 * X[:, 0]
    y = X[:, 0] + 2 * X[:, 1] * X[:, 2]
    found = confirmed(X, pd.qcut(y, n_classes, labels=False) if n_classes else y, max_iter=30)
    assert found[:4] == [0, 1, 2, 3]
    assert len(found) <= 6  # beside a real signal, a lucky column or two may pass


def test_luck_is_confirmed_by_the_published_rule_and_not_by_default():
    tables = [(np.random.default_rng(seed).normal(size=(60, 40)), np.arange(60) % 2) for seed in range(40)]
    assert sum(bool(confirmed(*table, max_iter=40)) for table in tables) <= 4
    assert sum(bool(confirmed(*table, max_iter=40, robust=False)) for table in tables) >= 12


def test_a_size_is_filled_from_the_confirmed_columns_on():
    X = np.random.default_rng(0).normal(size=(200, 8))
    y = X[:, 5] + X[:, 2] / 2 > 0
    selector = Boruta(4).fit(X, y)
    assert selector.order_[:2].tolist() == Boruta().fit(X, y).order_.tolist() == [5, 2]
    assert len(selector.order_) == 4
    assert np.flatnonzero(selector.decisions_ == "confirmed").tolist() == [2, 5]
    assert confirmed(X, y, keep=[7]) == [2, 5, 7]


def test_columns_that_only_tell_subjects_apart_are_not_confirmed():
    rng = np.random.default_rng(0)
    subjects = rng.permutation(400) % 40
    y = subjects % 2
    X = rng.normal(size=(40, 10))[subjects] + rng.normal(0, 0.05, (400, 10))
    X[:, 4] = 2 * y + rng.normal(size=400)
    assert confirmed(X, y, subjects) == [4]
    assert len(confirmed(X, y)) > 5


def test_categories_and_being_missing_are_confirmed_only_if_they_tell():
    rng = np.random.default_rng(0)
    shop, blank = rng.integers(40, size=800), rng.random(800) < 0.3
    X = pd.DataFrame(
        {"shop": shop, "postcode": rng.integers(150, size=800), "id": range(800)}, dtype="category"
    )
    X = X.assign(
        told=np.where(blank, np.nan, 1), noise=np.where(rng.random(800) < 0.3, np.nan, rng.random(800))
    )
    assert confirmed(X, shop % 2 + blank + rng.normal(0, 0.5, 800)) == [0, 3]


def test_a_rare_flag_is_confirmed():
    X = np.random.default_rng(0).normal(size=(600, 5))
    X[:, 3] = np.arange(600) < 12
    assert 3 in confirmed(X, X[:, 3])


def test_madelon(reference_data):
    table = pd.read_parquet(reference_data / "wide" / "madelon.parquet")
    relevant = np.loadtxt(reference_data / "wide" / "madelon.relevant.txt", dtype=int)
    found = np.isin(confirmed(table.iloc[:, :-1], table.iloc[:, -1], max_iter=20), relevant)
    assert found.sum() >= 18
    assert (~found).sum() <= 2
