"""The rows and columns that the search sees, in the form its kernels want."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import rankdata

from ..table import Table

COPY = 1 - 1e-6  # the correlation that float32 rounding leaves of an affine copy


@dataclass(frozen=True, eq=False)
class Sample:
    """Varying columns over rows sorted by class.

    Attributes
    ----------
    values : Columns × rows, float32. Numbers are standardised; categories are coded by falling frequency.
    y : Ascending classes 0..C-1, none empty.
    shuffle : The rows in random order, to break ties without regard to class.
    """

    values: np.ndarray
    categorical: np.ndarray
    y: np.ndarray
    shuffle: np.ndarray

    @cached_property
    def class_starts(self) -> np.ndarray:
        return np.r_[0, np.cumsum(np.bincount(self.y))]

    @cached_property
    def n_classes(self) -> int:
        return len(self.class_starts) - 1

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


def draw_rows(y: np.ndarray, max_rows: int, rng: np.random.RandomState) -> np.ndarray:
    """Draw rows from each class in turn, so that rare classes survive, and return them sorted by class."""
    rows = rng.permutation(len(y))
    rows = rows[np.argsort(y[rows], kind="stable")]
    turn = np.arange(len(y)) - np.searchsorted(y[rows], y[rows])
    return rows[np.sort(np.argsort(turn, kind="stable")[:max_rows])]


def draw_sample(
    table: Table, columns: np.ndarray, max_rows: int, rng: np.random.RandomState
) -> tuple[Sample, np.ndarray, np.ndarray]:
    """Return a sample of the columns, those it holds, and those left out as copies of an earlier one."""
    rows = draw_rows(table.y, max_rows, rng)
    values = table.X[np.ix_(rows, columns)].T.astype(np.float64, order="C")
    varying = values.max(axis=1) > values.min(axis=1)
    values, columns = values[varying], columns[varying]
    categorical = (table.categorical & (table.high > 1))[columns]  # two levels have no order to get wrong
    standard = standardise(values)

    alike = (np.abs(standard @ standard.T) > COPY * len(rows)) & (categorical[:, None] == categorical)
    copies = np.zeros(len(columns), dtype=bool)
    for position in np.flatnonzero(np.tril(alike, -1).any(axis=1)):
        # Sparse columns can agree on the drawn rows and differ elsewhere.
        first, second = standardise(table.X[:, columns[[position, alike[position].argmax()]]].T)
        copies[position] = abs(first @ second) > COPY * len(first)

    for position in np.flatnonzero(categorical):
        _, codes, counts = np.unique(values[position], return_inverse=True, return_counts=True)
        standard[position] = rankdata(-counts, method="ordinal")[codes]
    y = np.unique(table.y[rows], return_inverse=True)[1]
    sample = Sample(standard[~copies].astype(np.float32), categorical[~copies], y, rng.permutation(len(y)))
    return sample, columns[~copies], columns[copies]


def standardise(values: np.ndarray) -> np.ndarray:
    """Give each row of a matrix mean 0 and variance 1."""
    # Squares of very large or very small numbers would leave the range of floats.
    scaled = values.astype(np.float64) / np.abs(values).max(axis=1, keepdims=True)
    centred = scaled - scaled.mean(axis=1, keepdims=True)
    return centred / centred.std(axis=1, keepdims=True)
