"""Score tests of further terms against what a least-squares fit leaves unexplained."""

import numpy as np
from scipy.sparse import csr_array

RIDGE = 1e-9  # lets the given terms repeat each other
LEAST_VARIANCE = 1e-5  # of a term: below this, what the given terms leave of it is rounding
TIE_ROWS = 16  # enough to tell a term of few values
CHUNK_CELLS, LEAST_CHUNK = 2**18, 64  # terms are tested in chunks, each of which reads all the given terms


class Residuals:
    """The targets less their fit on some terms.

    Parameters
    ----------
    targets : ndarray of shape (n_rows, n_targets)
    subjects : ndarray of shape (n_rows,)
        Rows of one subject need not be independent.
    given : ndarray of shape (n_terms, n_rows), default=None
        Terms of mean 0 and length 1.
    gram : ndarray of shape (n_terms, n_terms), default=None
        Their inner products. A term whose row and column are zero is left out.

    Attributes
    ----------
    values : ndarray of shape (n_dimensions, n_rows)
        The residuals, uncorrelated and of variance 1. Classes sum to one, and so have one dimension fewer.
    """

    def __init__(
        self,
        targets: np.ndarray,
        subjects: np.ndarray,
        given: np.ndarray | None = None,
        gram: np.ndarray | None = None,
    ) -> None:
        self.subjects = subjects
        self.given = np.empty((0, len(targets))) if given is None else given
        gram = self.given @ self.given.T if gram is None else gram
        used = gram.diagonal() > 0
        self.inverse = np.linalg.inv(gram + RIDGE * np.eye(len(gram))) * used
        left = self._unexplained(targets.T)
        squares, directions = np.linalg.eigh(left @ left.T)
        real = squares > 1e-9 * len(targets)
        self.freedom = max(len(targets) - used.sum() - 1, 1)
        self.values = (directions[:, real] * np.sqrt(self.freedom / squares[real])).T @ left

    def chi_squares(self, terms: np.ndarray) -> np.ndarray:
        """Test terms one by one.

        Parameters
        ----------
        terms : ndarray of shape (n_terms, n_rows)
            Of length 1.

        Returns
        -------
        ndarray of shape (n_terms,)
            Statistics with as many degrees of freedom as the residuals have dimensions.
        """
        chunks = np.array_split(terms, min(terms.size // CHUNK_CELLS, len(terms) // LEAST_CHUNK) + 1)
        return np.concatenate([self._chi_squares(chunk) for chunk in chunks])

    def _unexplained(self, vectors: np.ndarray) -> np.ndarray:
        centred = vectors - vectors.mean(axis=1, keepdims=True, dtype=float)
        return centred - centred @ self.given.T @ self.inverse @ self.given

    def _chi_squares(self, terms: np.ndarray) -> np.ndarray:
        has_ties = (np.diff(np.sort(terms[:, :TIE_ROWS])) == 0).any(axis=1)
        terms = self._unexplained(terms)
        if self.subjects.max() + 1 == len(self.subjects):
            sandwich = terms**2 @ self.values.T**2
        else:
            places = self.subjects, np.arange(len(self.subjects))
            sandwich = np.empty((len(terms), len(self.values)))
            for dimension, residuals in enumerate(self.values):
                sandwich[:, dimension] = ((csr_array((residuals, places)) @ terms.T) ** 2).sum(axis=0)
        # Either estimate of the variance can be far too small: the pooled one if errors are unequal or
        # subjects repeat, and the sandwich if a rare level misses a rare class.
        pooled = np.maximum(np.vecdot(terms, terms), LEAST_VARIANCE)
        scores = ((terms @ self.values.T) ** 2 / np.maximum(pooled[:, None], sandwich)).sum(axis=1)
        # A score cannot pass the number of rows. Bartlett's form has the power of a t-test on few of them,
        # but would overrate a term of few values, which can match the classes exactly by chance.
        explained = np.minimum(scores / self.freedom, 1 - 1e-12)
        return np.where(
            has_ties, scores, -max(self.freedom - len(self.values) / 2 - 1, 0) * np.log1p(-explained)
        )
