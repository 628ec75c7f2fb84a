from collections import Counter

import numpy as np
import pandas as pd
import pytest
from problems import make_problem
from sklearn.datasets import make_classification

from fsbench.recommend import api, jobs, nesting, recommend
from fsbench.recommend.held_out import _most_typical
from fsbench.recommend.nesting import Nesting
from fsbench.recommend.repeats import CONSTANT, find_originals
from fsbench.recommend.rule import SizeRule, Trial, Yardstick
from fsbench.recommend.space import Candidate

QUICK = {"fs": ["mrmr", "anova"], "classifier": "nb", "folds": 4, "workers": 0, "progress": False}
X, y = make_classification(200, 30, n_informative=3, n_redundant=0, class_sep=2, random_state=0)


def chosen_size(losses, resolution=0.0):
    """``losses`` gives for each size how much worse than all 100 columns it scores in each fold."""
    trials = [
        Trial(Candidate("all" if size == 100 else "fs", (), size, "nb"), {}, list(0.9 - np.array(loss)), 0)
        for size, loss in ({100: [0] * 4} | losses).items()
    ]
    return SizeRule(Yardstick("roc_auc", "", 1, resolution, 1 / 3), 0.01).choose(trials).candidate.size


def test_the_choice_is_the_smallest_whose_loss_is_shown_to_be_small():
    steady, noisy = [0.002, 0.003, 0.002, 0.001], [-0.05, 0.05, -0.05, 0.05]
    assert chosen_size({2: [0.1] * 4, 5: noisy, 10: steady, 50: steady}) == 10
    assert chosen_size({5: steady, 10: [-0.05] * 4}) == 10  # a clear gain is not given up
    assert chosen_size({5: [0.1] * 4, 50: [0.02] * 4}) == 100


def test_a_likely_gain_needs_no_more_confidence_for_being_made_with_few_columns():
    assert chosen_size({5: [-0.07, 0.0, -0.06, 0.0], 94: [0] * 4}) == 5


def test_where_nothing_is_shown_more_columns_are_kept():
    noisy = [-0.05, 0.05, -0.05, 0.05]
    assert chosen_size({4: noisy, 10: noisy, 25: noisy, 60: noisy}) == 25
    assert chosen_size({4: [0] * 4, 25: [0] * 4}, resolution=0.05) == 25  # few rows agree by luck


@pytest.mark.parametrize("kind", ["plain", "groups", "time"])
@pytest.mark.parametrize("folds", [2, 5])
def test_no_search_sees_its_outer_test_rows_and_inner_folds_are_safe_too(kind, folds):
    order = np.arange(200) // 4
    problem = make_problem(X, y, folds, **({} if kind == "plain" else {kind: order}))
    nested = Nesting(problem)
    for held_out, search in zip(problem.folds.tests, nested.searches, strict=False):
        assert len(search) >= 3
        for index, part in search:
            train, test = nested.sets[index].train, nested.sets[index].tests[part]
            assert not set(held_out) & {*train, *test}
            assert not set(train) & set(test)
            assert kind == "plain" or not set(order[train]) & set(order[test])
            assert kind != "time" or train.max() < test.min() <= test.max() < held_out.min()


def test_a_tall_table_is_thinned_for_the_search_but_a_rare_class_is_not():
    y = np.arange(20_000) < 30
    nested = Nesting(make_problem(np.arange(20_000.0)[:, None], y))
    seen = np.bincount(y[nested.sets[nested.outer[0]].train])
    assert tuple(seen) == (pytest.approx(nesting.MAX_SEARCH_ROWS, rel=0.05), 24)
    assert len(nested.sets[nested.outer_in_full[0]].train) == 16_000


def test_constants_and_affine_repeats_are_found_and_near_repeats_are_not():
    x, other = np.random.default_rng(0).normal(size=(2, 50))
    columns = [
        x,
        other,
        3 - 2.54 * x,
        x + 0.01 * other,
        x**3,
        x * 0 + 0.1,
        np.where(x > 0, 1, np.nan),
        x * np.nan,
    ]
    dataset = make_problem(pd.DataFrame(np.column_stack(columns)), np.arange(50) % 2).dataset
    assert list(find_originals(dataset, [])) == [0, 1, 0, 3, 4, CONSTANT, 6, CONSTANT]
    assert list(find_originals(dataset, [2])[:3]) == [2, 1, 2]


def test_a_price_in_cents_repeats_its_minutes_and_a_near_column_does_not():
    minutes, other = np.random.default_rng(0).normal(180, 50, (2, 500)).round(1)
    table = {"minutes": minutes, "price": (0.17 * minutes).round(2), "near": (minutes + other / 200).round(1)}
    dataset = make_problem(pd.DataFrame(table | {"band": minutes // 100}), np.arange(500) % 2).dataset
    assert list(find_originals(dataset, [])) == [0, 0, 2, 3]


def test_a_search_resumes_repeats_nothing_and_survives_a_torn_journal(tmp_path, monkeypatch):
    monkeypatch.setattr(api, "default_candidates", lambda group: ["nb"])
    done, score = Counter(), jobs.score
    monkeypatch.setattr(jobs, "score", lambda *job: done.update([job[2:]]) or score(*job))

    def candidates(**options):
        done.clear()
        result = recommend(X, y, **QUICK, **options)
        assert set(done.values()) == {1}
        return [[trial.candidate for trial in search.trials] for search in [*result.outer, result.final]]

    whole, n_fits = candidates(trials=9), len(done)
    candidates(trials=5, storage=tmp_path)
    (journal,) = tmp_path.glob("*.log")
    journal.write_bytes(journal.read_bytes()[:-30])
    with pytest.warns(UserWarning, match=r"journal was damaged, and is now .*\.damaged"):
        assert candidates(trials=9, storage=tmp_path) == whole
    assert candidates(trials=9, storage=tmp_path) == whole
    assert len(done) < n_fits / 2
    journal.write_text('{"op_code": 4}\n')
    with pytest.warns(UserWarning, match="journal was damaged"):
        assert candidates(trials=9, storage=tmp_path) == whole


def test_a_list_from_all_rows_that_no_fold_resembles_gives_way_to_a_typical_one():
    folds = [(0, 1, 2), (0, 1, 3), (0, 2, 1)]
    assert _most_typical([(1, 0, 2), *folds]) == (1, 0, 2)
    assert _most_typical([(0, 7, 8), *folds]) == (0, 1, 2)
