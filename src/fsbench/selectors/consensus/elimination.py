"""The ranking: boosted trees and a ridge regression vote the weakest columns out, round after round."""

import numpy as np
from scipy.special import chdtrc
from scipy.stats import false_discovery_control

from ..subjects import design_effects
from ..table import Table
from ..trees import BinnedTable
from .interactions import hidden_interactions, synergy_core
from .score_tests import Residuals
from .terms import Terms

MAX_DEPTH = 5
TOTAL_STEP = 14  # the learning rate times the number of trees
TALL, LEAST_SHARE = 20_000, 0.25  # on more rows each tree says more, and fewer do: down to this share
MEMORY = 0.65  # the weight that the trees' earlier votes keep, each round
FEW_COLUMNS, SLOW_DROP, FAST_DROP = 200, 0.12, 0.4  # the share dropped in a round, below and above so many
MAX_SYSTEM = 1000  # unknowns in a ridge regression. Past this, columns are taken as uncorrelated
LEAST_FIT = 0.03  # a model is taken to explain at least this share of the target
RELEVANCE_WEIGHT = 0.2  # of a column that surely tells something alone, in mean votes
EVEN_ODDS = 0.05  # the q-value at which that is as likely as not
NO_SIGNAL = 0.01
COPY = 1e-4  # how far rounding takes a copy, in standard deviations. Neighbours in a spectrum differ by 1e-3


