"""The columns that can be vouched for: each is tested given the others that passed."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, softmax
from scipy.stats import false_discovery_control

from .score_tests import Residuals
from .terms import Terms

WAVES = (2, 3, 4, 1, 5)  # a line stands in for the first, so a fold and a wiggle come before it
# A column's level of significance is divided between tests of its first 1, 2, 3 and all terms, of its
# products with any column, and of its products with those in the model.
PREFIXES, PREFIX_SHARES = np.array([1, 2, 3, np.inf]), np.array([0.4, 0.1, 0.1, 0.15])
PRODUCT_SHARE = 0.125
TERM_PENALTY = 2.5  # the chi-square that a further term must bring, per dimension, to join the model
MAX_TERMS = 1 / 4  # in the model, per row
MAX_STEPS = 30
# A column's rivals are the most correlated ones between these bounds. A near copy is as good as itself.
N_RIVALS, CORRELATED, NEAR_COPY = 12, 0.3, 0.95
ANY_SIGNAL = 10  # the level is so many times stricter for the claim that there is any signal at all

Effect = tuple[int, ...]  # one column, or the two of a product


class _Test(NamedTuple):
    p: float  # adjusted for the other tests of the same column
    merit: float  # twice the log-likelihood that the effect adds, less the penalty of its terms
    terms: np.ndarray  # those that are worth their penalty, and at least one


class Stepwise:
    """A regression on the columns' terms and products, which holds the effects that are significant.

    Parameters
    ----------
    terms : Terms
    targets : ndarray of shape (n_rows, n_targets)
    subjects : ndarray of shape (n_rows,)
    keep : ndarray of int
        Columns that are in the model whatever their evidence.
    """

    def __init__(self, terms: Terms, targets: np.ndarray, subjects: np.ndarray, keep: np.ndarray) -> None:
        self.terms, self.targets, self.subjects = terms, targets, subjects
        self.columns = terms.columns
        self.kept = [(column,) for column in np.intersect1d(keep, self.columns).tolist()]
        self.model: dict[Effect, np.ndarray] = {}
        self._set_model({effect: terms.of_effect(effect) for effect in self.kept})

    def q_values(self, n_columns: int, level: float) -> np.ndarray:
        """Fit the model, and return the false discovery rate at which each column would be selected.

        Parameters
        ----------
        n_columns : int
            In the table, constant ones included.
        level : float
            The false discovery rate at which effects enter the model and stay.

        Returns
        -------
        ndarray of shape (n_columns,)
        """
        candidates = self._test_candidates()
        any_signal = ANY_SIGNAL * len(self.columns) * min(candidates.values(), default=1)
        visited: list[set[Effect]] = []
        while set(self.model) not in visited and len(visited) < MAX_STEPS:
            visited.append(set(self.model))
            # The model grows by half at most, so that weak effects wait for less noisy residuals.
            for effect in list(candidates)[: len(self.model) // 2 + 1]:
                if len(self.given) < MAX_TERMS * len(self.targets):
                    self._update(effect, level)
            for effect in reversed(list(self.model)):
                self._update(effect, level)
            candidates = self._test_candidates()

        tests = candidates | {effect: self._test(effect).p for effect in self.model}
        p, doubts = np.ones(n_columns), np.zeros(n_columns)
        for effect, value in sorted(tests.items(), key=lambda item: -item[1]):
            for column in effect:  # its best effect comes last
                p[column], doubts[column] = value, self._doubt(effect, column) if effect in self.model else 0
        doubts[p == p.min()] = 0  # a clear signal must get a column, even if several would do as well
        q = np.ones(n_columns)
        q[self.columns] = false_discovery_control(p[self.columns])
        # Columns outside the model were not tested given each other.
        outside = np.setdiff1d(self.columns, [*chain(*self.model)])
        q[outside] = q[outside].clip(np.nextafter(level, 1))

        # A pick is false if it is noise, or if it stands in for the true column. The two rates add up.
        order = np.argsort(q + doubts)
        q[order] = np.maximum.accumulate(q[order] + np.cumsum(doubts[order]) / np.arange(1, n_columns + 1))
        return q.clip(any_signal).clip(max=1)

    def _doubt(self, effect: Effect, column: int) -> float:
        """Return the chance, by their likelihoods, that the effect belongs to a rival of the column."""
        lines = self.terms.lines
        likeness = np.abs(lines @ lines[self.columns.searchsorted(column)])
        likeness[(likeness > NEAR_COPY) | np.isin(self.columns, [*chain(*self.model)])] = 0
        closest = np.argsort(-likeness)[:N_RIVALS]
        residuals = self._residuals(without=effect)
        merits = [
            self._test(tuple(rival if each == column else each for each in effect), residuals).merit
            for rival in [column, *self.columns[closest[likeness[closest] > CORRELATED]]]
        ]
        return 1 - softmax(np.array(merits) / 2)[0]

    def _update(self, effect: Effect, level: float) -> None:
        """Put an effect in the model if it passes Benjamini and Hochberg's bound, and out if not."""
        p, _, terms = self._test(effect)
        if effect in self.kept or p <= level * len(set(effect).union(*self.model)) / len(self.columns):
            if len(terms) != len(self.model.get(effect, ())):
                self._set_model(self.model | {effect: terms})
        elif effect in self.model:
            self._set_model({other: terms for other, terms in self.model.items() if other != effect})

    def _set_model(self, model: dict[Effect, np.ndarray]) -> None:
        self.model = model
        self.given = np.vstack([np.empty((0, len(self.targets))), *model.values()])
        self.gram = self.given @ self.given.T

    def _residuals(self, without: Effect = ()) -> Residuals:
        used = np.repeat([effect != without for effect in self.model], [*map(len, self.model.values())])
        return Residuals(self.targets, self.subjects, self.given, self.gram * np.outer(used, used))

    def _test(self, effect: Effect, residuals: Residuals | None = None) -> _Test:
        """Test an effect on some residuals, by default those of the rest of the model."""
        residuals, terms = residuals or self._residuals(without=effect), self.terms.of_effect(effect)
        chi_squares, freedom = residuals.chi_squares(terms), max(len(residuals.values), 1)
        if len(effect) == 1:
            p = _p_values(chi_squares, np.zeros(len(terms), int), np.arange(len(terms)), freedom)[0]
        else:
            members = [other for other in self.model if len(other) == 1]
            partners = members if {effect[:1], effect[1:]} & set(members) else self.columns
            p = min(chdtrc(freedom, chi_squares[0]) * len(partners) / PRODUCT_SHARE, 1)
        merits = np.cumsum(chi_squares - TERM_PENALTY * freedom)
        return _Test(p, merits.max(), terms[: merits.argmax() + 1])

    def _test_candidates(self) -> dict[Effect, float]:
        """Return the p-values of the columns outside the model and of the best products, smallest first."""
        residuals, terms = self._residuals(), self.terms
        chi_squares = residuals.chi_squares(terms.values)
        p = _p_values(chi_squares, terms.owners, terms.places, max(len(residuals.values), 1))
        # Strong effects all have a p-value of zero.
        order = self.columns[
            np.lexsort((-np.bincount(terms.owners, chi_squares)[self.columns], p[self.columns]))
        ]
        others = [column for column in order.tolist() if (column,) not in self.model]
        found: dict[Effect, float] = {(column,): p[column] for column in others}
        members = [effect[0] for effect in self.model if len(effect) == 1]
        for pair in terms.best_products(residuals, np.array(members + others), len(members)):
            if pair not in self.model:
                found[pair] = self._test(pair, residuals).p
        return dict(sorted(found.items(), key=lambda item: item[1]))


def _p_values(chi_squares: np.ndarray, owners: np.ndarray, places: np.ndarray, freedom: int) -> np.ndarray:
    """Return each column's smallest p-value over its prefixes, each divided by its share of the level."""
    sums = np.array([np.bincount(owners, chi_squares * (places < size)) for size in PREFIXES])
    sizes = np.minimum(np.bincount(owners).clip(1), PREFIXES[:, None])
    shares = np.tensordot(PREFIX_SHARES, sizes[:, None] == sizes, 1)  # equal prefixes are one test
    return (chdtrc(sizes * freedom, sums) / shares).min(axis=0).clip(max=1)
