"""Which metric judges each dataset, and its values on a scale on which they can be compared."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from fsbench.errors import InputError
from fsbench.evaluation.metrics import DEFAULT_METRIC, METRICS, SENSITIVE_METRIC

MetricChoice = str | Mapping[str, str] | None
"""A metric's name, a name for each task, or None for the default."""

# The columns that `tidy` adds. The first two also come with `baseline_` and `fold_` before them.
SCORE = "metric_value"
MERIT = "metric_merit"  # the score, turned so that more is better and a difference is free of any unit
GAIN = "metric_gain"  # the merit less that of all features


class Scale(NamedTuple):
    """How to read a metric.

    Attributes
    ----------
    label : str
        Its name within a sentence.
    larger_is_better : bool
        Its direction.
    by_ratio : bool
        Whether it is an error or a time, in units that differ between datasets, so that only ratios compare.
    """

    label: str
    larger_is_better: bool
    by_ratio: bool


_SCALES = {
    name: Scale(label, larger, tasks == ("regression",) and not larger)
    for name, (label, tasks, larger, *_) in METRICS.items()
} | {
    "fs_runtime_s": Scale("selection time", False, True),
    "train_time_s": Scale("training time", False, True),
    "predict_time_s": Scale("prediction time", False, True),
    "n_selected": Scale("number of features", False, False),
}


def scale_of(runs: pd.DataFrame, metric: str) -> Scale:
    """The scale of one of our metrics, or of a scorer, for which more is better.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    metric : str

    Returns
    -------
    Scale
    """
    if metric in _SCALES:
        return _SCALES[metric]
    # scikit-learn's scorers negate errors, and a regression's errors are in its target's units.
    values = runs.loc[runs["task"] == "regression", metric].dropna()
    return Scale(metric, True, bool(len(values) and (values <= 0).all()))


def with_scores(runs: pd.DataFrame, metric: MetricChoice) -> pd.DataFrame:
    """`runs` with the name of each dataset's metric, and that metric's values under the common names.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    metric : str or dict or None

    Returns
    -------
    DataFrame
    """
    names = _metric_names(runs, metric)
    parts = [_scores(runs, runs.index[names == name], name) for name in names.unique()]
    scores = pd.concat(parts).assign(metric=names)
    return pd.concat([runs.drop(columns=scores.columns, errors="ignore"), scores], axis=1)


def _metric_names(runs: pd.DataFrame, metric: MetricChoice) -> pd.Series:
    """For each block, the first that it has of: the chosen metric, its task's default, and any other."""
    wanted = dict(metric) if isinstance(metric, Mapping) else {}
    if unknown := sorted(wanted.keys() - DEFAULT_METRIC.keys()):
        raise InputError(f"metric: {unknown[0]!r} is not a task. Choose from {', '.join(DEFAULT_METRIC)}.")
    if isinstance(metric, str):
        _check_measured(runs, metric)
    for task, name in wanted.items():
        if (runs["task"] == task).any():
            _check_measured(runs[runs["task"] == task], name)
    blocks = runs.groupby(["setting", "block"], sort=False)
    firsts, counts = blocks[["task", "subset", "metric"]].first(), blocks.count()
    names = []
    for (task, rule, logged), (_, count) in zip(firsts.to_numpy(), counts.iterrows(), strict=True):
        default = (SENSITIVE_METRIC if rule == "arena" else DEFAULT_METRIC).get(task)
        chosen = metric if isinstance(metric, str) else wanted.get(task)
        choices = (chosen, logged, default, *DEFAULT_METRIC.values(), *METRICS, "recovery")
        names.append(next((name for name in choices if count.get(name)), "balanced_accuracy"))
    return blocks.ngroup().map(dict(enumerate(names)))


def _check_measured(runs: pd.DataFrame, metric: str) -> None:
    if metric in runs and runs[metric].notna().any():
        return
    present = [str(name) for name in runs.select_dtypes("number").dropna(axis=1, how="all")]
    scorers = {name for name in present if f"baseline_{name}" in present} - {*_SCALES, SCORE, MERIT}
    scores = [name for name in present if name in (*METRICS, "recovery", *scorers)]
    close = [] if metric in METRICS else get_close_matches(metric, present, 1)
    advice = f"Did you mean {close[0]}?" if close else f"They have {', '.join(scores) or 'no score'}."
    raise InputError(f"No finished run has {metric}. {advice}")


def _scores(runs: pd.DataFrame, rows: pd.Index, metric: str) -> pd.DataFrame:
    sources = [metric, f"baseline_{metric}"]
    given = runs.reindex(rows, columns=[*sources, *(f"fold_{source}" for source in sources)])
    values = pd.DataFrame({source: as_floats(given[source]) for source in sources})
    scale = scale_of(runs, metric)
    # An error of exactly 0 has no logarithm.
    least = 1e-9 * values.abs().max(axis=1).groupby(runs["dataset"]).transform("max").replace(0, 1)

    def merit(score: np.ndarray, floor: np.ndarray) -> np.ndarray:
        if scale.by_ratio:
            return -np.log(np.maximum(np.abs(score), floor))
        return score if scale.larger_is_better else -score

    columns: dict[str, object] = {}
    for prefix in ("", "baseline_"):
        folds = [as_fold_values(value) for value in given[f"fold_{prefix}{metric}"]]
        merits = [own if own is None else merit(own, floor) for own, floor in zip(folds, least, strict=True)]
        columns |= {
            prefix + SCORE: values[prefix + metric],
            prefix + MERIT: merit(values[prefix + metric], least),
            f"fold_{prefix}{SCORE}": pd.Series(folds, rows, dtype=object),
            f"fold_{prefix}{MERIT}": pd.Series(merits, rows, dtype=object),
        }
    scores = pd.DataFrame(columns)
    return scores.assign(**{GAIN: scores[MERIT] - scores[f"baseline_{MERIT}"]}, by_ratio=scale.by_ratio)


def as_floats(column: pd.Series) -> pd.Series:
    """A column of a user's table as finite numbers or NaN.

    Parameters
    ----------
    column : Series

    Returns
    -------
    Series
    """
    try:
        numbers = column.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The column {column.name!r} must hold numbers: {error}.") from error
    return numbers.where(np.isfinite(numbers))


def as_fold_values(value: object) -> np.ndarray | None:
    """A run's value for each fold, from a list or from its text in a CSV file.

    Parameters
    ----------
    value : object

    Returns
    -------
    ndarray or None
    """
    listed = value.strip("[]").split(",") if isinstance(value, str) else value
    try:
        return np.array(listed, dtype=float) if pd.api.types.is_list_like(listed) else None
    except ValueError as error:
        raise InputError(f"A fold_ column must hold lists of numbers: {error}.") from error
