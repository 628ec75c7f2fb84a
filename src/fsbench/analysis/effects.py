"""How a metric depends on the task, and on noise in the data."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from fsbench.analysis.matching import candidates, matched, with_all_features
from fsbench.analysis.names import NOISES
from fsbench.analysis.ranking import MIN_DATASETS
from fsbench.analysis.runs import check_one_unit, measured
from fsbench.analysis.scores import GAIN
from fsbench.errors import InputError
from fsbench.evaluation.metrics import METRICS

ALL_DATASETS = "All datasets"


class TaskDifference(NamedTuple):
    """The result of `task_difference`. The p-values are NaN unless each task has five datasets.

    Attributes
    ----------
    summary : DataFrame
        For binary and multiclass: datasets, mean, sd, and the t-test's p-value for a mean of zero.
    z, p_value : float
        The two-sample z-test.
    welch_p_value : float
        The same statistic read against Student's t, which holds its level on few datasets.
    """

    summary: pd.DataFrame
    z: float
    p_value: float
    welch_p_value: float


def task_difference(runs: pd.DataFrame, metric: str = "balanced_accuracy_change") -> TaskDifference:
    """Test whether selection does the same to binary and to multiclass datasets.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one setting. Random picks are left out.
    metric : str
        A column of `tidy(runs)`. For a score such as "roc_auc", its gain over all features is taken.

    Returns
    -------
    TaskDifference
        The test, on one mean per dataset.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": range(10), "fs": "a", "n_classes": [2, 3] * 5, "baseline_mcc": 0.5})
    >>> runs["mcc"] = [0.5, 0.3, 0.6, 0.2, 0.5, 0.3, 0.5, 0.4, 0.6, 0.3]
    >>> task_difference(runs, "mcc").summary["mean"].round(2).to_dict()
    {'binary': 0.04, 'multiclass': -0.2}
    """
    column, score = (GAIN, metric) if metric in METRICS else (metric, None)
    runs = measured(runs, column, "task", metric=score)
    runs = matched(candidates(runs), "fs").query("task != 'regression'")
    check_one_unit(runs, column)
    means = runs.groupby(["task", "block"])[column].mean().groupby("task")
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


def noise_curves(
    runs: pd.DataFrame, noise: str, metric: str = "recovery", groups: pd.Series | dict | None = None
) -> pd.DataFrame:
    """Average a metric at each level of noise, on the cells that all levels share.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one protocol and one level of the other noise.
    noise : {"noise.labels", "noise.drop_irrelevant"}
        The noise whose levels are compared.
    metric : str
        A column of `tidy(runs)`.
    groups : Series or dict, optional
        Each dataset's group number, for a curve per group beside that of all datasets.

    Returns
    -------
    DataFrame
        (subset size, group, selector) × noise levels.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": "d", "fs": "a", "noise.labels": [0, 0.5], "recovery": [1, 0.5]})
    >>> noise_curves(runs, "noise.labels").iloc[0].to_dict()
    {0.0: 1.0, 0.5: 0.5}
    """
    if noise not in NOISES:
        raise InputError(f"noise must be one of {list(NOISES)}; got {noise!r}.")
    runs = measured(runs, metric, within="protocol")
    check_one_unit(runs, metric)
    for other in NOISES.keys() - {noise}:
        if runs[other].nunique() > 1:
            raise InputError(f"The runs also differ in {other}. Choose one level of it first.")
    runs = with_all_features(matched(runs, noise, "fs"), metric)
    means = runs.groupby(["subset.value", "fs", noise, "block"], as_index=False)[metric].mean()
    views = [means.assign(group=ALL_DATASETS)]
    if groups is not None:
        names = {dataset: f"Group {number}" for dataset, number in dict(groups).items()}
        views.append(means.assign(group=means["block"].map(names)))
    return pd.concat(views).pivot_table(metric, index=["subset.value", "group", "fs"], columns=noise)


def noise_table(curves: pd.DataFrame) -> pd.DataFrame:
    """Sum up noise curves across their levels.

    Parameters
    ----------
    curves : DataFrame
        From `noise_curves`.

    Returns
    -------
    DataFrame
        (subset size, selector) × ("mean" or "sd", group).

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": "d", "fs": "a", "noise.labels": [0, 0.5], "recovery": [1, 0.5]})
    >>> noise_table(noise_curves(runs, "noise.labels"))["mean"].iloc[0].to_dict()
    {'All datasets': 0.75}
    """
    return pd.DataFrame({"mean": curves.mean(axis=1), "sd": curves.std(axis=1)}).unstack("group")
