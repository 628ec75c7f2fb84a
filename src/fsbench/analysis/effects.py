"""What selection does to a metric, by selector, classifier, subset size and task."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from fsbench.analysis.matching import block_means, is_reference, matched
from fsbench.analysis.ranking import MIN_DATASETS
from fsbench.analysis.runs import measured

CHANGE = "balanced_accuracy_change"
# Choices rest on the plain difference: a mean of relative changes follows the worst baseline.
GAIN = "balanced_accuracy_gain"


class TaskDifference(NamedTuple):
    summary: pd.DataFrame
    """For binary and multiclass: datasets, mean, sd, and the t-test's p-value for a mean of zero."""
    z: float
    p_value: float
    welch_p_value: float
    """The same statistic read against Student's t, which holds its level on few datasets."""


def candidates(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs without random picks, unless those are all there is."""
    real = runs[~runs["fs"].isin([name for name in runs["fs"].unique() if is_reference(name)])]
    return runs if real.empty else real


def mean_by(runs: pd.DataFrame, metric: str, *axes: str, across: str = "mean") -> pd.Series:
    """`metric` for each combination of `axes`, on shared cells, with every dataset counting once.

    `across` is how datasets are combined: "mean", "median" or "std".
    """
    return block_means(matched(measured(runs, metric), *axes), metric, list(axes)).agg(across)


def task_difference(runs: pd.DataFrame, metric: str = CHANGE) -> TaskDifference:
    """Two-sample z-test of binary against multiclass datasets, on one mean per dataset.

    Random picks are left out. The p-values are NaN unless each task has enough datasets.
    """
    runs = matched(candidates(measured(runs, metric, "task")), "fs")
    means = runs.groupby(["task", "block"])[metric].mean().groupby("task")
    summary = means.agg(datasets="count", mean="mean", sd="std").reindex(["binary", "multiclass"])
    testable = summary["datasets"] >= MIN_DATASETS
    t = (summary["mean"] / summary["sd"] * np.sqrt(summary["datasets"])).fillna(0).where(testable)
    summary["p_value"] = 2 * stats.t.sf(t.abs(), summary["datasets"] - 1)
    if not testable.all():
        return TaskDifference(summary, np.nan, np.nan, np.nan)
    if not summary[["mean", "sd"]].any(axis=None):
        return TaskDifference(summary, 0.0, 1.0, 1.0)
    moments = summary[["mean", "sd", "datasets"]].to_numpy().ravel()
    z, welch_p_value = stats.ttest_ind_from_stats(*moments, equal_var=False)
    return TaskDifference(summary, float(z), float(2 * stats.norm.sf(abs(z))), float(welch_p_value))
