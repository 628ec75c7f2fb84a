"""How a metric holds up as labels are corrupted or irrelevant features are dropped."""

import pandas as pd

from fsbench.analysis.labels import NOISES
from fsbench.analysis.matching import ALL_FEATURES, matched
from fsbench.analysis.runs import measured
from fsbench.errors import InputError

ALL_DATASETS = "All datasets"


def noise_curves(
    runs: pd.DataFrame, noise: str, metric: str = "recovery", groups: pd.Series | dict | None = None
) -> pd.DataFrame:
    """Mean `metric` as (subset size, group, selector) × noise levels, on the cells that all levels share.

    `noise` is "noise.labels" or "noise.drop_irrelevant"; `groups` maps datasets to group numbers.
    """
    if noise not in NOISES:
        raise InputError(f"noise must be one of {list(NOISES)}; got {noise!r}.")
    runs = measured(runs, metric, within="protocol")
    for other in NOISES.keys() - {noise}:
        if runs[other].nunique() > 1:
            raise InputError(f"The runs also differ in {other}. Choose one level of it first.")
    runs = matched(runs, noise, "fs")
    if metric == "balanced_accuracy" and runs["baseline_balanced_accuracy"].notna().all():
        baseline = runs.assign(fs=ALL_FEATURES, balanced_accuracy=runs["baseline_balanced_accuracy"])
        runs = pd.concat([runs, baseline], ignore_index=True)
    means = runs.groupby(["subset.value", "fs", noise, "block"], as_index=False)[metric].mean()
    views = [means.assign(group=ALL_DATASETS)]
    if groups is not None:
        names = {dataset: f"Group {number}" for dataset, number in dict(groups).items()}
        views.append(means.assign(group=means["block"].map(names)))
    return pd.concat(views).pivot_table(metric, index=["subset.value", "group", "fs"], columns=noise)


def noise_table(curves: pd.DataFrame) -> pd.DataFrame:
    """`noise_curves` summed up as (subset size, selector) × ("mean" or "sd" across the levels, group)."""
    return pd.DataFrame({"mean": curves.mean(axis=1), "sd": curves.std(axis=1)}).unstack("group")
