"""A recommendation, and what may honestly be said about it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from fsbench.analysis.folds import Difference, corrected_t_test

from .nested import Searched
from .search import Trial, choose
from .space import KEEP_ALL


@dataclass(frozen=True)
class Recommendation:
    """``model`` is fitted on all rows. The accuracies are those of the whole procedure on outer folds."""

    names: list[str]
    outer: list[Searched]
    final: Searched
    chance: float
    model: Pipeline

    @cached_property
    def choice(self) -> Trial:
        return choose(self.final.trials)

    @property
    def fs(self) -> str:
        """The selector's name, or "all" if everything is kept."""
        return self.choice.candidate.fs

    @property
    def features(self) -> list[str]:
        """The columns to keep, best first."""
        return [self.names[column] for column in self.final.columns]

    @property
    def n_features(self) -> int:
        return len(self.final.columns)

    @property
    def balanced_accuracy(self) -> float:
        return float(self._held_out[0].mean())

    @property
    def baseline_balanced_accuracy(self) -> float:
        return float(self._held_out[1].mean())

    @property
    def interval(self) -> tuple[float, float]:
        """95%, corrected for the overlap of the folds."""
        return _interval(self._held_out[0])

    @property
    def change(self) -> Difference:
        return corrected_t_test(self._held_out[0] - self._held_out[1])

    @property
    def beats_chance(self) -> bool:
        return self.interval[0] > self.chance

    @property
    def frequency(self) -> pd.Series:
        """The share of outer folds whose own search chose each column."""
        counts = Counter(column for fold in self.outer for column in fold.columns)
        place = {column: position for position, column in enumerate(self.final.columns)}
        order = sorted(
            range(len(self.names)), key=lambda column: (-counts[column], place.get(column, len(place)))
        )
        return pd.Series(
            {self.names[column]: counts[column] / len(self.outer) for column in order}, name="frequency"
        )

    @cached_property
    def _held_out(self) -> np.ndarray:
        return np.array([fold.held_out for fold in self.outer]).T

    @property
    def verdict(self) -> list[str]:
        candidate, (low, high), change = self.choice.candidate, self.interval, self.change
        options = ", ".join(f"{name}={value}" for name, value in candidate.options)
        advice = (
            f"Keep all {len(self.names)} columns for {candidate.classifier}: no smaller subset did as well."
            if self.fs == KEEP_ALL
            else f"Keep {self.n_features} of {len(self.names)} columns for {candidate.classifier}, "
            f"chosen by {self.fs}{f' ({options})' if options else ''}."
        )
        estimate = (
            f"On rows that the search never saw, balanced accuracy is {self.balanced_accuracy:.3f} "
            f"(95% interval {low:.3f} to {high:.3f}), against {self.baseline_balanced_accuracy:.3f} "
            "with all columns."
        )
        points = "{:+.1f} points (95% interval {:+.1f} to {:+.1f})".format(*(100 * x for x in change[:3]))
        if not self.beats_chance and _interval(self._held_out[1])[0] <= self.chance:
            warning = (
                f"Nothing beats chance ({self.chance:.3f}) on this table, so do not rely on these columns."
            )
            return [warning, advice, estimate]
        if change.p_value < 0.05 and change.mean > 0:
            effect = f"Selection helps: {points}."
        elif change.p_value < 0.05:
            effect = (
                f"Selection does not help: it costs accuracy, {points}. If accuracy comes first, keep all."
            )
        elif change.mean > 0:
            effect = f"Selection may help, but the gain is within the noise: {points}."
        else:
            effect = f"Selection does not help accuracy, but no loss is proven: {points}."
        return [advice, estimate, effect]

    @property
    def failures(self) -> list[str]:
        failed = (trial for fold in [*self.outer, self.final] for trial in fold.trials if trial.error)
        return list(
            {t.candidate.fs: f"Trials of {t.candidate.fs} failed: {t.error}" for t in failed}.values()
        )

    def to_dict(self) -> dict[str, Any]:
        names = (
            "fs",
            "n_features",
            "features",
            "balanced_accuracy",
            "baseline_balanced_accuracy",
            "interval",
        )
        candidate = self.choice.candidate
        return {name: getattr(self, name) for name in (*names, "chance", "beats_chance", "verdict")} | {
            "fs_options": dict(candidate.options),
            "classifier": candidate.classifier,
            "frequency": self.frequency[lambda share: share > 0].to_dict(),
        }


def _interval(scores: np.ndarray) -> tuple[float, float]:
    estimate = corrected_t_test(scores)
    return max(estimate.low, 0.0), min(estimate.high, 1.0)
