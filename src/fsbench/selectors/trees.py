"""A table in the form that the tree learner wants, and the gains of its columns in forests and boosting."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from ._kernels.moments import standardise
from ._kernels.trees import COUNT_MASK, MAX_BINS, close_gaps, grow_trees
from .robust import normal_scores, tame_values
from .table import Table

N_BINS = 32
REACH = 2.5  # bins are equally wide in normal scores up to here: finer in the tails, where rare classes lie


@dataclass(frozen=True, eq=False)
class BinnedTable:
    """Columns as bins of their ranks, which no change of units or wild cell can move.

    Attributes
    ----------
    codes : ndarray of shape (n_columns, n_rows)
        Bins from 0, with the missing values in the last. A category has a bin for each level.
    n_bins, categorical : ndarray of shape (n_columns,)
    targets : ndarray of shape (n_rows, n_targets)
        See `coded_targets`.
    subjects : ndarray of shape (n_rows,)
        Each row's group, or its own position if there are no groups.
    """

    codes: np.ndarray
    n_bins: np.ndarray
    categorical: np.ndarray
    targets: np.ndarray
    subjects: np.ndarray

    @classmethod
    def of(cls, table: Table, robust: bool) -> Self:
        """Bin a table.

        Parameters
        ----------
        table : Table
            Dense, with its missing values filled in.
        robust : bool
            Whether to tame a numeric target that has wild values.

        Returns
        -------
        BinnedTable
        """
        if len(table.y) > COUNT_MASK:
            raise ValueError(
                f"Trees are grown on at most {COUNT_MASK:,} rows, not {len(table.y):,}. Take a sample."
            )
        codes, targets = _bin(table), coded_targets(table, robust)
        return cls(codes, codes.max(axis=1) + np.intp(1), table.categorical, targets, table.subjects)

    def take(self, columns: np.ndarray) -> Self:
        """Return a copy with the given columns, which may repeat.

        Parameters
        ----------
        columns : ndarray of int

        Returns
        -------
        BinnedTable
        """
        return replace(
            self,
            codes=self.codes[columns],
            n_bins=self.n_bins[columns],
            categorical=self.categorical[columns],
        )

    def grow(
        self,
        rng: np.random.Generator,
        *,
        n_trees: int,
        n_tried: float,
        max_depth: int,
        min_leaf: int = 10,
        learning_rate: float = 0,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Grow trees on random halves of the subjects, and credit each split by its gain on the other half.

        Parameters
        ----------
        rng : Generator
        n_trees, max_depth : int
        n_tried : float
            The number of random columns that a node tries. It is rounded up.
        min_leaf : int, default=10
            The fewest rows of the half in a leaf, or a twentieth of them if that is fewer.
        learning_rate : float, default=0
            Zero grows a forest, and more a boosted model.

        Returns
        -------
        gains : ndarray of shape (n_columns,)
            Summed over the trees. That of a useless column is 0 on average.
        residuals : ndarray of shape (n_rows, n_targets)
            The targets less what boosting has fitted.
        """
        n_tried = min(int(np.ceil(n_tried)), len(self.codes))
        min_leaf = int(np.clip(len(self.targets) // 40, 1, min_leaf))
        fitted = np.tile(self.targets.mean(axis=0), (len(self.targets), 1))
        data = self.codes, self.n_bins, self.categorical, self.targets, fitted, self.subjects
        gains = grow_trees(*data, n_trees, n_tried, max_depth, min_leaf, float(learning_rate), rng)
        return gains, self.targets - fitted


def coded_targets(table: Table, robust: bool) -> np.ndarray:
    """Return the target as an indicator for each class, or as one standardised number.

    Parameters
    ----------
    table : Table
    robust : bool
        Whether to tame a number that has wild values.

    Returns
    -------
    ndarray of shape (n_rows, n_targets)
    """
    if not table.regression:
        return (table.y[:, None] == np.arange(table.n_classes)).astype(float)
    return tame_values(table.y[:, None]) if robust else standardise(table.y[:, None])[0]


def generator(random_state: Any) -> np.random.Generator:
    """Return a generator for the tree learner.

    Parameters
    ----------
    random_state : int, RandomState or None

    Returns
    -------
    Generator
    """
    return np.random.default_rng(check_random_state(random_state).randint(2**31))


def levels_by_frequency(codes: np.ndarray, most: int) -> np.ndarray:
    """Renumber a category's levels from the most frequent on.

    Parameters
    ----------
    codes : ndarray of shape (n_rows,)
    most : int
        The number of levels to leave. The rarest share the last.

    Returns
    -------
    ndarray of int
    """
    levels = codes.astype(np.intp)
    return np.minimum(np.argsort(-np.bincount(levels), kind="stable").argsort(), most - 1)[levels]


def _bin(table: Table) -> np.ndarray:
    codes = np.zeros(table.X.shape[::-1], np.uint8)
    for batch in table.batches(~table.categorical):
        scores = normal_scores(table.X[:, batch]).T
        codes[batch] = np.clip((scores + REACH) * (N_BINS / 2 / REACH), 0, N_BINS - 1)
    if table.missing is not None:
        codes[table.incomplete] = np.where(table.missing.T, N_BINS, codes[table.incomplete])
    for column in np.flatnonzero(table.categorical):
        codes[column] = levels_by_frequency(table.X[:, column], MAX_BINS)
    close_gaps(codes)
    return codes
