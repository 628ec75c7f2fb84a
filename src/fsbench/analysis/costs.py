"""What selection costs in time, what drives that cost, and when it pays."""

import numpy as np
import pandas as pd

from fsbench.analysis.folds import compare_folds, fold_table
from fsbench.analysis.matching import ALL_FEATURES, block_means, dataset_scores, matched, with_all_features
from fsbench.analysis.ranking import compare
from fsbench.analysis.runs import CHARACTERISTICS, check_one_unit, measured
from fsbench.analysis.scores import GAIN, MERIT, MetricChoice

# How many times as long the slower of two must take. Caches, clock speed and other programs shift all the
# folds of a run alike, where no test on them can see it, and shift short times the most.
MARGIN_ACROSS_DATASETS, MARGIN_ON_FOLDS = 1.5, 2
LEAST_GAP_ON_FOLDS = 0.001  # seconds
SIZES = ["n_instances", "n_features", "n_classes"]
BREAK_EVEN_NEEDS = ["fs_runtime_s", "train_time_s", "baseline_train_time_s"]
SPARE_DATASETS = 4  # beyond the number of coefficients, before an exponent is worth fitting


def quicker(runs: pd.DataFrame, metric: str = "fs_runtime_s", alpha: float = 0.05) -> pd.DataFrame:
    """Test which selectors are quicker than which.

    One is quicker if it is ahead across the datasets, by the tests of `compare` on the logarithms, and the
    other takes 1.5 times as long. With too few datasets for Wilcoxon's test, it is also if it is ahead on
    the folds of every one of them, and the other takes twice as long and a millisecond longer. Selectors
    that were timed on different machines are not compared.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one setting.
    metric : {"fs_runtime_s", "train_time_s", "predict_time_s"}
        The time. For the last two, all features is compared as well.
    alpha : float
        Level of the tests.

    Returns
    -------
    DataFrame
        Selectors × selectors, the quickest first: whether the row's is shown to be quicker than the column's.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": np.repeat(range(9), 3), "fs": list("abc") * 9})
    >>> quicker(runs.assign(fs_runtime_s=[1, 1.1, 5] * 9)).loc["a"].to_dict()
    {'a': False, 'b': False, 'c': True}
    """
    runs = with_all_features(matched(measured(runs, MERIT, metric=metric), "fs"), MERIT)
    merits = block_means(runs, MERIT, ["fs"])
    order = merits.mean().sort_values(ascending=False, kind="stable").index
    if len(order) == 1:
        return pd.DataFrame(False, order, order)

    def by_a_margin(table: pd.DataFrame, ratio: float, gap: float = 0) -> np.ndarray:
        seconds = np.exp(-table[order].mean().to_numpy())
        return np.less_equal.outer(np.maximum(seconds * ratio, seconds + gap), seconds)

    def on_folds(table: pd.DataFrame) -> pd.DataFrame:
        large = by_a_margin(table, MARGIN_ON_FOLDS, LEAST_GAP_ON_FOLDS)
        return (compare_folds(table).loc[order, order] < alpha) & large

    result = compare(merits, alpha)
    shown = result.ahead.loc[order, order] & by_a_margin(merits, MARGIN_ACROSS_DATASETS)
    if len(merits) < result.datasets_needed:
        shown |= np.all([on_folds(fold_table(own, MERIT)) for _, own in runs.groupby("block")], axis=0)
    machines = timing_machines(runs)[order].to_numpy()
    return shown & np.equal.outer(machines, machines)


def timing_machines(runs: pd.DataFrame) -> pd.Series:
    """Where each selector was timed, as a set of (dataset, machine).

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.

    Returns
    -------
    Series
    """
    places = pd.Series(list(zip(runs["block"], runs["machine"].fillna(""), strict=True)), runs.index)
    return places.groupby(runs["fs"]).agg(frozenset)


