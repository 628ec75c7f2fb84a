"""A recommendation, and the figures behind it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from fsbench.analysis.folds import Difference
from fsbench.evaluation.metrics import METRICS
from fsbench.evaluation.problem import Problem

from .held_out import HeldOut, Scores, Searched
from .rule import SizeRule, Trial, Yardstick
from .space import KEEP_NONE
from .verdict import verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BEATS_CHANCE, MAY_BEAT_CHANCE = 0.025, 0.05  # one-sided p-values


@dataclass(frozen=True, repr=False)
class Recommendation:
    """The columns to keep, a model on them, and what held-out rows say about both.

    The scores are those of the whole procedure, search included, on the outer folds.

    Attributes
    ----------
    features : list of str
        The columns to keep, best first. None but those of ``keep`` if nothing beats chance.
    columns : DataFrame
        One row for every column of the table, likely leaks first: ``column``, ``kept``, ``reason``,
        ``importance`` (how much the held-out score suffers when it is shuffled), ``frequency``,
        ``interchangeable_with`` and ``likely_leak``.
    model : Pipeline
        Fitted on all rows. It takes raw rows.
    failures : list of str
        The candidates that crashed or hung, and were dropped.
    notes : list of str
        What else was left out or repaired.
    user_modules : list of str
        The user's own modules that the model needs.
    """

    features: list[str]
    columns: pd.DataFrame
    model: Pipeline
    failures: list[str]
    notes: list[str]
    user_modules: list[str]
    problem: Problem = field(compare=False)
    rule: SizeRule
    held_out: HeldOut

    @property
    def verdict(self) -> list[str]:
        """The answer, in sentences."""
        return verdict(self)

    @property
    def names(self) -> list[str]:
        """All the columns that could be chosen."""
        return self.problem.dataset.feature_names

    @property
    def n_features(self) -> int:
        """The number of columns to keep."""
        return len(self.features)

    @property
    def final(self) -> Searched:
        """The search on all rows."""
        return self.held_out.final

    @property
    def outer(self) -> list[Searched]:
        """The search within each outer fold."""
        return self.held_out.outer

    @property
    def choice(self) -> Trial:
        """The winner of the search on all rows."""
        return self.final.choice

    @property
    def fs(self) -> str:
        """The selector's name, "all" if everything is kept, and "none" if nothing beats chance."""
        return self.choice.candidate.fs if self.held_out.p_chance <= MAY_BEAT_CHANCE else KEEP_NONE

    @property
    def classifier(self) -> str:
        """The name of the classifier or regressor."""
        return self.choice.candidate.classifier

    @property
    def metric(self) -> str:
        """The name of the metric that the search went by."""
        return self.rule.yardstick.name

    @property
    def max_loss(self) -> float:
        """How much worse than all columns a subset was allowed to score."""
        return self.rule.max_loss

    @property
    def score(self) -> float:
        """The metric on held-out rows."""
        return self.estimate(self.metric).mean

    @property
    def score_interval(self) -> tuple[float, float]:
        """Its 95% interval."""
        return self.estimate(self.metric)[1:3]

    @property
    def baseline_score(self) -> float:
        """The metric with all columns."""
        return self.estimate(self.metric, self.held_out.everything).mean

    @property
    def chance_score(self) -> float:
        """The metric of a guess."""
        return self.held_out.chance

    @property
    def beats_chance(self) -> bool:
        """Whether the table is shown to predict the target."""
        return self.held_out.p_chance <= BEATS_CHANCE

    @property
    def loss(self) -> Difference:
        """How much worse the metric is than with all columns, with a 95% bound on either side."""
        yardstick, held_out = self.rule.yardstick, self.held_out
        return yardstick.estimate(
            yardstick.sign * self._gain(self.metric, held_out.selected, held_out.everything), 0.95
        )

    @property
    def balanced_accuracy(self) -> float | None:
        """On held-out rows. None for a regression."""
        return self.estimate("balanced_accuracy").mean if self.problem.task.n_classes else None

    @property
    def baseline_balanced_accuracy(self) -> float | None:
        """The same with all columns."""
        everything = self.held_out.everything
        return self.estimate("balanced_accuracy", everything).mean if self.problem.task.n_classes else None

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of ``balanced_accuracy``, or of ``score`` in a regression."""
        return self.estimate(self._plain_metric)[1:3]

    @property
    def change(self) -> Difference:
        """That figure less its value with all columns, with a 95% interval."""
        gain = self._gain(self._plain_metric, self.held_out.everything, self.held_out.selected)
        return Yardstick.of(self._plain_metric, self.problem).estimate(gain)

    @property
    def chance(self) -> float:
        """That figure for a guess."""
        tested = self.problem.task.y[np.concatenate(self.problem.folds.tests)]
        return 1 / len(set(tested)) if self.problem.task.n_classes else self.chance_score

    @property
    def frequency(self) -> pd.Series:
        """The share of outer folds whose own search chose each column, the most frequent first."""
        shares = self.columns.set_index("column")["frequency"].rename_axis(None)
        return shares[shares.index.isin(self.names)].sort_values(ascending=False, kind="stable")

    @property
    def stability(self) -> float | None:
        """Nogueira's index of the chosen selector and size over the outer folds. None if all are kept."""
        return self.held_out.stability

    def estimate(self, metric: str, scores: Scores | None = None) -> Difference:
        """Return any metric on held-out rows with its 95% interval, by default that of the selection."""
        values = (scores or self.held_out.selected).get(metric, np.nan)
        estimate = Yardstick.of(metric, self.problem).estimate(values)
        if metric not in METRICS:
            return estimate
        lowest = {"r2": -np.inf, "mcc": -1.0}.get(metric, 0.0)
        highest = 1.0 if METRICS[metric].larger_is_better else np.inf
        return estimate._replace(low=max(estimate.low, lowest), high=min(estimate.high, highest))

    @property
    def metrics(self) -> dict[str, float]:
        """Every metric on held-out rows, and each with all columns as ``baseline_…``."""
        sides = {"": self.held_out.selected, "baseline_": self.held_out.everything}
        return {
            side + name: self.estimate(name, scores).mean for side, scores in sides.items() for name in scores
        }

    def to_dict(self) -> dict[str, Any]:
        """Return what ``recommendation.json`` holds."""
        names = (
            "verdict fs classifier n_features features metric score score_interval baseline_score "
            "chance_score beats_chance max_loss stability balanced_accuracy baseline_balanced_accuracy "
            "interval chance failures"
        )
        return (
            {name: getattr(self, name) for name in names.split()}
            | self.metrics
            | {
                "fs_options": dict(self.choice.candidate.options),
                "frequency": self.frequency[lambda share: share > 0].to_dict(),
                "leaks": self.problem.leaks,
                "split": self.problem.split,
            }
        )

    def plot(self) -> "Figure":
        """Return a Matplotlib figure of the score against the number of columns."""
        from .page import house_style, size_figure  # Matplotlib is slow to import

        with house_style():
            return size_figure(self)

    def save(self, folder: str | Path) -> list[Path]:
        """Write the page, the columns, the JSON and two figures to a folder, and return their paths."""
        from .page import write_files

        return write_files(self, Path(folder))

    def __repr__(self) -> str:
        return "\n".join(self.verdict)

    def _repr_html_(self) -> str:
        from .page import notebook_summary

        return notebook_summary(self)

    @property
    def _plain_metric(self) -> str:
        return "balanced_accuracy" if self.problem.task.n_classes else self.metric

    @staticmethod
    def _gain(metric: str, before: Scores, after: Scores) -> np.ndarray:
        return np.subtract(after.get(metric, np.nan), before.get(metric, np.nan))
