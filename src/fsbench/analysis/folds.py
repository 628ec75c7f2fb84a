"""Comparing methods on one dataset, where the folds overlap and a plain t-test is far too bold."""

from ast import literal_eval
from collections import Counter
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from fsbench.analysis.matching import all_features_last, matched, score_column, with_all_features
from fsbench.analysis.ranking import DIGITS, check_alpha, holm, pair_matrix, wins_ties_losses
from fsbench.analysis.runs import measured
from fsbench.analysis.scores import MetricChoice, as_fold_values
from fsbench.errors import InputError


class Difference(NamedTuple):
    """The result of `corrected_t_test`.

    Attributes
    ----------
    mean : float
        The mean difference.
    low, high : float
        Its interval.
    p_value : float
        Two-sided, against no difference.
    """

    mean: float
    low: float
    high: float
    p_value: float


def corrected_t_test(differences: ArrayLike, folds: float | None = None, alpha: float = 0.05) -> Difference:
    """Test two methods' differences on the folds of a cross-validation, after Nadeau and Bengio (2003).

    Parameters
    ----------
    differences : array-like
        One for each fold.
    folds : float, optional
        The folds of one cross-validation, if the differences come from several repeats of it. For any other
        way of splitting, 1 + training rows / test rows.
    alpha : float
        The interval covers 1 − alpha.

    Returns
    -------
    Difference
        The mean with its interval, and the p-value.

    Examples
    --------
    >>> round(corrected_t_test([0.02, 0.03, 0.01, 0.04, 0.02]).p_value, 3)
    0.035
    """
    check_alpha(alpha)
    values = np.round(np.asarray(differences, dtype=float).ravel(), DIGITS)
    folds = len(values) if folds is None else folds
    if not 1 < folds <= len(values) or not np.isfinite(values).all():
        raise InputError("The corrected t-test needs a finite difference for each of at least two folds.")
    mean = values.mean()
    error = np.sqrt(values.var(ddof=1) * (1 / len(values) + 1 / (folds - 1)))
    margin = special.stdtrit(len(values) - 1, 1 - alpha / 2) * error
    if np.ptp(values) > 0:
        p_value = 2 * special.stdtr(len(values) - 1, -abs(mean) / error)
    else:  # no spread, so no t: all that is known is that every fold has the same sign
        p_value = 0.5 ** (folds - 1) if mean else 1.0
    return Difference(float(mean), float(mean - margin), float(mean + margin), float(p_value))


def effective_folds(runs: pd.DataFrame) -> float:
    """The k of a k-fold cross-validation whose training sets overlap as much as those of `runs`.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.

    Returns
    -------
    float
        Infinite for ordinary folds, which need only be counted.
    """
    unknown = runs["split"].isin(["custom", "time"]).astype(float)  # assume halves, to be safe
    ratio = runs["test_train_ratio"].fillna(unknown).max()
    return 1 + 1 / ratio if ratio else np.inf


def fold_difference(differences: pd.Series, alpha: float, most_folds: float) -> Difference:
    """The corrected t-test on differences by (seed, fold), of which some may be undefined.

    Parameters
    ----------
    differences : Series
    alpha : float
        The interval covers 1 − alpha.
    most_folds : float
        From `effective_folds`.

    Returns
    -------
    Difference
    """
    known = differences.dropna()
    folds = min(known.index.get_level_values(-1).nunique(), most_folds)
    return corrected_t_test(known, folds, alpha) if folds > 1 else Difference(known.mean(), *[np.nan] * 3)


def by_fold(runs: pd.DataFrame, column: str, *keys: str) -> pd.Series:
    """The values of `column` in each fold of each run, indexed by `keys` and the fold.

    A run without folds counts as one fold.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    column : str
    *keys : str

    Returns
    -------
    Series
    """
    lists = map(as_fold_values, runs.get(f"fold_{column}", [None] * len(runs)))
    values = [[whole] if folds is None else folds for folds, whole in zip(lists, runs[column], strict=True)]
    lengths = list(map(len, values))
    rows = runs[list(keys)].iloc[np.repeat(np.arange(len(runs)), lengths)]
    index = pd.MultiIndex.from_frame(rows.assign(fold=np.concatenate([np.arange(n) for n in lengths])))
    return pd.Series(np.concatenate(values), index)


