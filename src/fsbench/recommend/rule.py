"""The size rule: the smallest subset whose loss is shown to be small."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, log
from operator import attrgetter
from typing import Any, NamedTuple, Self

import numpy as np

from fsbench.analysis.folds import Difference, corrected_t_test
from fsbench.evaluation.metrics import METRICS
from fsbench.evaluation.problem import Problem
from fsbench.evaluation.task import Task

from .space import KEEP_ALL, Candidate

# The one-sided confidence with which a subset's loss must be within max_loss. Once few columns are left,
# dropping more saves little, and so takes more.
CONFIDENCE, CONFIDENCE_IF_FEW, FEW = 0.8, 0.95, 0.1


class Trial(NamedTuple):
    """A candidate, scored within one search.

    Attributes
    ----------
    candidate : Candidate
    params : dict
        Its options as Optuna drew them.
    scores : list of float
        The metric in each fold, negated if smaller is better. NaN where it is undefined.
    seconds : float
    """

    candidate: Candidate
    params: dict[str, Any]
    scores: list[float]
    seconds: float

    @property
    def mean(self) -> float:
        """The mean of the scores. Larger is better."""
        defined = [score for score in self.scores if score == score]
        return sum(defined) / len(defined) if defined else -inf

    @property
    def settings(self) -> Candidate:
        """The candidate, apart from its size."""
        return self.candidate._replace(size=0)


by_mean = attrgetter("mean")


@dataclass(frozen=True)
class Yardstick:
    """A metric, and how finely the rows at hand can measure it.

    Attributes
    ----------
    name, label : str
    sign : int
        1 if larger is better, and otherwise -1.
    resolution : float
        About what a few more rows that go badly would change, and so the least half-width of an interval.
    test_train_ratio : float
        Of the outer folds. The larger it is, the more their scores share.
    """

    name: str
    label: str
    sign: int
    resolution: float
    test_train_ratio: float

    @classmethod
    def of(cls, name: str, problem: Problem) -> Self:
        """Describe a metric, or a scorer's name, on a problem."""
        metric, task = METRICS.get(name), problem.task
        resolution = float(np.mean(1 / np.bincount(task.y))) if task.n_classes else 0.0
        if name == "log_loss":
            resolution = 3 / len(task.y)
        sign = -1 if metric and not metric.larger_is_better else 1
        return cls(name, metric.label if metric else name, sign, resolution, problem.test_train_ratio)

    def estimate(self, values: Any, confidence: float = 0.975) -> Difference:
        """Return the mean of per-fold values, with a bound on either side that has this confidence."""
        values = np.extract(~np.isnan(values), values)
        if len(values) < 2:
            return Difference(float(values[0]) if len(values) else np.nan, -inf, inf, 1.0)
        folds = min(1 + 1 / self.test_train_ratio, len(values))
        mean, low, high, p_value = corrected_t_test(values, folds, 2 * (1 - confidence))
        # Folds that happen to agree rule out no more than the "rule of three" does, at its own confidence.
        least = self.resolution * log(1 - confidence) / log(0.025)
        return Difference(mean, min(low, mean - least), max(high, mean + least), p_value)

    def default_max_loss(self, task: Task, blind_score: float) -> float:
        """Return a loss that few would mind, given the score of a guess that sees no column."""
        if task.n_classes or self.name == "r2":
            return 0.02 if self.name == "log_loss" else 0.01
        return float(f"{0.01 * abs(blind_score):.2g}")


@dataclass(frozen=True)
class SizeRule:
    """Chooses among the trials of one search.

    Attributes
    ----------
    yardstick : Yardstick
    max_loss : float
        How much worse than all columns a subset may score.
    """

    yardstick: Yardstick
    max_loss: float

    def loss(self, trial: Trial, reference: Trial) -> Difference:
        """Return how much worse a trial scores than another, on the same folds."""
        is_few = trial.candidate.size <= FEW * reference.candidate.size
        losses = np.subtract(reference.scores, trial.scores)
        return self.yardstick.estimate(losses, CONFIDENCE_IF_FEW if is_few else CONFIDENCE)

    def shown(self, trials: Sequence[Trial]) -> list[Trial]:
        """Return the subsets that are shown to be within ``max_loss`` of all columns, and near the best."""
        reference = baseline(trials)
        shown = [t for t in trials if t.candidate.fs != KEEP_ALL and self._is_safe(t, reference)]
        best = max(shown, key=by_mean, default=reference)
        return [trial for trial in shown if trial is best or self._is_near(trial, best)]

    def choose(self, trials: Sequence[Trial]) -> Trial:
        """Return the smallest subset that is shown to do.

        If there is none, the data cannot tell. A subset that merely seems to do is then padded: the choice is
        at least halfway from it to all columns, on a logarithmic scale.
        """
        reference = baseline(trials)
        if not (safe := self.shown(trials)):
            seeming = [t for t in trials if t.mean >= reference.mean - self.max_loss / 2 > -inf] or [
                reference
            ]
            least = (min(t.candidate.size for t in seeming) * reference.candidate.size) ** 0.5
            safe = [trial for trial in seeming if trial.candidate.size >= least]
        return min(safe, key=lambda trial: (trial.candidate.size, -trial.mean))

    def _is_safe(self, trial: Trial, reference: Trial) -> bool:
        """A subset that shows a gain is spared the higher confidence that few columns otherwise need."""
        gain = self.yardstick.estimate(np.subtract(trial.scores, reference.scores), CONFIDENCE)
        return gain.low > 0 or self.loss(trial, reference).high <= self.max_loss

    def _is_near(self, trial: Trial, best: Trial) -> bool:
        """The best of many trials was lucky, so part of its lead is let go."""
        loss = self.loss(trial, best)
        return loss.mean <= max(self.max_loss, (loss.high - loss.mean) / 2)


def baseline(trials: Sequence[Trial]) -> Trial:
    """Find the classifier that does best with all columns.

    Parameters
    ----------
    trials : sequence of Trial

    Returns
    -------
    Trial
    """
    return max((trial for trial in trials if trial.candidate.fs == KEEP_ALL), key=by_mean)
