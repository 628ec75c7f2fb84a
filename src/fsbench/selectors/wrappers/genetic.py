"""Genetic search over subsets of one size."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval

from ..base import Selection, Size, rank
from ..table import Table
from .base import Wrapper, as_selection, free_columns
from .scoring import Subset, SubsetScorer

TOURNAMENT = 3  # each parent is the fittest of this many


class Genetic(Wrapper):
    """Evolve subsets of exactly k columns towards the best cross-validated score.

    Parents are chosen by tournament. A child keeps the columns that both have, draws the rest from either,
    and may swap one for a column from outside. The fittest distinct subsets among parents and children
    survive. Takes at most ``population_size * (n_generations + 1) + k`` cross-validations.

    Parameters
    ----------
    n_features_to_select : int or float, default=10
        A count, or a share of the columns.
    population_size : int, default=50
    n_generations : int, default=40
    mutation_rate : float, default=0.5
        The chance of a swap. A child that repeats an earlier subset always gets one.
    estimator, cv, scoring, robust, keep, task, n_jobs
        As for `SFS`.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    order_, scores_
        As for `SBS`.
    n_evaluations_ : int
        The number of distinct subsets that the search compared.

    References
    ----------
    Siedlecki and Sklansky (1989), A note on genetic algorithms for large-scale feature selection.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> Genetic(2).fit(*load_iris(return_X_y=True)).order_.tolist()
    [3, 2]
    """

    _parameter_constraints = Wrapper._parameter_constraints | {
        "population_size": [Interval(Integral, 2, None, closed="left")],
        "n_generations": [Interval(Integral, 0, None, closed="left")],
        "mutation_rate": [Interval(Real, 0, 1, closed="both")],
        "random_state": ["random_state"],
    }
    nested = False

    def __init__(
        self,
        n_features_to_select: Size = 10,
        *,
        population_size: int = 50,
        n_generations: int = 40,
        mutation_rate: float = 0.5,
        estimator: Any = None,
        cv: Any = 5,
        scoring: Any = "auto",
        robust: bool = True,
        keep: Any = None,
        task: str = "auto",
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        super().__init__(
            n_features_to_select,
            estimator=estimator,
            cv=cv,
            scoring=scoring,
            robust=robust,
            keep=keep,
            task=task,
            n_jobs=n_jobs,
        )
        self.population_size = population_size
        self.n_generations = n_generations
        self.mutation_rate = mutation_rate
        self.random_state = random_state

    def _search(self, table: Table, sizes: list[int]) -> Iterator[Selection]:
        scorer = self._scorer(table)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        columns = np.array(sorted(free_columns(table)))
        for size in sizes:
            n_free = size - len(table.keep)
            best, self.n_evaluations_ = frozenset(columns[:n_free].tolist()), 1
            if 0 < n_free < len(columns):
                best = self._evolve(scorer, columns, n_free, np.random.default_rng(seed))
            yield as_selection(scorer.ranked(best), size, table)

    def _evolve(
        self, scorer: SubsetScorer, columns: np.ndarray, size: int, rng: np.random.Generator
    ) -> Subset:
        population: list[Subset] = []
        fitness: list[float] = []
        seen: set[Subset] = set()  # one that has died out once would do so again
        children = [_draw(columns, size, rng) for _ in range(self.population_size)]
        for _ in range(self.n_generations + 1):
            children = [child for child in dict.fromkeys(children) if child not in seen]
            seen.update(children)
            bar = fitness[-1] if len(fitness) == self.population_size else -np.inf
            population, fitness = population + children, fitness + scorer.scores(children, bar)
            survivors = rank(np.array(fitness), np.ones(len(fitness), bool))[: self.population_size]
            population, fitness = [population[i] for i in survivors], [fitness[i] for i in survivors]
            # The population is sorted, so the lowest index wins a tournament.
            couples = rng.integers(len(population), size=(self.population_size, 2, TOURNAMENT)).min(axis=2)
            children = [self._breed(population[a], population[b], columns, seen, rng) for a, b in couples]
        self.n_evaluations_ = len(seen)
        return population[0]

    def _breed(
        self, mother: Subset, father: Subset, columns: np.ndarray, seen: set[Subset], rng: np.random.Generator
    ) -> Subset:
        child = (mother & father) | _draw(sorted(mother ^ father), len(mother - father), rng)
        if child in seen or rng.random() < self.mutation_rate:
            genes = sorted(child)
            child ^= _draw(genes, 1, rng) | _draw(np.delete(columns, columns.searchsorted(genes)), 1, rng)
        return child


def _draw(columns: list[int] | np.ndarray, size: int, rng: np.random.Generator) -> Subset:
    return frozenset(rng.permutation(columns)[:size].tolist())
