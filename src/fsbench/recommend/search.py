"""Runs all searches side by side, so that they share their rankings and fits."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from time import monotonic
from typing import NamedTuple

import numpy as np

from fsbench.errors import InputError
from fsbench.evaluation.scoring import Fit

from .evaluator import Evaluator, UnfinishedError, label
from .journal import Journal
from .proposals import Proposal, propose
from .rule import SizeRule, Trial
from .space import KEEP_ALL

SEARCH_SHARE = 0.75  # of the timeout; the rest is for the estimate and the model
RANKING_SHARE = 1 / 6  # of the timeout, that one ranking may take


class Budget(NamedTuple):
    """What a recommendation may spend.

    Attributes
    ----------
    trials : int or None
        For each search.
    seconds : float or None
        For all together.
    """

    trials: int | None
    seconds: float | None


class Searches:
    """The search within each outer fold, and the one on all rows.

    Parameters
    ----------
    evaluator : Evaluator
    journal : Journal
    rule : SizeRule
    budget : Budget
    start : float
        The ``time.monotonic()`` from which its seconds count.

    Attributes
    ----------
    end : float
        When they are up.
    """

    def __init__(
        self, evaluator: Evaluator, journal: Journal, rule: SizeRule, budget: Budget, start: float
    ) -> None:
        self.evaluator, self.journal, self.rule = evaluator, journal, rule
        seconds, self._n_trials = budget.seconds or inf, budget.trials or inf
        self.end, self._seconds = start + seconds, seconds * SEARCH_SHARE
        self._start = start - sum(trial.seconds for trial in journal.trials[-1])  # earlier commands count too
        self._searches = range(len(journal.trials))
        evaluator.selector_limit = seconds * RANKING_SHARE
        # What hung would hang again, unless it is now allowed longer. What failed is tried again.
        for method in [*evaluator.space.selectors.values(), *evaluator.space.classifiers.values()]:
            earlier = journal.dropped.get(label(method))
            if earlier and earlier.cause == "time_limit" and earlier.limit == evaluator.limit(method):
                evaluator.dropped[label(method)] = earlier
        self._to_retry = set(journal.dropped)

    def trials(self, search: int) -> list[Trial]:
        """Return the trials of a search, less those of dropped methods."""
        dropped = set(self.evaluator.dropped)
        return [
            trial
            for trial in self.journal.trials[search]
            if not {f"fs={trial.candidate.fs}", f"classifier={trial.candidate.classifier}"} & dropped
        ]

    def run(self, progress: Callable[[float], None]) -> None:
        """Add trials until the budget is spent, and report the share of it that is."""
        while True:
            self.ensure_baseline()
            with self.evaluator.until(self._start + self._seconds):
                if monotonic() >= self.evaluator.deadline or not self._advance(self._next):
                    return
            by_time = (monotonic() - self._start) / self._seconds
            progress(min(max(len(self.trials(-1)) / self._n_trials, by_time), 1))

    def ensure_baseline(self) -> None:
        """Whatever the budget, try all columns with some classifier. Raise InputError if none works."""
        classifiers, dropped = self.evaluator.space.classifiers, self.evaluator.dropped
        while self._advance(lambda search: None if self._judges(search) else self._next_baseline(search)):
            pass
        if not self.evaluator.usable(classifiers):
            names = map(label, classifiers.values())
            raise InputError(
                " ".join(f"{name} fails on this table: {dropped[name].reason}" for name in names)
            )

    def _advance(self, next_proposal: Callable[[int], Proposal | None]) -> bool:
        proposals = {search: each for search in self._searches if (each := next_proposal(search))}
        with suppress(UnfinishedError):
            for search, trial in self.score(proposals).items():
                self.journal.add(search, trial)
        self.journal.set_dropped(self.evaluator.dropped)
        return bool(proposals)

    def _judges(self, search: int) -> list[str]:
        return [trial.candidate.classifier for trial in self.trials(search) if trial.candidate.fs == KEEP_ALL]

    def _next_baseline(self, search: int) -> Proposal | None:
        space = self.evaluator.space
        todo = [name for name in self.evaluator.usable(space.classifiers) if name not in self._judges(search)]
        return (space.keep_all(todo[0]), {}) if todo else None

    def _next(self, search: int) -> Proposal | None:
        evaluator, space, trials = self.evaluator, self.evaluator.space, self.trials(search)
        if proposal := self._next_baseline(search):
            return proposal
        selectors = evaluator.usable(space.selectors)
        untried = {f"fs={name}" for name in selectors} - {f"fs={trial.candidate.fs}" for trial in trials}
        is_spent = len(trials) >= self._n_trials and not untried & self._to_retry
        if is_spent or all(trial.mean == -inf for trial in trials):  # or its folds can measure nothing
            return None
        return propose(trials, space, selectors, self._judges(search), self.rule, evaluator.problem.seed)

    def score(self, proposals: dict[int, Proposal]) -> dict[int, Trial]:
        """Score a candidate within each of some searches."""
        evaluator, began = self.evaluator, monotonic()
        folds = [(search, *fold) for search in proposals for fold in evaluator.nesting.searches[search]]
        wanted = [(index, proposals[search][0]) for search, index, _ in folds]
        columns, classifiers = evaluator.columns(wanted), evaluator.space.classifiers
        fits = evaluator.fits(
            [(i, classifiers[c.classifier], k) for (i, c), k in zip(wanted, columns, strict=True)]
        )
        trials = {}
        for search, (candidate, params) in proposals.items():
            own = [fit[test] for fit, (each, _, test) in zip(fits, folds, strict=True) if each == search]
            trials[search] = Trial(candidate, params, self._scores(own), monotonic() - began)
        return trials

    def _scores(self, fits: Sequence[Fit]) -> list[float]:
        yardstick = self.rule.yardstick
        values = self.evaluator.problem.scoring.combine(fits) if fits else {}
        return (yardstick.sign * values.get(yardstick.name, np.full(len(fits), np.nan))).tolist()
