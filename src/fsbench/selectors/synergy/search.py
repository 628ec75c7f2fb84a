"""Grow and prune subsets from promising seeds, to find the core: the columns that tell the class together."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import entropy

from .model import SLOPE, WEIGHT, Learner, Model
from .parity import parity_seeds
from .sample import Sample
from .screen import nominate, pair_seeds

PAIR_SEEDS = 4
LEADERS = 8  # the columns most relevant alone, which make one seed together
STARTS = 2  # seeds that are grown; the others can still be joined to them
MAX_CORE = 16
TRIAL_STEPS, REFIT_STEPS, FULL_STEPS = 10, 20, 40
STRONG = np.log(20)  # the evidence of a parity that chance gives once in twenty tables
SURE = np.log(1000)  # leaves room for the several sizes that are tried


class CoreSearch:
    """Minimise the vote's loss plus a penalty per column.

    Parameters
    ----------
    sample : Sample
        Its columns come by falling relevance, after the kept ones.
    budget : float
        Operations for the parity scan, and again for growing the seeds.
    n_kept : int, default=0
        So many first columns are in every subset, at no penalty.
    """

    def __init__(self, sample: Sample, budget: float, n_kept: int = 0) -> None:
        self.sample = sample
        self.budget = budget
        self.kept = tuple(range(n_kept))
        self.learner = Learner(sample)
        # The best of m useless columns gains about log m by chance, twice over because neighbours vote on
        # each other, and each further class gives its trend two more coefficients.
        penalty = 2 * np.log(len(sample.values) + 1) + sample.n_classes - 2
        # Learning a distance on several useless columns gains more. A column must clear this margin too if it
        # is to count as beyond chance, or to be trusted although it tells subjects apart.
        self.margin = 2 * np.log(len(sample.y)) * np.log(sample.n_classes)
        self.penalties = penalty + (sample.design_effects - 1) * (penalty + self.margin)
        self.blind_loss = len(sample.y) * entropy(np.diff(sample.class_starts))
        if self.kept:
            self.blind_loss = self.learner.fit(self._plant(()), FULL_STEPS).loss
        self.visited: set[frozenset[int]] = set()

    def run(self) -> tuple[dict[int, float], int]:
        """Find the core.

        Returns
        -------
        core : dict
            Its columns, kept ones aside, most needed first, with the nats that each adds to those before.
        n_sure : int
            How many of the first ones gain more than chance would give them.
        """
        parities, first = parity_seeds(self.sample, self.budget), len(self.kept)
        subsets = dict.fromkeys([(first,), *pair_seeds(self.sample, PAIR_SEEDS), *parities])
        # Shrinking from many columns gets past a decoy, which would trap a search that only grows.
        leaders = self._prune(self._plant(tuple(range(first, min(first + LEADERS, len(self.sample.values))))))
        planted = set(self.kept), set(leaders.columns)
        others = [self._plant(subset) for subset in subsets if {*self.kept, *subset} not in planted]
        seeds = sorted([leaders, *others], key=self._gain, reverse=True)
        partners = [seed for seed in seeds if self.blind_loss - seed.loss > self._penalty(seed) / 2]
        core = max((self._grow(seed, partners) for seed in seeds[:STARTS]), key=self._gain)
        # A wide parity can be beyond doubt on fewer rows than the vote needs to fill its cells.
        parity = max(parities, key=parities.__getitem__, default=())
        columns = [column for column in parity if column not in self.kept]
        if columns and parities[parity] > max(self._gain(core), 0) + STRONG:
            gains = dict.fromkeys(columns, 0.0) | {columns[-1]: parities[parity]}
            n_sure = len(gains) if parities[parity] > SURE else 0
        else:
            gains = self._by_need(core)
            surplus = np.cumsum([0, *(gain - self.penalties[j] - self.margin for j, gain in gains.items())])
            n_sure = int(surplus.argmax())
        if self.sample.design_effects.max() > 1:  # a doubtful core has won only by its lower penalties
            gains = dict(list(gains.items())[:n_sure])
        return gains, n_sure

    def _free(self, model: Model) -> tuple[int, ...]:
        return model.columns[len(self.kept) :]

    def _penalty(self, model: Model) -> float:
        return self.penalties[list(self._free(model))].sum()

    def _gain(self, model: Model) -> float:
        return self.blind_loss - model.loss - self._penalty(model)

    def _loss(self, model: Model) -> float:
        return self.learner.evaluate(model)[0]

    def _plant(self, columns: tuple[int, ...]) -> Model:
        """Fit a seed, starting from round neighbourhoods or, for a pair, ones narrow in either column."""
        columns = tuple(dict.fromkeys(self.kept + columns))
        choices = [[1.0, 1.0], [6.0, 0.5], [0.5, 6.0]] if len(columns) == 2 else [[0.7] * len(columns)]
        starts = [Model.start(columns, weights, self.sample.n_classes) for weights in choices]
        return self.learner.fit(min(starts, key=self._loss), REFIT_STEPS)

    def _grow(self, model: Model, partners: list[Model]) -> Model:
        """Take the best addition and drop what it makes needless, for as long as that pays."""
        model = self._prune(model)
        while len(self._free(model)) < MAX_CORE and model.loss > self.penalties.min():
            if frozenset(model.columns) in self.visited:
                break
            self.visited.add(frozenset(model.columns))
            starts = self._additions(model, partners)
            trials = [
                self.learner.fit(start, TRIAL_STEPS) for start in starts if self.learner.spent < self.budget
            ]
            if not trials:
                break
            grown = self._prune(self.learner.fit(max(trials, key=self._gain), FULL_STEPS))
            if self._gain(grown) <= self._gain(model):
                break
            model = grown
        return model

    def _additions(self, model: Model, partners: list[Model]) -> Iterator[Model]:
        """Yield the model with each column that its gradient nominates, then joined with each partner."""
        gradient = self.learner.evaluate(model)[1]
        for column in nominate(self.sample, model.columns, gradient, self.learner.pulls):
            yield model.plus(column, 0.3, -0.1 * np.sign(self.sample.numbers[column] @ gradient.position))
        for partner in partners:
            joined = model
            for column, terms in zip(partner.columns, partner.terms, strict=True):
                if column not in model.columns:
                    joined = joined.plus(column, np.hypot(terms[WEIGHT], terms[SLOPE]), 0)
            if joined is not model:
                yield joined

    def _without_weakest(self, model: Model, steps: int) -> Model:
        smaller = map(model.minus, reversed(self._free(model)))
        return self.learner.fit(min(smaller, key=lambda each: self._loss(each) + self._penalty(each)), steps)

    def _prune(self, model: Model) -> Model:
        while len(self._free(model)) > 1:
            smaller = self._without_weakest(model, REFIT_STEPS)
            if self._gain(smaller) < self._gain(model):
                break
            model = smaller
        return model

    def _by_need(self, model: Model) -> dict[int, float]:
        """Order a subset by backward elimination, so that each of its beginnings is a good subset too."""
        gains = {}
        while len(self._free(model)) > 1:
            smaller = self._without_weakest(model, TRIAL_STEPS)
            gains[({*model.columns} - {*smaller.columns}).pop()] = smaller.loss - model.loss
            model = smaller
        return {model.columns[-1]: self.blind_loss - model.loss} | dict(reversed(gains.items()))
