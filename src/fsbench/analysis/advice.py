"""Which selector and subset size the user's own runs favour, by goal, task and classifier."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from fsbench.analysis.matching import ALL_FEATURES, block_means, candidates, matched
from fsbench.analysis.runs import measured
from fsbench.analysis.scores import GAIN, MetricChoice

TOLERANCE = 0.01
_OPTION = ["fs", "subset.value"]
_KEEP_ALL = (ALL_FEATURES, np.nan)


def recommendations(
    runs: pd.DataFrame, tolerance: float = TOLERANCE, metric: MetricChoice = None
) -> pd.DataFrame:
    """Choose a selector and a subset size for each goal, task and classifier.

    The goals are "highest accuracy", meaning the best score, and "fewest features" and "quickest selection"
    among the choices that score nearly as well as all features. Where none qualifies, the choice is all
    features, which gains 0 and always holds.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one setting.
    tolerance : float
        How much of `metric_gain` (see `tidy`) a choice may lose on average.
    metric : str or dict, optional
        As for `tidy`, except that a name keeps only the datasets that have it.

    Returns
    -------
    DataFrame
        A row per choice. `gain` is its mean gain, which flatters it, since it was picked for that.
        `held_out_gain` does not: it picks without one dataset and scores on that one, for each in turn.
        `holds` says whether that estimate still meets the goal.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": list("ddee"), "fs": list("abab"), "r2": [0.7, 0.5, 0.8, 0.6]})
    >>> recommendations(runs.assign(baseline_r2=0.6))[["goal", "fs", "holds"]].to_numpy().tolist()
    [['highest accuracy', 'a', True]]
    """
    runs = candidates(measured(runs, GAIN, metric=metric))
    rows = []
    for case, own in runs.fillna({"task": "any"}).groupby(["task", "classifier", "metric"]):
        own = matched(own, *_OPTION)
        table = block_means(own, GAIN, _OPTION)
        options, gains = [*table.columns, _KEEP_ALL], np.pad(table.to_numpy(), [(0, 0), (0, 1)])
        costs = {"fewest features": "subset.value", "quickest selection": "fs_runtime_s"}
        rules: dict[str, Callable] = {"highest accuracy": _best}
        for goal, column in costs.items():
            if own[column].notna().all() and own[column].nunique() > 1:
                cost = block_means(own.assign(cost=own[column]), "cost", _OPTION).median().to_numpy()
                rules[goal] = partial(_cheapest, cost=cost, tolerance=tolerance)
        for goal, rule in rules.items():
            best = rule(gains.mean(axis=0))
            held_out = 0.0 if best == -1 and len(gains) > 1 else _held_out(gains, rule)
            holds = best == -1 or held_out > (0 if rule is _best else -tolerance)
            estimates = gains[:, best].mean(), held_out, holds
            rows.append((goal, *case, *options[best], len(gains), *estimates))
    columns = ["goal", "task", "classifier", "metric", *_OPTION, "datasets", "gain", "held_out_gain", "holds"]
    return pd.DataFrame(rows, columns=columns)


# A rule maps each option's mean gain to the position of its choice. The last option is all features.
def _best(gain: np.ndarray) -> int:
    return int(np.argmax(gain)) if gain.max() > 0 else -1


def _cheapest(gain: np.ndarray, cost: np.ndarray, tolerance: float) -> int:
    by_cost = np.lexsort((-gain[:-1], cost))
    return next((int(option) for option in by_cost if gain[option] >= -tolerance), -1)


def _held_out(gains: np.ndarray, rule: Callable) -> float:
    if len(gains) < 2:
        return np.nan
    total = gains.sum(axis=0)
    return float(np.mean([own[rule((total - own) / (len(gains) - 1))] for own in gains]))