def fold_table(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """(seed, fold) × selectors. Classifiers and sizes share their folds, and are averaged within each.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    column : str

    Returns
    -------
    DataFrame
    """
    table = by_fold(runs, column, "fs", "seed").groupby(["seed", "fold", "fs"]).mean().unstack()
    table.attrs["folds"] = effective_folds(runs)  # for the tests, which are given nothing but the table
    return table


def fold_scores(runs: pd.DataFrame, metric: MetricChoice = None) -> pd.DataFrame:
    """Make one dataset's table of folds × selectors.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one dataset and setting.
    metric : str or dict, optional
        As for `dataset_scores`.

    Returns
    -------
    DataFrame
        (seed, fold) × selectors and all features. Classifiers and subset sizes are averaged within a fold.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": "d", "fs": ["a"], "r2": 0.6, "fold_r2": [[0.5, 0.7]]})
    >>> fold_scores(runs)["a"].tolist()
    [0.5, 0.7]
    """
    runs, column = score_column(runs, metric)
    runs = matched(measured(runs, f"fold_{column}"), "fs")
    if runs["block"].nunique() > 1:
        raise InputError("Folds compare methods on one dataset. Choose one, or use compare for several.")
    return all_features_last(fold_table(with_all_features(runs, column), column).rename_axis(columns=None))


def compare_folds(scores: pd.DataFrame, higher_is_better: bool = True) -> pd.DataFrame:
    """Test every pair of methods on one dataset's folds.

    Parameters
    ----------
    scores : DataFrame
        From `fold_scores`.
    higher_is_better : bool
        False for errors and times.

    Returns
    -------
    DataFrame
        Methods × methods, the best mean first: the corrected t-test's p-values, with Holm's correction.

    Examples
    --------
    >>> scores = pd.DataFrame({"a": [0.70, 0.72, 0.69, 0.71], "b": [0.80, 0.81, 0.80, 0.79]})
    >>> compare_folds(scores).round(3).loc["b"].to_dict()
    {'b': 1.0, 'a': 0.002}
    """
    order = list(scores.mean().sort_values(ascending=not higher_is_better, kind="stable").index)
    folds = scores.attrs.get("folds", np.inf)
    p_values = [
        fold_difference(scores[a] - scores[b], 0.05, folds).p_value for a, b in combinations(order, 2)
    ]
    return pair_matrix(holm(p_values), order)


def versus_on_folds(scores: pd.DataFrame, control: str, alpha: float) -> pd.DataFrame:
    """`Comparison.versus` for one dataset's folds, where the effect is the mean difference.

    Parameters
    ----------
    scores : DataFrame
        From `fold_scores`.
    control : str
    alpha : float
        Level of the tests.

    Returns
    -------
    DataFrame
    """
    leads = scores.drop(columns=control).rsub(scores[control], axis=0).round(DIGITS)
    folds = scores.attrs["folds"]
    rows = {
        name: (*wins_ties_losses(lead), *fold_difference(lead, alpha, folds)) for name, lead in leads.items()
    }
    table = pd.DataFrame.from_dict(
        rows, "index", columns=["wins", "ties", "losses", "effect", "low", "high", "p_value"]
    )
    return table.assign(p_value=holm(table["p_value"]), ahead=table["effect"] > 0)


def column_frequency(runs: pd.DataFrame) -> pd.Series:
    """Count how often each selector chose each column.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one setting, with the column `selected`.

    Returns
    -------
    Series
        The share of folds, by dataset, selector, subset size and column, the most often chosen first.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": "d", "fs": ["a"], "selected": [[["x", "y"], ["z", "y"]]]})
    >>> column_frequency(runs)["d", "a", 0].to_dict()
    {'y': 1.0, 'x': 0.5, 'z': 0.5}
    """
    keys = ["dataset", "fs", "subset.value"]
    runs = measured(runs, "selected").drop_duplicates([*keys, "seed"])  # classifiers share the selection
    shares = []
    for key, selections in runs.groupby(keys)["selected"]:
        folds = [fold for own in selections for fold in (literal_eval(own) if isinstance(own, str) else own)]
        shares += [(*key, name, n / len(folds)) for name, n in Counter(chain(*folds)).most_common()]
    return pd.DataFrame(shares, columns=[*keys, "column", "share"]).set_index([*keys, "column"])["share"]