def _times_and_traits(runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Per dataset: each selector's time, and the characteristics that are known and vary."""
    runs = measured(runs, "fs_runtime_s")
    times = dataset_scores(runs, "fs_runtime_s")
    traits = runs.groupby("block")[list(CHARACTERISTICS)].mean().loc[times.index].dropna(axis=1, how="all")
    return times, traits.loc[:, traits.nunique() > 1]


def time_drivers(runs: pd.DataFrame) -> pd.DataFrame:
    """Find the characteristics of datasets that selection time follows.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one setting.

    Returns
    -------
    DataFrame
        Selectors × characteristics: Spearman's correlation with selection time across datasets.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": list("def"), "fs": "a", "n_features": [5, 50, 500]})
    >>> time_drivers(runs.assign(fs_runtime_s=[1, 2, 9])).loc["a"].to_dict()
    {'n_features': 1.0}
    """
    times, traits = _times_and_traits(runs)
    both = pd.concat({"time": times, "trait": traits}, axis=1).corr("spearman")
    return (
        both.loc["time"]
        .reindex(columns=[("trait", name) for name in traits])
        .set_axis(traits.columns, axis=1)
    )


def growth_exponents(runs: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """Fit time ∝ rows^a × features^b × classes^c for each selector, by least squares on the logarithms.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one setting.
    alpha : float
        The intervals cover 1 − alpha.

    Returns
    -------
    DataFrame
        For each selector and size: the `exponent`, its interval from `low` to `high`, and `r_squared`.
        Empty when the datasets are too few, or their sizes move in step so that no fit can tell them apart.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": range(6), "fs": "a", "n_instances": [1, 2, 3, 4, 5, 6]})
    >>> growth_exponents(runs.assign(fs_runtime_s=runs["n_instances"] ** 2))["exponent"].round(2).tolist()
    [2.0]
    """
    from statsmodels.regression.linear_model import OLS  # a second to import; only this needs it

    times, traits = _times_and_traits(runs)
    sizes = np.log(traits.filter(SIZES).dropna(axis=1))
    design = sizes.assign(constant=1.0)
    columns = ["fs", "size", "exponent", "low", "high", "r_squared"]
    rows = []
    for selector, seconds in times.items():
        known = design[seconds > 0]
        if len(known) < design.shape[1] + SPARE_DATASETS or np.linalg.matrix_rank(known) < design.shape[1]:
            continue
        if seconds[known.index].nunique() == 1:
            continue
        fit = OLS(np.log(seconds[known.index]), known).fit()
        bounds = fit.conf_int(alpha)
        rows += [(selector, size, fit.params[size], *bounds.loc[size], fit.rsquared) for size in sizes]
    return pd.DataFrame(rows, columns=columns).set_index(["fs", "size"])


def break_even(runs: pd.DataFrame) -> pd.DataFrame:
    """Count the fits after which the training time saved has paid for selection.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one setting.

    Returns
    -------
    DataFrame
        Selectors × classifiers: the median over datasets; infinite where training is mostly no faster.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": ["d"], "fs": "a", "classifier": "lda", "fs_runtime_s": 10})
    >>> break_even(runs.assign(train_time_s=1, baseline_train_time_s=3))["lda"].to_dict()
    {'a': 5.0}
    """
    runs = matched(measured(runs, *BREAK_EVEN_NEEDS), "fs")
    means = runs.groupby(["fs", "classifier", "block"])[BREAK_EVEN_NEEDS].mean()
    saving = means["baseline_train_time_s"] - means["train_time_s"]
    fits = np.ceil((means["fs_runtime_s"] / saving).round(9)).clip(lower=1).where(saving > 0, np.inf)
    return fits.groupby(["fs", "classifier"]).agg(_upper_median).unstack()


def _upper_median(values: pd.Series) -> float:
    return values.sort_values().iloc[len(values) // 2]  # interpolating towards infinity has no meaning


def pareto_front(runs: pd.DataFrame, metric: MetricChoice = None) -> pd.DataFrame:
    """Set the gain in score against time, for each classifier, selector and subset size.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one setting.
    metric : str or dict, optional
        As for `tidy`, except that a name keeps only the datasets that have it.

    Returns
    -------
    DataFrame
        `relative_time` is selecting, training and predicting once over training and predicting on all
        features (the geometric mean over datasets). The mean gain is in `balanced_accuracy_gain`, or in the
        like for another metric. `on_front` marks what nothing else beats on both counts.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": "d", "fs": ["a", "b"], "r2": [0.9, 0.7], "baseline_r2": 0.8})
    >>> runs = runs.assign(fs_runtime_s=1, train_time_s=1, baseline_train_time_s=4)
    >>> pareto_front(runs).query("on_front")["fs"].tolist()
    ['a']
    """
    runs = measured(runs, *BREAK_EVEN_NEEDS, GAIN, metric=metric)
    check_one_unit(runs, GAIN)
    spent = runs[["fs_runtime_s", "train_time_s", "predict_time_s"]].sum(axis=1)
    baseline = runs[["baseline_train_time_s", "baseline_predict_time_s"]].sum(axis=1)
    runs = runs.assign(log_time=np.log(spent.clip(lower=1e-9) / baseline.clip(lower=1e-9)))
    fronts = {name: _front(matched(own, "fs", "subset.value")) for name, own in runs.groupby("classifier")}
    points = pd.concat(fronts, names=["classifier", None]).reset_index(level=0).reset_index(drop=True)
    return points.rename(columns={GAIN: f"{runs['metric'].iloc[0]}_gain"})


def _front(runs: pd.DataFrame) -> pd.DataFrame:
    options = ["fs", "subset.value"]
    points = pd.DataFrame(
        {
            "relative_time": np.exp(block_means(runs, "log_time", options).mean()),
            GAIN: block_means(runs, GAIN, options).mean(),
        }
    ).reset_index()
    points.loc[len(points)] = [ALL_FEATURES, np.nan, 1.0, 0.0]
    points = points.sort_values(["relative_time", GAIN], ascending=[True, False])
    return points.assign(on_front=points[GAIN] > points[GAIN].cummax().shift(fill_value=-np.inf))
