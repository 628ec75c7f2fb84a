"""From the folds of one cell to its metrics."""

from collections.abc import Sequence
from statistics import fmean, median, mode
from typing import NamedTuple

import numpy as np

from .fold import Fit
from .metrics import recovery, stability


class FoldResult(NamedTuple):
    machine: str
    order: tuple[int, ...]
    fs_runtime_s: float
    target: Fit | None = None
    baseline: Fit | None = None

    def figures(self) -> dict[str, float]:
        figures = {"fs_runtime_s": self.fs_runtime_s}
        if self.target and self.baseline:
            figures |= self.target._asdict()
            figures |= {f"baseline_{name}": value for name, value in self.baseline._asdict().items()}
        return figures


def timing_machine(folds: Sequence[FoldResult]) -> str:
    """Times come from the machine that ran most of the folds, so that no ratio mixes two machines."""
    return mode(fold.machine for fold in folds)


def summarise(folds: Sequence[FoldResult], n_features: int, truth: np.ndarray | None) -> dict[str, float]:
    """Medians of times and means of the rest. A metric that is undefined is left out."""
    machine = timing_machine(folds)
    everywhere = [fold.figures() | ({} if truth is None else recovery(fold.order, truth)) for fold in folds]
    timed = [figures for figures, fold in zip(everywhere, folds, strict=True) if fold.machine == machine]
    metrics = {
        name: median(f[name] for f in timed) if name.endswith("_s") else fmean(f[name] for f in everywhere)
        for name in everywhere[0]
    }
    for name, figure, gain in [
        ("balanced_accuracy_change", "balanced_accuracy", 1),
        ("train_time_change", "train_time_s", -1),
        ("predict_time_change", "predict_time_s", -1),
    ]:
        if baseline := metrics.get(f"baseline_{figure}"):
            metrics[name] = (gain * metrics[figure] - gain * baseline) / baseline
    metrics["n_selected"] = len(folds[0].order)
    if (index := stability([fold.order for fold in folds], n_features)) is not None:
        metrics["stability"] = index
    return metrics
