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
SURE = np.log(20)  # the evidence of a parity that luck gives once in twenty tables


class CoreSearch:
    """Minimise the vote's loss plus a price per column. Columns must come by falling relevance."""

    def __init__(self, sample: Sample, budget: float) -> None:
        self.sample = sample
        self.budget = budget
        self.learner = Learner(sample)
        # The luckiest of m useless columns gains about log m, twice over because neighbours vote on each
        # other, and each further class gives its trend two more coefficients.
        self.price = 2 * np.log(len(sample.values) + 1) + sample.n_classes - 2
        self.blind_loss = len(sample.y) * entropy(np.diff(sample.class_starts))
        self.visited: set[frozenset[int]] = set()

    def run(self) -> list[int]:
        """Return the core, most needed column first."""
        parities = parity_seeds(self.sample, self.budget)
        subsets = dict.fromkeys([(0,), *pair_seeds(self.sample, PAIR_SEEDS), *parities])
        # Shrinking from many columns gets past a decoy, which would trap a search that only grows.
        leaders = self.prune(self.plant(tuple(range(min(LEADERS, len(self.sample.values))))))
        others = [self.plant(subset) for subset in subsets if set(subset) != set(leaders.columns)]
        seeds = sorted([leaders, *others], key=self.gain, reverse=True)
        partners = [
            seed for seed in seeds if self.blind_loss - seed.loss > self.price * len(seed.columns) / 2
        ]
        core = max((self.grow(seed, partners) for seed in seeds[:STARTS]), key=self.gain)
        # A wide parity can be beyond doubt on fewer rows than the vote needs to fill its cells.
        if max(parities.values(), default=0) > max(self.gain(core), 0) + SURE:
            return list(max(parities, key=parities.__getitem__))
        return self.by_need(core)

    def gain(self, model: Model) -> float:
        return self.blind_loss - model.loss - self.price * len(model.columns)

    def loss(self, model: Model) -> float:
        return self.learner.evaluate(model)[0]

    def plant(self, columns: tuple[int, ...]) -> Model:
        """Fit a seed, starting from round neighbourhoods or, for a pair, ones narrow in either column."""
        choices = [[1.0, 1.0], [6.0, 0.5], [0.5, 6.0]] if len(columns) == 2 else [[0.7] * len(columns)]
        starts = [Model.start(columns, weights, self.sample.n_classes) for weights in choices]
        return self.learner.fit(min(starts, key=self.loss), REFIT_STEPS)

    def grow(self, model: Model, partners: list[Model]) -> Model:
        """Take the best addition and drop what it makes needless, for as long as that pays."""
        model = self.prune(model)
        while len(model.columns) < MAX_CORE and model.loss > self.price:
            if frozenset(model.columns) in self.visited:
                break
            self.visited.add(frozenset(model.columns))
            starts = self.additions(model, partners)
            trials = [
                self.learner.fit(start, TRIAL_STEPS) for start in starts if self.learner.spent < self.budget
            ]
            if not trials:
                break
            grown = self.prune(self.learner.fit(max(trials, key=self.gain), FULL_STEPS))
            if self.gain(grown) <= self.gain(model):
                break
            model = grown
        return model

    def additions(self, model: Model, partners: list[Model]) -> Iterator[Model]:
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

    def without_weakest(self, model: Model, steps: int) -> Model:
        return self.learner.fit(min(map(model.minus, reversed(model.columns)), key=self.loss), steps)

    def prune(self, model: Model) -> Model:
        while len(model.columns) > 1:
            smaller = self.without_weakest(model, REFIT_STEPS)
            if self.gain(smaller) < self.gain(model):
                break
            model = smaller
        return model

    def by_need(self, model: Model) -> list[int]:
        """Order a subset by backward elimination, so that each of its beginnings is a good subset too."""
        dropped: list[int] = []
        while len(model.columns) > 1:
            smaller = self.without_weakest(model, TRIAL_STEPS)
            dropped.extend(set(model.columns) - set(smaller.columns))
            model = smaller
        return [*model.columns, *reversed(dropped)]
