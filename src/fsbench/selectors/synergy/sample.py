"""The rows and columns that the search sees, in the form its kernels want."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import rankdata

from .._kernels.moments import standardise
from ..subjects import design_effects
from ..table import Table

COPY = 1 - 1e-6  # the correlation that float32 rounding leaves of an affine copy


@dataclass(frozen=True, eq=False)
class Sample:
    """Varying columns over rows sorted by class.

    Attributes
    ----------
    values : ndarray of float32, shape (n_columns, n_rows)
        Numbers are standardised; categories are coded by falling frequency.
    categorical : ndarray of bool
    y : ndarray of int
        Ascending classes 0..C-1, none empty.
    shuffle : ndarray of int
        The rows in random order, to break ties without regard to class.
    subjects : ndarray of int32
        Each row's group, coded from 0. Rows of one group are never neighbours.
    """

    values: np.ndarray
    categorical: np.ndarray
    y: np.ndarray
    shuffle: np.ndarray
    subjects: np.ndarray

    @cached_property
    def class_starts(self) -> np.ndarray:
        """The first row of each class, and then the number of rows."""
        return np.r_[0, np.cumsum(np.bincount(self.y))]

    @cached_property
    def n_classes(self) -> int:
        """The number of classes."""
        return len(self.class_starts) - 1

    @cached_property
    def voters(self) -> np.ndarray:
        """Rows × classes: how many rows of the class belong to other subjects, and at least 1."""
        counts = np.zeros((self.subjects.max() + 1, self.n_classes), np.intp)
        np.add.at(counts, (self.subjects, self.y), 1)
        return np.maximum(np.diff(self.class_starts) - counts[self.subjects], 1)

    @cached_property
    def design_effects(self) -> np.ndarray:
        """For each column, the factor by which subjects inflate what it gains by chance."""
        return design_effects(self.values.T, self.y, self.subjects)

    @cached_property
    def numbers(self) -> np.ndarray:
        """The values, with zeros for categories, which have no direction."""
        return self.values * ~self.categorical[:, None]

    @cached_property
    def curves(self) -> np.ndarray:
        """Columns × 2 × rows: a line and a parabola in each number, level beyond its outliers."""
        line = np.clip(self.numbers, -3, 3)
        curves = np.stack([line, line**2 / 2], axis=1)
        return curves - curves.mean(axis=2, keepdims=True)

    @cached_property
    def ranks(self) -> np.ndarray:
        """Rows × columns: a number's quantile, or a category's code, which is 1 or more from any other."""
        quantiles = rankdata(self.values, axis=1) / len(self.y)
        ranks = np.where(self.categorical[:, None], self.values, quantiles)
        return np.ascontiguousarray(ranks.T, dtype=np.float32)


def with_indicators(table: Table) -> tuple[Table, np.ndarray]:
    """Follow each column that had missing values by one for being missing, which a search takes on its own.

    Parameters
    ----------
    table : Table

    Returns
    -------
    wider : Table
    owners : ndarray of int
        The column that each of its columns came from.
    """
    owners = np.sort(np.r_[: len(table.low), table.incomplete])
    if table.missing is None:
        return table, owners
    X = table.X[:, owners]
    X[:, owners.searchsorted(table.incomplete) + 1] = table.missing
    columns = {"categorical": table.categorical[owners], "keep": np.flatnonzero(np.isin(owners, table.keep))}
    return table.with_values(X, incomplete=table.incomplete[:0], missing=None, **columns), owners


def draw_rows(y: np.ndarray, max_rows: int, rng: np.random.RandomState) -> np.ndarray:
    """Draw rows from each class in turn, so that rare classes survive.

    Parameters
    ----------
    y : ndarray of int
    max_rows : int
    rng : RandomState

    Returns
    -------
    ndarray of int
        Row numbers, sorted by class.
    """
    rows = rng.permutation(len(y))
    rows = rows[np.argsort(y[rows], kind="stable")]
    turn = np.arange(len(y)) - np.searchsorted(y[rows], y[rows])
    return rows[np.sort(np.argsort(turn, kind="stable")[:max_rows])]


def draw_sample(
    table: Table, columns: np.ndarray, max_rows: int, rng: np.random.RandomState
) -> tuple[Sample, np.ndarray, np.ndarray]:
    """Draw rows of some columns, leaving out those that are constant on them or copy an earlier one.

    Parameters
    ----------
    table : Table
        Dense, and without NaN.
    columns : ndarray of int
    max_rows : int
    rng : RandomState

    Returns
    -------
    sample : Sample
    held, copies : ndarray of int
        The columns that it holds, and those left out as copies.
    """
    rows = draw_rows(table.classes, max_rows, rng)
    values = table.X[np.ix_(rows, columns)].T.astype(np.float64, order="C")
    varying = values.max(axis=1) > values.min(axis=1)
    values, columns = values[varying], columns[varying]
    categorical = (table.categorical & (table.high > 1))[columns]  # two levels have no order to get wrong
    standard = standardise(values.T)[0].T if len(values) else values

    alike = (np.abs(standard @ standard.T) > COPY * len(rows)) & (categorical[:, None] == categorical)
    copies = np.zeros(len(columns), dtype=bool)
    for position in np.flatnonzero(np.tril(alike, -1).any(axis=1)):
        # Sparse columns can agree on the drawn rows and differ elsewhere.
        first, second = standardise(table.X[:, columns[[position, alike[position].argmax()]]])[0].T
        copies[position] = abs(first @ second) > COPY * len(first)

    for position in np.flatnonzero(categorical):
        _, codes, counts = np.unique(values[position], return_inverse=True, return_counts=True)
        standard[position] = rankdata(-counts, method="ordinal")[codes]
    y, groups = (np.unique(codes[rows], return_inverse=True)[1] for codes in (table.classes, table.subjects))
    values, shuffle = standard[~copies].astype(np.float32, order="C"), rng.permutation(len(y))
    sample = Sample(values, categorical[~copies], y, shuffle, groups.astype(np.int32))
    return sample, columns[~copies], columns[copies]
