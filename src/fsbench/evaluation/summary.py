"""From the folds of one cell to its metrics."""

from collections.abc import Sequence
from math import isnan, nan
from statistics import fmean, median, mode
from typing import NamedTuple

from .metrics import recovery, stability
from .problem import Problem
from .scoring import Fit

# The relative changes against the baseline: the name, what it compares, and the sign of a gain.
CHANGES = [
    ("balanced_accuracy_change", "balanced_accuracy", 1),
    ("train_time_change", "train_time_s", -1),
    ("predict_time_change", "predict_time_s", -1),
]


class FoldResult(NamedTuple):
    """One cell's result in one fold.

    Attributes
    ----------
    machine : str
        Where it was timed.
    order : tuple of int
        The selected columns, best first.
    fs_runtime_s : float
    target, baseline : Fit or None
        The classifier on the selected columns, and on all.
    """

    machine: str
    order: tuple[int, ...]
    fs_runtime_s: float
    target: Fit | None = None
    baseline: Fit | None = None


class Summary(NamedTuple):
    """One cell's result over all folds.

    Attributes
    ----------
    metrics : dict
        Medians of times and means of the rest. What is undefined is left out.
    per_fold : dict
        Each fold's value of every score and time, and NaN where it is undefined.
    machine : str
        The machine that ran most folds. All times are its own, so that no ratio mixes two machines.
    """

    metrics: dict[str, float]
    per_fold: dict[str, list[float]]
    machine: str


def summarise(problem: Problem, folds: Sequence[FoldResult]) -> Summary:
    """Combine the folds of one cell.

    Parameters
    ----------
    problem : Problem
    folds : sequence of FoldResult
        One for each of its folds.

    Returns
    -------
    Summary
    """
    machine, dataset = mode(fold.machine for fold in folds), problem.dataset
    per_fold: dict[str, list[float]] = {}
    times = {"fs_runtime_s": [fold.fs_runtime_s for fold in folds]}
    for prefix, role in (("", "target"), ("baseline_", "baseline")):
        if all(fits := [getattr(fold, role) for fold in folds]):
            per_fold |= {prefix + name: each.tolist() for name, each in problem.scoring.combine(fits).items()}
            for name in ("train_time_s", "predict_time_s"):
                times[prefix + name] = [getattr(fit, name) for fit in fits]
    for name, seconds in times.items():
        per_fold[name] = [
            s if fold.machine == machine else nan for s, fold in zip(seconds, folds, strict=True)
        ]
    if dataset.truth is not None:
        found = [recovery(fold.order, dataset.truth) for fold in folds]
        per_fold |= {name: [each[name] for each in found] for name in found[0]}

    metrics = {
        name: (median if name in times else fmean)([value for value in values if not isnan(value)])
        for name, values in per_fold.items()
    }
    for name, figure, gain in CHANGES:
        if baseline := metrics.get(f"baseline_{figure}"):
            metrics[name] = (gain * metrics[figure] - gain * baseline) / baseline
    metrics["n_selected"] = fmean(len(fold.order) for fold in folds)
    if problem.folds.trains is not None:
        metrics["test_train_ratio"] = problem.test_train_ratio
    if (index := stability([fold.order for fold in folds], dataset.X.shape[1])) is not None:
        metrics["stability"] = index
    return Summary(metrics, per_fold, machine)
