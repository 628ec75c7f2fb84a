"""Columns that tell the target only together, which trees seldom find among many."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc, comb

from ..synergy import Synergy
from ..synergy.parity import MAX_ROWS, halve, parity_seeds
from ..synergy.sample import draw_sample
from ..table import Table
from .score_tests import Residuals
from .terms import Terms

LUCK = 0.01  # how often noise may pass, in a scan of all subsets of one size
PARITY_COLUMNS, PARITY_BUDGET = 200, 1e8  # enough for all triples


def hidden_interactions(
    table: Table, terms: Terms, columns: np.ndarray, residuals: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[list[int], float]]:
    """Scan products of two columns and parities of more, for what a model has missed.

    Parameters
    ----------
    table : Table
    terms : Terms
    columns : ndarray of int
        Those to scan, the most promising first.
    residuals : ndarray of shape (n_rows, n_targets)
    rng : Generator

    Yields
    ------
    columns : list of int
        A subset that explains more of the residuals than the luckiest of its size would.
    share : float
        How much of them it explains.
    """
    unexplained = Residuals(residuals, table.subjects)
    candidates = {pair: terms.of_effect(pair) for pair in terms.best_products(unexplained, columns)}
    sample, held, _ = draw_sample(
        table, columns[:PARITY_COLUMNS], MAX_ROWS, np.random.RandomState(_seed(rng))
    )
    for seed in parity_seeds(sample, PARITY_BUDGET):
        members = held[list(seed)]
        odd = halve(table.X[:, members].T).sum(axis=0, keepdims=True) % 2
        candidates[tuple(members)] = (2 * odd - 1) / np.sqrt(odd.size)
    freedom = max(len(unexplained.values), 1)
    for subset, term in candidates.items():
        chi_square = unexplained.chi_squares(term)[0]
        if chdtrc(freedom, chi_square) * comb(len(columns), len(subset)) < LUCK:
            yield list(subset), -np.expm1(-chi_square / len(residuals)) / freedom


def synergy_core(table: Table, robust: bool, rng: np.random.Generator) -> np.ndarray:
    """Run Synergy's whole search, which finds interactions of any shape but takes longer than all the rest.

    Parameters
    ----------
    table : Table
    robust : bool
    rng : Generator

    Returns
    -------
    ndarray of int
        The columns that it finds beyond chance.
    """
    synergy = Synergy(budget=2e9, max_rows=500, max_columns=400, robust=robust, random_state=_seed(rng))
    return synergy._search_auto(table).order


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
