"""Each column as a few orthonormal terms of a linear model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtr

from .._kernels.moments import standardise
from .._kernels.native import require_memory
from ..robust import normal_scores, tame_values
from ..table import Table
from ..trees import levels_by_frequency
from .score_tests import Residuals

SCAN_COLUMNS = 2000  # for one target. All their products cost a fraction of a forest
N_PRODUCTS = 3
MAX_CONTRASTS = 31  # the rarer levels of a category are taken as one
NEGLIGIBLE = 1e-3  # a term with less than this share of its length left is a mixture of the earlier ones


@dataclass(frozen=True, eq=False)
class Terms:
    """A number's line, its being missing and its curves; or the contrasts between a category's levels.

    Attributes
    ----------
    values : ndarray of shape (n_terms, n_rows)
        Of mean 0 and length 1, and orthogonal within a column. A constant column has none.
    owners : ndarray of shape (n_terms,)
        The column of each, in ascending order.
    """

    values: np.ndarray
    owners: np.ndarray

    @classmethod
    def of(cls, table: Table, robust: bool, waves: tuple[int, ...] = ()) -> Self:
        """Expand a table.

        Parameters
        ----------
        table : Table
            Dense, with its missing values filled in.
        robust : bool
            Whether to tame the columns that have wild values.
        waves : tuple of int, default=()
            The curves: cosines with so many half-periods over a column's ranks.

        Returns
        -------
        Terms
        """
        require_memory(8 * table.X.size * (2 + len(waves)), "Expanding the columns into terms")
        parts = [_of_numbers(table, batch, robust, waves) for batch in table.batches(~table.categorical)]
        parts += [_of_category(table, column) for column in np.flatnonzero(table.categorical).tolist()]
        values, owners = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        order = owners.argsort(kind="stable")
        return cls(values[order] if table.categorical.any() else values, owners[order])

    @cached_property
    def places(self) -> np.ndarray:
        """Each term's position among those of its column."""
        return np.arange(len(self.owners)) - self.owners.searchsorted(self.owners)

    @cached_property
    def columns(self) -> np.ndarray:
        """The columns that have terms."""
        return self.owners[self.places == 0]

    @cached_property
    def lines(self) -> np.ndarray:
        """The first term of each of `columns`."""
        return self.values[self.places == 0]

    def of_effect(self, columns: tuple[int, ...]) -> np.ndarray:
        """Return the terms of one column, or the product of two columns' first terms.

        Parameters
        ----------
        columns : tuple of int

        Returns
        -------
        ndarray of shape (n_terms_of_effect, n_rows)
        """
        starts = self.owners.searchsorted(columns)
        if len(columns) == 1:
            return self.values[starts[0] : self.owners.searchsorted(columns[0] + 1)]
        product = self.values[starts].prod(axis=0, keepdims=True, dtype=float)
        return (product - product.mean()) / (np.linalg.norm(product) or 1)

    def best_products(
        self, residuals: Residuals, columns: np.ndarray, n_leading: int = 0
    ) -> list[tuple[int, ...]]:
        """Scan the products of all pairs of columns, or of as many of the first as is affordable.

        Parameters
        ----------
        residuals : Residuals
        columns : ndarray of int
        n_leading : int, default=0
            The best pairs that have one of the first so many columns are returned too.

        Returns
        -------
        list of tuple
            The few pairs whose products follow the residuals most closely.
        """
        columns = columns[: int(SCAN_COLUMNS / np.sqrt(max(len(residuals.values), 1)))]
        if len(columns) < 2:
            return []
        lines = self.values[self.owners.searchsorted(columns)]
        scores = np.zeros((len(lines), len(lines)), lines.dtype)
        for values in residuals.values.astype(lines.dtype):
            scores += (lines * values @ lines.T) ** 2
        squares = lines**2
        scores = np.triu(scores / np.maximum(squares @ squares.T, 1e-12), 1)
        partners, best = scores.argmax(axis=1), scores.max(axis=1)
        leading = np.argsort(-best[:n_leading])[: max(N_PRODUCTS, n_leading // 2)]
        firsts = dict.fromkeys([*np.argsort(-best)[:N_PRODUCTS], *leading])
        return [
            tuple(sorted(columns[[first, partners[first]]].tolist())) for first in firsts if best[first] > 0
        ]


def _of_numbers(
    table: Table, columns: np.ndarray, robust: bool, waves: tuple[int, ...]
) -> tuple[np.ndarray, ...]:
    X = table.X[:, columns]
    shapes = [tame_values(X) if robust else standardise(X)[0]]
    if table.missing is not None:
        shapes.append(np.zeros(X.shape))
        shapes[1][:, np.isin(columns, table.incomplete)] = table.missing[
            :, np.isin(table.incomplete, columns)
        ]
    if waves:
        angles = (np.pi * ndtr(normal_scores(X))).astype(np.float32)
        shapes += [np.cos(wave * angles) for wave in waves]

    terms = np.stack([shape.T for shape in shapes], axis=1, dtype=np.float32)
    terms -= terms.mean(axis=2, keepdims=True, dtype=float)
    present = np.empty(terms.shape[:2], bool)
    for place in range(len(shapes)):  # Gram-Schmidt, in all columns at once
        term, earlier = terms[:, place], terms[:, :place]
        before = np.linalg.norm(term, axis=1)
        term -= np.vecmat(np.matvec(earlier, term), earlier)
        length = np.linalg.norm(term, axis=1)
        present[:, place] = length > NEGLIGIBLE * np.maximum(before, 1)
        term /= np.where(present[:, place], length, np.inf)[:, None]
    return terms[present], np.repeat(columns, present.sum(axis=1))


def _of_category(table: Table, column: int) -> tuple[np.ndarray, ...]:
    """Contrast each level with all rarer ones together."""
    levels = levels_by_frequency(table.X[:, column], MAX_CONTRASTS + 1)
    contrasted = np.arange(levels.max())[:, None]
    own, rest = levels == contrasted, levels > contrasted
    terms = own / own.sum(axis=1, keepdims=True) - rest / rest.sum(axis=1, keepdims=True)
    return (terms / np.linalg.norm(terms, axis=1, keepdims=True)).astype(np.float32), np.full(
        len(terms), column
    )
