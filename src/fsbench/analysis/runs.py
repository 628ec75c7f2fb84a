"""The table of runs, checked and brought into the one shape that every analysis expects."""

import numpy as np
import pandas as pd

from fsbench.analysis import names
from fsbench.analysis.scores import GAIN, MERIT, SCORE, MetricChoice, as_floats, scale_of, with_scores
from fsbench.errors import InputError
from fsbench.evaluation.metrics import METRICS
from fsbench.spreadsheet import FORMULA_START

AXES = ["dataset", "fs", "classifier", "subset.value", "seed", *names.NOISES]
CHARACTERISTICS = {
    "n_instances": "Rows",
    "n_features": "Features",
    "n_classes": "Classes",
    "dimensionality": "Features per row",
    "class_balance": "Class balance",
    "class_entropy": "Class entropy",
    "mean_feature_correlation": "Feature correlation",
}

_TEXTS = {"classifier": "the classifier", "status": "finished"}
_TEXTS |= dict.fromkeys(["preprocess", "folds", "subset", "error"], "")
_OPTIONAL_TEXTS = [
    *("dataset", "fs", "task", "split", "metric", "machine", "imported"),
    *("fingerprint", "lineage", "dataset.path", "fs_version", "classifier_version", "fs_default"),
]
_NUMBERS = dict.fromkeys(["seed", "subset.value", *names.NOISES], 0) | {"protocol_version": 1}
_OPTIONAL_NUMBERS = [
    *METRICS,
    *CHARACTERISTICS,
    *("baseline_balanced_accuracy", "balanced_accuracy_change", "recovery", "stability", "validity"),
    *("n_selected", "n_repeats", "n_irrelevant", "test_train_ratio", "time_ms", "fs_runtime_s"),
    *("train_time_s", "baseline_train_time_s", "train_time_change"),
    *("predict_time_s", "baseline_predict_time_s", "predict_time_change"),
]


def tidy(runs: pd.DataFrame, metric: MetricChoice = None) -> pd.DataFrame:
    """Give every variant a name of its own, and find out which runs can be compared, and by what.

    Parameters
    ----------
    runs : DataFrame
        A row per run. Only the columns `dataset` and `fs` are required.
    metric : str or dict, optional
        A metric, or one for each of the tasks "binary", "multiclass" and "regression". A dataset that lacks
        it is judged by the default: the table's column `metric`, or else balanced accuracy or R², or for the
        arena's runs ROC AUC, log loss or RMSE.

    Returns
    -------
    DataFrame
        A copy in which `dataset`, `fs`, `classifier` and `preprocess` are followed by the options in which
        runs of one name differ, and a method by v1, v2, ... if its code changed. Runs on equal content get
        one name, and a cell that they repeat is kept once. The new columns are:

        - `block`, shared by datasets that come from the same data, and `fs_family`, by a selector's variants;
        - `task`, `protocol`, and `setting`, which is the protocol with the noise;
        - `metric` and `metric_value`;
        - `metric_merit`: the value, negated if less is better. For an error in the target's units, such as
          RMSE, it is minus the logarithm, so that a difference of 0.01 is 1% on any dataset;
        - `metric_gain`, the merit less that of all features, and `balanced_accuracy_gain`.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": "d", "fs": "relieff", "fs.n_neighbors": [3, 5], "r2": [0.7, 0.8]})
    >>> tidy(runs)[["fs", "metric"]].to_numpy().tolist()
    [['relieff (n_neighbors=3)', 'r2'], ['relieff (n_neighbors=5)', 'r2']]
    """
    if runs.empty:
        raise InputError("There are no runs to analyse. Make some with `fsbench run`, or widen the filter.")
    if {"block", "setting", MERIT} <= set(runs.columns):
        return runs if metric is None else with_scores(runs, metric)
    runs = _named(_typed(runs.reset_index(drop=True)))
    baseline = runs["baseline_balanced_accuracy"]
    runs["balanced_accuracy_gain"] = runs["balanced_accuracy"] - baseline
    change = runs["balanced_accuracy_gain"] / baseline.where(baseline > 0)
    runs["balanced_accuracy_change"] = runs["balanced_accuracy_change"].fillna(change)
    return with_scores(runs, metric)


