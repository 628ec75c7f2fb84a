"""Spectral feature selection."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.linalg import eigh
from sklearn.utils._param_validation import Interval, StrOptions

from ._kernels.native import blas_threads, map_blocks, require_memory
from ._kernels.rbf import products_to_similarities
from .base import Ranker, Size
from .robust import tame
from .table import Table

TILE = 384  # rows and columns of the piece of the graph that is held at a time


class SPEC(Ranker):
    """Favour columns that vary little between rows that a similarity graph joins.

    With similarities S, their row sums D and L = D - S, a column f has::

        φ1 = f'Lf / f'Df
        φ2 = φ1 of f less its D-weighted mean
        φ3 = sum of (2 - λ) cos²(√D f, ξ) over the normalised Laplacian's first non-trivial eigenpairs (λ, ξ)

    The RBF graph needs no target. On it φ1 and φ2 take O(n² m) time and O(n m) memory, and φ3 takes O(n³)
    time and O(n²) memory. The class graph takes O(n m) time.

    Parameters
    ----------
    n_features_to_select : int or float, default=10
        A count, or a share of the columns.
    criterion : {"phi1", "phi2", "phi3"}, default="phi2"
    graph : {"rbf", "class"}, default="rbf"
        S is exp(-gamma * squared distance), or 1 / class size between rows of one class. A numeric
        target is cut into five classes of equal size.
    gamma : float, default=None
        By default 1 / the mean squared distance between rows.
    n_clusters : int, default=None
        φ3 on the RBF graph uses ``n_clusters - 1`` eigenpairs. By default the number of classes, or 2
        without any.
    robust : bool, default=True
        Standardise the columns and tame wild cells and heavy tails first. False gives the published
        definition, which depends on the columns' units.
    keep, task
        As for `Selector`.
    n_jobs : int, default=None
        Threads; -1 uses every core. By default BLAS uses as many as it is set to.

    Attributes
    ----------
    order_ : ndarray of int
        The selected columns, best first.
    scores_ : ndarray of shape (n_features_in_,)
        1 - φ1, 1 - φ2 or φ3, so that larger is better.

    References
    ----------
    Zhao and Liu (2007), Spectral feature selection for supervised and unsupervised learning.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> SPEC(2).fit(load_iris().data).order_.tolist()
    [2, 3]
    """

    _parameter_constraints = Ranker._parameter_constraints | {
        "criterion": [StrOptions({"phi1", "phi2", "phi3"})],
        "graph": [StrOptions({"rbf", "class"})],
        "gamma": [Interval(Real, 0, None, closed="neither"), None],
        "n_clusters": [Interval(Integral, 1, None, closed="left"), None],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self,
        n_features_to_select: Size = 10,
        *,
        criterion: str = "phi2",
        graph: str = "rbf",
        gamma: float | None = None,
        n_clusters: int | None = None,
        robust: bool = True,
        keep: Any = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.criterion = criterion
        self.graph = graph
        self.gamma = gamma
        self.n_clusters = n_clusters
        self.robust = robust
        self.n_jobs = n_jobs

    @property
    def needs_target(self) -> bool:  # type: ignore[override]
        """Only the class graph does."""
        return self.graph == "class"

    def _score(self, table: Table) -> np.ndarray:
        if not table.varying.any():
            return np.zeros(table.X.shape[1])
        n_clusters = self.n_clusters or (2 if table.labels is None else table.n_classes)
        table = table if self.needs_target else replace(table, y=None)
        table = tame(table) if self.robust else table
        X, owners = table.one_hot()
        require_memory(8 * X.size, "SPEC")
        mean = X.mean(axis=0, dtype=np.float64)
        centred = np.subtract(X, mean, order="C")
        degrees, agreement = self._graph_sums(centred, table, n_clusters)

        # Split f'Df and f'Sf into the parts along the trivial eigenvector and across it.
        volume = degrees.sum()
        shift = degrees @ centred / volume
        spread = np.einsum("i,ij,ij->j", degrees, centred, centred) - volume * shift**2
        trivial = volume * (mean + shift) ** 2
        if self.criterion != "phi3":
            agreement -= volume * shift**2
        if self.criterion == "phi1":
            agreement += trivial
        if self.criterion != "phi2":
            spread += trivial
        agreement, spread = np.bincount(owners, agreement), np.bincount(owners, spread)
        return np.divide(agreement, spread, out=np.zeros(len(spread)), where=table.varying & (spread > 0))

    def _graph_sums(self, X: np.ndarray, table: Table, n_clusters: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the degrees, and for each centred column f'Sf or the numerator of φ3."""
        if self.graph == "class":
            sums = np.zeros((table.n_classes, X.shape[1]))
            np.add.at(sums, table.classes, X)
            between = (1 / np.bincount(table.classes)) @ sums**2
            # The class indicators span the eigenvectors with λ = 0.
            return np.ones(len(X)), 2 * between if self.criterion == "phi3" else between
        graph = _RbfGraph(X, self.gamma)
        if self.criterion == "phi3":
            if n_clusters == 1:
                raise ValueError("criterion='phi3' needs n_clusters of 2 or more, and got 1.")
            with blas_threads(self.n_jobs):
                return graph.spectral_sums(min(n_clusters, len(X)))
        return graph.sums(self.n_jobs)


class _RbfGraph:
    def __init__(self, centred: np.ndarray, gamma: float | None) -> None:
        self.X = centred
        self.norms = np.einsum("ij,ij->i", centred, centred)
        self.gamma = float(gamma or 1 / (2 * self.norms.mean()))

    def similarities(self, rows: slice, columns: slice) -> np.ndarray:
        tile = self.X[rows] @ self.X[columns].T
        products_to_similarities(tile, self.norms[rows], self.norms[columns], self.gamma)
        if rows == columns:
            np.fill_diagonal(tile, 1)
        return tile

    def sums(self, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Return the degrees and f'Sf, from one tile of the upper triangle at a time."""
        n, m = self.X.shape
        blocks = [slice(start, start + TILE) for start in range(0, n, TILE)]
        tiles = np.transpose(np.triu_indices(len(blocks)))

        def add_up(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
            degrees, agreement = np.zeros(n), np.zeros(m)
            for a, b in tiles[start:stop]:
                rows, columns = blocks[a], blocks[b]
                tile = self.similarities(rows, columns)
                if a == b:
                    tile /= 2  # every tile is counted with its mirror image
                degrees[rows] += tile.sum(axis=1)
                degrees[columns] += tile.sum(axis=0)
                agreement += 2 * np.einsum("ij,ij->j", self.X[rows], tile @ self.X[columns])
            return degrees, agreement

        with blas_threads(n_jobs and 1):  # each thread multiplies its own tiles
            degrees, agreement = zip(*map_blocks(add_up, len(tiles), n_jobs), strict=True)
        return np.sum(degrees, axis=0), np.sum(agreement, axis=0)

    def spectral_sums(self, n_clusters: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the degrees and the numerator of φ3."""
        n = len(self.X)
        require_memory(16 * n * n, "SPEC with criterion='phi3'")
        graph = self.similarities(slice(None), slice(None))
        degrees = graph.sum(axis=1)
        root = np.sqrt(degrees)
        graph /= root
        graph /= root[:, None]
        # Push the trivial eigenvector to the bottom: in a graph that falls apart, others tie with it.
        graph -= np.outer(root, 2 * root / degrees.sum())
        values, vectors = eigh(graph.T, subset_by_index=(n - n_clusters + 1, n - 1), overwrite_a=True)
        return degrees, (1 + values) @ ((vectors.T * root) @ self.X) ** 2