class Elimination:
    """Backward elimination on one table.

    Parameters
    ----------
    table : Table
        Dense, with its missing values filled in.
    robust : bool
    n_trees : int
        Per round.
    rng : Generator
    """

    def __init__(self, table: Table, robust: bool, n_trees: int, rng: np.random.Generator) -> None:
        self.table, self.robust, self.rng = table, robust, rng
        self.n_trees = int(np.ceil(n_trees * np.clip(TALL / len(table.X), LEAST_SHARE, 1)))
        self.binned, self.terms = BinnedTable.of(table, robust), Terms.of(table, robust)
        self.centred = (self.binned.targets - self.binned.targets.mean(axis=0)).astype(np.float32)
        self.design_effects = design_effects(table.X, table.classes, table.subjects)
        self.earlier_votes = np.zeros(table.X.shape[1])
        self.linear_fit = 0.5

    def run(self) -> np.ndarray:
        """Rank the columns.

        Returns
        -------
        ndarray of int
            All of them, best first: the kept ones, the others in reverse order of leaving, copies, constants.
        """
        table = self.table
        live = self._originals()
        dropped = [np.flatnonzero(~table.varying), np.setdiff1d(np.flatnonzero(table.varying), live)]
        bonus = None
        while (~np.isin(live, table.keep)).sum() > 1:
            tree_votes, tree_fit, residuals = self._ask_trees(live)
            linear_votes = self._ask_ridge(live)
            if bonus is None:
                q = self._marginal_q_values()
                bonus = self._interactions(live[np.argsort(-tree_votes - linear_votes)], residuals, q)
            votes = _shares(tree_fit**2 * tree_votes + self.linear_fit**2 * linear_votes)
            # Of two columns that neither model needs, the one that tells nothing alone goes first.
            votes += bonus[live] + RELEVANCE_WEIGHT / len(live) / (1 + q[live] / EVEN_ODDS)

            free = np.lexsort((-live, votes))
            free = free[~np.isin(live[free], table.keep)]
            leaving = free[: max(int(len(free) * (SLOW_DROP if len(free) < FEW_COLUMNS else FAST_DROP)), 1)]
            dropped.append(live[leaving[::-1]])
            live = np.delete(live, leaving)
        return np.concatenate([live, *dropped[::-1]])

    def _originals(self) -> np.ndarray:
        """Return the varying columns, less those that equal an earlier or a kept one but for their units."""
        terms = self.terms
        if not len(terms.columns):
            return terms.columns
        whole = np.add.reduceat(terms.values, np.flatnonzero(terms.places == 0))
        whole /= np.linalg.norm(whole, axis=1, keepdims=True)
        # Copies are neighbours when sorted by any projection, once they all point its way.
        projections = whole @ self.rng.standard_normal(whole.shape[1], np.float32)
        order = np.abs(projections).argsort()
        whole, columns = whole[order] * np.sign(projections[order, None]), terms.columns[order]
        families = np.cumsum(np.r_[0, np.linalg.norm(np.diff(whole, axis=0), axis=1) > COPY])
        by_claim = np.lexsort((columns, ~np.isin(columns, self.table.keep)))
        return np.sort(columns[by_claim[np.unique(families[by_claim], return_index=True)[1]]])

    def _ask_trees(self, live: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
        """Return the votes by held-out gain, the share of the loss that is gained, and the residuals."""
        size, targets = len(live), self.binned.targets
        rate = min(TOTAL_STEP / self.n_trees, 0.3)
        n_tried = max(min(0.3 * size, 3 * np.sqrt(size) + size / 50), 2)
        gains, residuals = self.binned.take(live).grow(
            self.rng, n_trees=self.n_trees, n_tried=n_tried, max_depth=MAX_DEPTH, learning_rate=rate
        )
        # Gains count half of the rows, and are in units of log loss or of half the squared error.
        loss = len(targets) / 2 if self.table.regression else -np.log(targets @ targets.mean(axis=0)).sum()
        fit = np.clip(2 * rate * gains.clip(0).sum() / loss, LEAST_FIT, 1)
        self.earlier_votes[live] = MEMORY * self.earlier_votes[live] + _shares(gains)
        return _shares(self.earlier_votes[live]), fit, residuals

    def _ask_ridge(self, live: np.ndarray) -> np.ndarray:
        """Return the columns' shares of what it would cost to refit without each, and note the fit."""
        used = np.isin(self.terms.owners, live)
        n_rows, n_columns = self.table.X.shape
        # The penalty that is right if the share of the target explained so far is spread over the terms.
        penalty = max(used.sum() / n_rows * (1 - self.linear_fit) / self.linear_fit, 1e-4)
        if n_columns > n_rows:  # survivors of so many fit too well, and would talk the penalty down
            penalty = max(penalty, min(n_columns / n_rows / 10, 2))
        weights, spreads, errors = _ridge(self.terms.values[used], self.centred, penalty)
        self.linear_fit = np.clip(1 - errors.trace() / np.vdot(self.centred, self.centred), LEAST_FIT, 0.999)

        # As in Wilks's lambda, a contrast between classes counts by how little error it has.
        precision = np.linalg.inv(errors + (0.1 * errors.trace() / len(errors) + 1e-9) * np.eye(len(errors)))
        costs = np.vecdot(weights @ precision, weights) / spreads
        costs -= (self.terms.places[used] > 0) * np.vdot(precision, errors) / n_rows  # a further term's luck
        return _shares(np.bincount(self.terms.owners[used], costs)[live] / self.design_effects[live])

    def _marginal_q_values(self) -> np.ndarray:
        residuals, owners = Residuals(self.binned.targets, self.binned.subjects), self.terms.owners
        sums = np.bincount(owners, residuals.chi_squares(self.terms.values))
        freedom = np.bincount(owners) * len(residuals.values)
        return false_discovery_control(chdtrc(freedom.clip(1), sums))

    def _interactions(self, columns: np.ndarray, residuals: np.ndarray, q: np.ndarray) -> np.ndarray:
        """Return the share of the target that each column explains only together with others."""
        shares = np.zeros(self.table.X.shape[1])
        for subset, share in hidden_interactions(self.table, self.terms, columns, residuals, self.rng):
            if q[subset].max() > EVEN_ODDS:  # the trees can judge columns that all tell something alone
                shares[subset] = np.maximum(shares[subset], share)
        if q.min() > NO_SIGNAL and not shares.any():
            shares[synergy_core(self.table, self.robust, self.rng)] = 1
        return shares


def _ridge(
    terms: np.ndarray, targets: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the weights, the inverse's diagonal, and the errors' cross-validated sums of products."""
    n_terms, n_rows = terms.shape
    if min(terms.shape) > MAX_SYSTEM:
        return terms @ targets, np.ones(n_terms), targets.T @ targets / 2
    if n_terms <= n_rows:
        inverse = np.linalg.inv(terms @ terms.T + penalty * np.eye(n_terms))
        weights, spreads = inverse @ (terms @ targets), inverse.diagonal()
    else:
        solved = terms @ np.linalg.inv(terms.T @ terms + penalty * np.eye(n_rows)).astype(terms.dtype)
        weights, spreads = solved @ targets, np.maximum(1 - np.vecdot(solved, terms), 1e-6) / penalty
    left = (targets - terms.T @ weights.astype(terms.dtype)).astype(float)
    freedom = max(n_rows - 1 - (1 - penalty * spreads).sum(), 1e-3)
    return weights, spreads, left.T @ left * (n_rows / freedom) ** 2


def _shares(values: np.ndarray) -> np.ndarray:
    return values.clip(0) / (values.clip(0).sum() or 1)
