"""What selection costs in time, what drives that cost, and when it pays."""

import numpy as np
import pandas as pd

from fsbench.analysis.effects import GAIN
from fsbench.analysis.matching import ALL_FEATURES, block_means, dataset_scores, matched
from fsbench.analysis.runs import CHARACTERISTICS, measured

SIZES = ["n_instances", "n_features", "n_classes"]
BREAK_EVEN_NEEDS = ["fs_runtime_s", "train_time_s", "baseline_train_time_s"]
PARETO_NEEDS = [*BREAK_EVEN_NEEDS, GAIN]
SPARE_DATASETS = 4  # beyond the number of coefficients, before an exponent is worth fitting


def _times_and_traits(runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Per dataset: each selector's time, and the characteristics that are known and vary."""
    runs = measured(runs, "fs_runtime_s")
    times = dataset_scores(runs, "fs_runtime_s")
    traits = runs.groupby("block")[list(CHARACTERISTICS)].mean().loc[times.index].dropna(axis=1, how="all")
    return times, traits.loc[:, traits.nunique() > 1]


def time_drivers(runs: pd.DataFrame) -> pd.DataFrame:
    """Selectors × dataset characteristics: Spearman's correlation with selection time across datasets."""
    times, traits = _times_and_traits(runs)
    both = pd.concat({"time": times, "trait": traits}, axis=1).corr("spearman")
    return (
        both.loc["time"]
        .reindex(columns=[("trait", name) for name in traits])
        .set_axis(traits.columns, axis=1)
    )


def growth_exponents(runs: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """Fit time ∝ rows^a × features^b × classes^c for each selector, by least squares on the logarithms.

    One row per selector and size: exponent, its 1 − alpha interval (low, high) and the fit's r_squared.
    Empty when the datasets are too few, or their sizes move in step so that no fit can tell them apart.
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
    """Selectors × classifiers: the fits after which saved training time has paid for selection.

    The median over datasets; infinite where the selected features mostly train no faster.
    """
    runs = matched(measured(runs, *BREAK_EVEN_NEEDS), "fs")
    means = runs.groupby(["fs", "classifier", "block"])[BREAK_EVEN_NEEDS].mean()
    saving = means["baseline_train_time_s"] - means["train_time_s"]
    fits = np.ceil((means["fs_runtime_s"] / saving).round(9)).clip(lower=1).where(saving > 0, np.inf)
    return fits.groupby(["fs", "classifier"]).agg(_upper_median).unstack()


def _upper_median(values: pd.Series) -> float:
    return values.sort_values().iloc[len(values) // 2]  # interpolating towards infinity has no meaning


def pareto_front(runs: pd.DataFrame) -> pd.DataFrame:
    """Accuracy against time for each classifier, selector and subset size, and for all features.

    `relative_time` is selecting, training and predicting once over training and predicting on all features
    (geometric mean over datasets). `on_front` marks what nothing else beats on both counts.
    """
    runs = measured(runs, *PARETO_NEEDS)
    spent = runs[["fs_runtime_s", "train_time_s", "predict_time_s"]].sum(axis=1)
    baseline = runs[["baseline_train_time_s", "baseline_predict_time_s"]].sum(axis=1)
    runs = runs.assign(log_time=np.log(spent.clip(lower=1e-9) / baseline.clip(lower=1e-9)))
    fronts = {name: _front(matched(own, "fs", "subset.value")) for name, own in runs.groupby("classifier")}
    return pd.concat(fronts, names=["classifier", None]).reset_index(level=0).reset_index(drop=True)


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