def finished(runs: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Those of the tidy `runs` that finished and have all of `columns`; possibly none.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    *columns : str

    Returns
    -------
    DataFrame
    """
    kept = np.logical_and.reduce([runs["status"] == "finished", *(runs[name].notna() for name in columns)])
    return runs if kept.all() else runs[kept]


def measured(
    runs: pd.DataFrame, *columns: str, metric: MetricChoice = None, within: str = "setting"
) -> pd.DataFrame:
    """The finished runs with all of `columns` and any named `metric`, tidied. Refuses several settings.

    Parameters
    ----------
    runs : DataFrame
        Tidy or not.
    *columns : str
    metric : str or dict or None
        As for `tidy`.
    within : str
        The column in which the runs may not differ.

    Returns
    -------
    DataFrame
    """
    runs = tidy(runs, metric)
    if isinstance(metric, str):
        runs = runs[runs["metric"] == metric]
    if unknown := [column for column in columns if column not in runs]:
        raise InputError(f"The runs have no column named {unknown[0]!r}. Check its spelling.")
    if (found := finished(runs, *columns)).empty:
        name = runs["metric"].iloc[0]
        words = {SCORE: name, MERIT: name, GAIN: f"baseline_{name}", f"fold_{MERIT}": f"fold_{name}"}
        lacking = " and ".join(words.get(column, column) for column in columns)
        raise InputError(f"No finished run has {lacking}. Choose runs that measure it.")
    if found[within].nunique() > 1:
        raise InputError(
            f"The runs were made under different settings ({'; '.join(found[within].unique()[:3])}) and "
            f"cannot be averaged. Analyse each group of tidy(runs).groupby({within!r}) apart."
        )
    return found


def check_one_unit(runs: pd.DataFrame, column: str) -> None:
    """Refuse a mean of `column` over datasets on which it has different units.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    column : str
    """
    if column in (SCORE, MERIT, GAIN) and runs["metric"].nunique() > 1:
        raise InputError(
            f"The datasets are judged by {' and '.join(runs['metric'].unique())}, which cannot be averaged. "
            "Choose one with metric=."
        )
    metric = runs["metric"].iloc[0] if column == SCORE else column.removeprefix("baseline_")
    if runs["block"].nunique() > 1 and not metric.endswith("_s") and _is_error(runs, metric):
        raise InputError(
            f"{metric} is in the units of each dataset's target, so its mean over datasets says nothing. "
            f"Use r2, or the column {GAIN!r} of tidy(runs, {metric!r})."
        )


def _is_error(runs: pd.DataFrame, metric: str) -> bool:
    is_score = metric in METRICS or (metric != MERIT and f"baseline_{metric}" in runs)
    return is_score and scale_of(runs, metric).by_ratio


def _typed(runs: pd.DataFrame) -> pd.DataFrame:
    given = runs.reindex(columns=[*_TEXTS, *_OPTIONAL_TEXTS, *_NUMBERS, *_OPTIONAL_NUMBERS])
    for name in ("dataset", "fs"):
        if given[name].isna().any():
            raise InputError(f"Every run needs a value in the column {name!r}. Add it, or drop those runs.")
    texts = given[[*_TEXTS, *_OPTIONAL_TEXTS]].map(names.as_text, na_action="ignore").astype("str")
    texts = texts.apply(lambda text: text.str.replace(f"^'({FORMULA_START})", r"\1", regex=True))
    numbers = given[[*_NUMBERS, *_OPTIONAL_NUMBERS]].apply(as_floats)
    others = runs.drop(columns=given.columns, errors="ignore")
    return pd.concat([others, texts.fillna(_TEXTS), numbers.fillna(_NUMBERS)], axis=1).copy()


def _named(runs: pd.DataFrame) -> pd.DataFrame:
    sources = names.source_ids(runs)
    datasets = names.dataset_names(runs, sources)
    runs["block"], runs["dataset"] = names.block_names(runs, datasets), datasets
    runs["dataset"] = names.edited_dataset_names(runs)
    by_classes = pd.cut(runs["n_classes"], [1, 2, np.inf], labels=["binary", "multiclass"]).astype("str")
    tasks = runs["task"].fillna(by_classes)
    runs["task"] = tasks.fillna(tasks.groupby(runs["dataset"]).transform("first"))
    for axis in ("fs", "classifier"):
        runs[axis] = names.versioned_names(runs, axis)
    runs["fs_family"] = runs["fs"]
    for axis in ("fs", "classifier", "preprocess"):
        runs[axis] = names.variant_names(runs, axis)
    runs["protocol"] = names.protocol_names(runs)
    runs["setting"] = names.setting_names(runs)
    # A cell that was run again after its file had moved would otherwise count twice.
    finished_first = sources.loc[(runs["status"] != "finished").sort_values(kind="stable").index]
    kept_source = finished_first.groupby([runs[axis] for axis in [*AXES, "setting"]]).transform("first")
    return runs[sources == kept_source.sort_index()].copy()
