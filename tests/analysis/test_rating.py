from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from analysis.simulated_runs import failing, scored_runs
from sklearn.linear_model import LogisticRegression

from fsbench.analysis import leaderboard, rate
from fsbench.analysis.rating import ELO
from fsbench.errors import InputError


def tournament(elo, datasets, rows, rng, luck=0.0):
    """Gumbel noise makes the Bradley–Terry model true. `luck` is shared by a method's rows on a dataset."""
    noise = rng.gumbel(size=(datasets, rows, len(elo))) + luck * rng.normal(size=(datasets, 1, len(elo)))
    return pd.DataFrame(noise.reshape(-1, len(elo)) + np.array(elo) / ELO, np.arange(datasets).repeat(rows))


def test_ratings_are_a_logistic_regression_on_the_games():
    rng = np.random.default_rng(0)
    scores = tournament([0, 100, 250, -80], 12, 5, rng).round()
    scores = scores.mask(rng.random(scores.shape) < [0, 0, 0.3, 0.1])
    games = [
        (np.eye(4)[a] - np.eye(4)[b], won, 0.5 if row[a] == row[b] else 1)
        for row in scores.to_numpy()
        for a, b in permutations(range(4), 2)
        for won in (True, False)
        if (row[a] >= row[b] if won else row[a] <= row[b])
    ]
    X, won, weight = zip(*games, strict=True)
    fit = LogisticRegression(C=1e6, fit_intercept=False, tol=1e-8).fit(X, won, sample_weight=weight)
    expected = 1000 + ELO * (fit.coef_[0] - fit.coef_[0, 0])
    assert rate(scores, anchor=0)["elo"].sort_index().tolist() == pytest.approx(expected, abs=0.5)


def test_each_dataset_counts_once():
    scores = pd.DataFrame({"a": [1] * 50 + [0], "b": [0] * 50 + [1]}, ["large"] * 50 + ["small"])
    assert rate(scores)["elo"].tolist() == [1000, 1000]
    assert rate(scores)[["low", "high"]].isna().all(axis=None)


def test_direction_draws_and_an_unbeaten_method():
    errors = pd.DataFrame({"same": [0.3] * 6, "too": 0.1 + 0.2, "best": 0.1, "failed": np.inf})
    ratings = rate(errors, higher_is_better=False, anchor="same")
    assert ratings.index.tolist() == ["best", "same", "too", "failed"]
    assert ratings.loc["too"].tolist() == [1000] * 3 and np.isfinite(ratings).all(axis=None)


def test_intervals_allow_for_luck_that_a_datasets_rows_share():
    rng = np.random.default_rng(0)
    trials = [rate(tournament([0, 0, 0], 20, 10, rng, 1), anchor=0, resamples=200).loc[1] for _ in range(100)]
    assert 0.88 <= np.mean([trial["low"] < 1000 < trial["high"] for trial in trials]) < 1


def test_the_leaderboard_plays_every_fold_by_the_arenas_metrics():
    tasks = ["binary", "multiclass", "regression"] * 2
    runs = scored_runs(tasks, {"good": 0.01, "plain": 0, "random": -0.01}, ["a", "b"], [1, 2], "arena")
    errors = {}
    for run in runs.to_dict("records"):
        metric = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}[run["task"]]
        for name, column in {run["fs"]: f"fold_{metric}", "all features": f"fold_baseline_{metric}"}.items():
            for fold, value in enumerate(run[column]):
                game = run["dataset"], run["classifier"], run["subset.value"], fold
                errors.setdefault(name, {})[game] = 1 - value if metric == "roc_auc" else value
    expected = rate(pd.DataFrame(errors).sort_index(), higher_is_better=False, anchor="random")
    board = leaderboard(runs)
    pd.testing.assert_frame_equal(board[["elo", "low", "high"]], expected, check_names=False)
    assert board.loc["good", ["datasets", "validity"]].tolist() == pytest.approx([6, 0.71])
    by_task = leaderboard(runs, by="task").loc["regression"]
    pd.testing.assert_frame_equal(by_task, leaderboard(runs.query("task == 'regression'")), check_names=False)


def test_a_failed_run_loses_and_one_never_made_sits_out():
    runs = scored_runs(["binary"] * 4, {"fragile": 0.2, "steady": 0.1})
    rows = "fs == 'fragile' and dataset != 'binary0'"
    assert leaderboard(failing(runs, rows)).index[0] == "steady"
    assert leaderboard(runs[~runs.eval(rows)]).index[0] == "fragile"


@pytest.mark.parametrize(("by", "words"), [(None, "No two selectors"), ("tsak", "by must be a column")])
def test_a_leaderboard_that_cannot_be_made(by, words):
    with pytest.raises(InputError, match=words):
        leaderboard(pd.DataFrame({"dataset": ["d"], "fs": "a", "r2": 0.5}), by=by)


@pytest.mark.parametrize(
    ("scores", "anchor", "words"),
    [
        ({"a": [1], "b": [2]}, "random", "anchor must be one of"),
        ({"a": [1, 2], "b": [2, 1], "c": np.nan}, None, "'c' shares no row"),
        ({"a": [1, np.nan], "b": [np.nan, 1]}, None, "'a' shares no row"),
        ({"name": ["x"], "b": [2]}, None, "belong in the index"),
    ],
)
def test_bad_input(scores, anchor, words):
    with pytest.raises(InputError, match=words):
        rate(pd.DataFrame(scores), anchor=anchor)
