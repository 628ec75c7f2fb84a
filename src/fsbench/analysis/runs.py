"""The table of runs, checked and brought into the one shape that every analysis expects."""

import json

import numpy as np
import pandas as pd

from fsbench.analysis import labels
from fsbench.errors import InputError
from fsbench.spreadsheet import FORMULA_START

# Each metric that is ranked, and whether more of it is better.
HIGHER_IS_BETTER = {
    "balanced_accuracy": True,
    "balanced_accuracy_change": True,
    "recovery": True,
    "stability": True,
    "fs_runtime_s": False,
}
CHARACTERISTICS = {
    "n_instances": "Rows",
    "n_features": "Features",
    "n_classes": "Classes",
    "dimensionality": "Features per row",
    "class_balance": "Class balance",
    "class_entropy": "Class entropy",
    "mean_feature_correlation": "Feature correlation",
}
FOLD_COLUMNS = ["fold_balanced_accuracy", "fold_baseline_balanced_accuracy"]

_TEXT_DEFAULTS = {
    "dataset": None,
    "fs": None,
    "classifier": "the classifier",
    "preprocess": "",
    "subset": "",
    "status": "finished",
    "error": "",
    "machine": None,
    "fingerprint": None,
}
_ZERO_BY_DEFAULT = ["seed", "subset.value", *labels.NOISES]
_NUMBERS = [
    *_ZERO_BY_DEFAULT,
    *HIGHER_IS_BETTER,
    *CHARACTERISTICS,
    *("folds", "n_selected", "n_repeats", "n_irrelevant", "baseline_balanced_accuracy"),
    *("train_time_s", "baseline_train_time_s", "train_time_change"),
    *("predict_time_s", "baseline_predict_time_s", "predict_time_change"),
]
_ADDED = ["block", "task", "protocol", "setting"]


def tidy(runs: pd.DataFrame) -> pd.DataFrame:
    """A copy of `runs` with every known column present and every variant under a name of its own.

    Only `dataset` and `fs` are required. `dataset`, `fs`, `classifier` and `preprocess` gain the options
    in which same-named runs differ. The new columns are `block` (shared by datasets with the same
    content), `task` ("binary" or "multiclass"), `protocol`, `setting` (the protocol with the noise) and
    `balanced_accuracy_gain` (the plain difference from the baseline).
    """
    if runs.empty:
        raise InputError("There are no runs to analyse. Make some with `fsbench run`, or widen the filter.")
    if set(_ADDED) <= set(runs.columns):
        return runs
    runs = _typed(runs.reset_index(drop=True))
    for axis in ("dataset", "fs", "classifier", "preprocess"):
        runs[axis] = labels.variant_names(runs, axis)
    runs["block"] = labels.block_names(runs)
    runs["dataset"] = labels.version_names(runs)
    classes = runs.groupby("block")["n_classes"].transform("max")
    runs["task"] = pd.cut(classes, [1, 2, np.inf], labels=["binary", "multiclass"]).astype("str")
    runs["protocol"] = labels.protocol_names(runs)
    runs["setting"] = labels.setting_names(runs)

    baseline = runs["baseline_balanced_accuracy"]
    runs["balanced_accuracy_gain"] = runs["balanced_accuracy"] - baseline
    change = runs["balanced_accuracy_gain"] / baseline.where(baseline > 0)
    runs["balanced_accuracy_change"] = runs["balanced_accuracy_change"].fillna(change)
    return runs


def finished(runs: pd.DataFrame, *metrics: str) -> pd.DataFrame:
    """Those of the tidy `runs` that finished and have all of `metrics`; possibly none."""
    return runs[(runs["status"] == "finished") & runs[list(metrics)].notna().all(axis=1)]


def measured(runs: pd.DataFrame, *metrics: str, within: str = "setting") -> pd.DataFrame:
    """The finished runs with all of `metrics`, tidied. Refuses runs that must not be averaged."""
    runs = tidy(runs)
    if unknown := [metric for metric in metrics if metric not in runs]:
        raise InputError(f"The runs have no column named {unknown[0]!r}. Check its spelling.")
    runs = finished(runs, *metrics)
    if runs.empty:
        raise InputError(f"No finished run has {' and '.join(metrics)}. Choose runs that measure it.")
    if runs[within].nunique() > 1:
        raise InputError(
            f"The runs were made under different settings ({'; '.join(runs[within].unique()[:3])}) and "
            f"cannot be averaged. Analyse each group of tidy(runs).groupby({within!r}) apart."
        )
    return runs


def _typed(runs: pd.DataFrame) -> pd.DataFrame:
    given = runs.reindex(columns=[*_TEXT_DEFAULTS, *_NUMBERS, *FOLD_COLUMNS])
    for name in ("dataset", "fs"):
        if given[name].isna().any():
            raise InputError(f"Every run needs a value in the column {name!r}. Add it, or drop those runs.")
    columns = {}
    for name, default in _TEXT_DEFAULTS.items():
        text = given[name].map(labels.as_text, na_action="ignore").astype("str")
        text = text.str.replace(f"^'({FORMULA_START})", r"\1", regex=True)
        columns[name] = text if default is None else text.fillna(default)
    for name in _NUMBERS:
        try:
            numbers = given[name].astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(f"The column {name!r} must hold numbers: {error}.") from error
        numbers = numbers.where(np.isfinite(numbers))
        columns[name] = numbers.fillna(0) if name in _ZERO_BY_DEFAULT else numbers
    for name in FOLD_COLUMNS:
        columns[name] = given[name].map(_fold_list)
    return pd.concat([runs.drop(columns=list(columns), errors="ignore"), pd.DataFrame(columns)], axis=1)


def _fold_list(value: object) -> list[float] | None:
    values = np.asarray(json.loads(value) if isinstance(value, str) else value, dtype=object)
    return values.astype(float).tolist() if values.ndim else None
