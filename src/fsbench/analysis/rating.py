"""Bradley–Terry ratings on the Elo scale."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, stdtrit

from fsbench.analysis.folds import by_fold
from fsbench.analysis.matching import baseline_runs, is_random
from fsbench.analysis.ranking import MIN_DATASETS, as_numbers, check_alpha, rank_rows
from fsbench.analysis.runs import AXES, finished, measured, tidy
from fsbench.analysis.scores import MERIT, MetricChoice
from fsbench.errors import InputError

ELO = 400 / np.log(10)  # points for a unit of log odds
BASE = 1000
# Every pair also draws this share of one dataset, which keeps an unbeaten method's rating finite.
PRIOR_DRAWS = 0.01


def rate(
    scores: pd.DataFrame,
    alpha: float = 0.05,
    higher_is_better: bool = True,
    *,
    anchor: Hashable | None = None,
    resamples: int = 2000,
    seed: int = 0,
) -> pd.DataFrame:
    """Rate methods by how often each beats the others: Bradley–Terry, on the Elo scale.

    In each row of `scores` every pair of methods plays a game, and a draw is half a win. Every dataset has
    the same weight, however many rows it has. A lead of 100 points means winning 64% of the games.

    Parameters
    ----------
    scores : DataFrame
        A column per method. The first level of the index names the dataset, which may have many rows, such
        as one per fold. A method sits out where it has NaN; infinity wins or loses every game.
    alpha : float
        The intervals cover 1 − alpha.
    higher_is_better : bool
        False for errors and times.
    anchor : column name, optional
        The method that is rated 1000, so that each interval is that of a lead over it. By default the
        ratings average 1000.
    resamples : int
        How often the datasets are drawn with replacement for the intervals.
    seed : int
        Of those draws.

    Returns
    -------
    DataFrame
        A row per method, best first, with `elo` and its interval from `low` to `high`. With fewer than five
        datasets the interval is NaN.

    Examples
    --------
    >>> scores = pd.DataFrame({"mine": [0.9, 0.8, 0.7, 0.6], "random": [0.5, 0.5, 0.5, 0.7]})
    >>> rate(scores, anchor="random")["elo"].round(-1).to_dict()
    {'mine': 1190.0, 'random': 1000.0}
    """
    check_alpha(alpha)
    scores = as_numbers(scores, gaps=True)
    if anchor is not None and anchor not in scores:
        raise InputError(f"anchor must be one of the methods {list(scores.columns)}; got {anchor!r}.")
    wins = _wins(rank_rows(scores, higher_is_better))
    if not (plays := wins.any(axis=(0, 1)) | wins.any(axis=(0, 2))).all():
        raise InputError(
            f"'{scores.columns[~plays][0]}' shares no row with another method, so it has no rating. Drop it."
        )
    n = len(wins)
    resamples = resamples if n >= MIN_DATASETS else 0
    draws = np.random.default_rng(seed).multinomial(n, np.full(n, 1 / n), resamples)
    strengths = _fit(np.tensordot(np.vstack([np.ones(n), draws]), wins, 1))
    if anchor is not None:
        strengths -= strengths[:, [scores.columns.get_loc(anchor)]]
    elo = pd.DataFrame(BASE + ELO * strengths, columns=scores.columns)
    # Plain percentiles are too narrow on few datasets, as z is beside t. This widens them as much.
    tail = ndtr(stdtrit(n - 1, alpha / 2) * np.sqrt(n / (n - 1))) if len(draws) else 0
    low, high = (elo.iloc[1:].quantile(share) for share in (tail, 1 - tail))
    ratings = pd.DataFrame({"elo": elo.iloc[0], "low": low, "high": high}).round(6)
    return ratings.sort_values("elo", ascending=False, kind="stable")


def leaderboard(
    runs: pd.DataFrame,
    metric: MetricChoice = None,
    by: str | None = None,
    *,
    alpha: float = 0.05,
    anchor: str | None = None,
) -> pd.DataFrame:
    """Rate selectors, and keeping all features, by the games they win.

    Every pair meets on each fold of each cell that both were run on. A failed run loses to a finished one.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one setting. The datasets may have different tasks.
    metric : str or dict, optional
        As for `tidy`.
    by : str, optional
        A column such as "task", "classifier" or "subset.value", for a leaderboard for each of its values
        at which a game was played.
    alpha : float
        The intervals cover 1 − alpha.
    anchor : str, optional
        The selector that is rated 1000. By default it is `random`, and without that the mean rating.

    Returns
    -------
    DataFrame
        A row per selector, best first: `elo`, `low` and `high` as from `rate`; the `datasets` it finished;
        over those, its mean `validity` and `stability` and its median `fs_runtime_s`.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": "d", "fs": ["mine", "random"], "r2": 0.5})
    >>> runs["fold_r2"] = [[0.6, 0.6, 0.6, 0.2], [0.5, 0.5, 0.5, 0.5]]
    >>> leaderboard(runs)["elo"].round(-1).to_dict()
    {'mine': 1190.0, 'random': 1000.0}
    """
    runs = tidy(runs, metric)
    runs = runs[runs["setting"] == measured(runs, MERIT)["setting"].iloc[0]]
    if by is not None:
        if by not in runs:
            raise InputError(f"by must be a column of the runs, such as 'task'; got {by!r}.")
        boards = {value: _board(own, alpha, anchor) for value, own in runs.groupby(by)}
        if played := {value: board for value, board in boards.items() if board is not None}:
            return pd.concat(played, names=[by])
    elif (board := _board(runs, alpha, anchor)) is not None:
        return board
    raise InputError("No two selectors were run on the same cell, so none can be rated.")


def _board(runs: pd.DataFrame, alpha: float, anchor: str | None) -> pd.DataFrame | None:
    """None if no game was played."""
    scored = finished(runs, MERIT)
    if scored.empty or (games := _games(scored, runs[runs["status"] != "finished"])).empty:
        return None
    anchor = anchor or next(filter(is_random, games.columns), None)
    means = scored.groupby(["fs", "block"])[["validity", "stability", "fs_runtime_s"]].mean().groupby("fs")
    board = rate(games, alpha, anchor=anchor)
    board["datasets"] = games.where(np.isfinite(games)).groupby("block").count().gt(0).sum()
    return board.join(means.agg({"validity": "mean", "stability": "mean", "fs_runtime_s": "median"}))


def _games(scored: pd.DataFrame, failed: pd.DataFrame) -> pd.DataFrame:
    """(block, cell, fold) × the selectors that meet another, with minus infinity for a failure."""
    keys = ["block", *(axis for axis in AXES if axis != "fs")]
    players = pd.concat([scored, baseline_runs(scored, MERIT)])
    games = by_fold(players, MERIT, *keys, "fs").groupby([*keys, "fold", "fs"]).mean().unstack()
    if len(failed):
        failures = failed.groupby([*keys, "fs"]).size().unstack()
        lost = failures.reindex(games.index.droplevel("fold"), columns=games.columns).notna().to_numpy()
        games = games.mask(lost, -np.inf)
    return games.dropna(thresh=2).dropna(axis=1, how="all")


def _wins(ranks: pd.DataFrame) -> np.ndarray:
    """Datasets × winner × loser: the share of a dataset's rows in which one method beats another."""
    shares = []
    for _, rows in ranks.dropna(thresh=2).groupby(level=0, dropna=False):
        own, other = rows.to_numpy()[:, :, None], rows.to_numpy()[:, None, :]
        shares.append(((own < other) + 0.5 * (own == other)).mean(axis=0))
    k = ranks.shape[1]
    return np.reshape(shares, (-1, k, k)) * (1 - np.eye(k))


def _fit(wins: np.ndarray) -> np.ndarray:
    """The most likely log strengths, of mean 0, for each of a stack of tables of wins. Newton's method."""
    k = wins.shape[-1]
    wins = wins + PRIOR_DRAWS / 2 * (1 - np.eye(k))
    games = wins + wins.mT
    strengths = np.zeros(wins.shape[:-1])
    for _ in range(200):
        chance = expit(strengths[:, :, None] - strengths[:, None, :])
        surprise = (wins - games * chance).sum(axis=2, keepdims=True)
        variance = games * chance * chance.mT
        curvature = variance.sum(axis=2, keepdims=True) * np.eye(k) - variance + 1  # the 1 fixes the mean
        step = np.linalg.solve(curvature, surprise)[..., 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        strengths += step / np.maximum(longest / 2, 1)  # far from the optimum a whole step can overshoot
        if longest.max() < 1e-7:
            break
    return strengths
