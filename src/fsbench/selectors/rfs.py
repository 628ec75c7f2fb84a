"""Robust feature selection by joint l2,1-norm minimisation."""

import warnings
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.blas import dgemm, dsyrk
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import Interval

from ._kernels.moments import standardise
from ._kernels.native import blas_threads, require_memory
from .base import Ranker, Size
from .robust import is_unbalanced, tame
from .table import Table

# Plain reweighting creeps towards the optimum. Longer steps with momentum, taken on the logarithm of
# the weights, get there in a third of the iterations.
STRIDE, MOMENTUM, LONGEST_STEP = 1.3, 0.8, 2.0
PLAIN_STEPS = 2
FLOOR = 1e-5  # share of the objective below which terms are smoothed, so that no weight is infinite
WINDOW = 3  # iterations over which progress is measured


class RFS(Ranker):
    """Rank columns by the norm of their row of W in a sparse regression that is robust to outlying rows.

    W minimises ``‖XW - Y‖₂,₁ + gamma ‖W‖₂,₁``, where Y is one-hot or the numeric target, X gains a column of
    ones and ‖·‖₂,₁ sums the norms of rows. Each of some tens of reweighted least-squares steps takes
    O(n m min(n, m)) time and O(n m) memory.

    Parameters
    ----------
    n_features_to_select : int or float, default=10
        A count, or a share of the columns.
    gamma : float, default=0.1
        Weight of the penalty. Larger values drive more rows of W to zero.
    tol : float, default=2e-5
        Stop once three steps together lower the objective by less than this share.
    max_iter : int, default=500
    robust : bool, default=True
        Tame wild cells, heavy tails and categories of many levels first, and standardise every column and
        indicator. If one class holds over two thirds of the rows, weight the classes equally. False gives the
        published definition, which depends on the columns' units.
    keep, task
        As for `Selector`.
    n_jobs : int, default=None
        Threads; -1 uses every core. By default BLAS uses as many as it is set to.

    Attributes
    ----------
    order_ : ndarray of int
        The selected columns, best first.
    scores_ : ndarray of shape (n_features_in_,)
        The norm of each column's rows of W.
    coef_ : ndarray of shape (n_classes or 1, n_terms)
        W transposed, for the columns as ``robust`` leaves them. A category has a term per level, and a
        column with missing values a second one for being missing.
    intercept_ : ndarray of shape (n_classes or 1,)
    objective_ : float
        The minimum reached.
    n_iter_ : int
        The steps taken.

    References
    ----------
    Nie, Huang, Cai and Ding (2010), Efficient and robust feature selection via joint ℓ2,1-norms minimization.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> RFS(2).fit(*load_iris(return_X_y=True)).order_.tolist()
    [3, 2]
    """

    _parameter_constraints = Ranker._parameter_constraints | {
        "gamma": [Interval(Real, 0, None, closed="neither")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self,
        n_features_to_select: Size = 10,
        *,
        gamma: float = 0.1,
        tol: float = 2e-5,
        max_iter: int = 500,
        robust: bool = True,
        keep: Any = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_features_to_select, keep=keep, task=task)
        self.gamma = gamma
        self.tol = tol
        self.max_iter = max_iter
        self.robust = robust
        self.n_jobs = n_jobs

    def _score(self, table: Table) -> np.ndarray:
        table = tame(table) if self.robust else table
        X, owners = table.one_hot()
        if self.robust and X is not table.X:
            X = standardise(X)[0]  # or a rare level would get a large weight for fitting its few rows
        n, m = X.shape
        require_memory(8 * (2 * n * m + 2 * min(n, m) ** 2 + 4 * (n + m) * table.n_classes), "RFS")
        design = np.ones((n, m + 1))
        design[:, :m] = X
        Y = table.y[:, None] if table.regression else table.y[:, None] == np.arange(table.n_classes)
        if self.robust and is_unbalanced(table):  # or the small classes would be ignored as outliers
            weights = n / (table.n_classes * np.bincount(table.y))[table.y, None]
            design *= weights
            Y = Y * weights
        with blas_threads(self.n_jobs):
            W = self._minimise(design, Y.astype(np.float64))
        self.coef_, self.intercept_ = W[:m].T, W[m]
        return np.sqrt(np.bincount(owners, _row_norms(W[:m]) ** 2)) * table.varying

    def _minimise(self, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
        """The objective is a sum of norms. Bound each by a parabola that touches it at a guess, and solve."""
        n, m = X.shape
        guess = np.r_[np.ones(n), np.full(m, self.gamma)]
        step = np.zeros(n + m)
        objectives = [np.inf]
        for iteration in range(1, self.max_iter + 1):
            self.n_iter_ = iteration
            W = _weighted_ridge(X, Y, guess[:n], guess[n:] / self.gamma**2)
            terms = np.r_[_row_norms(dgemm(1, X.T, W, trans_a=True) - Y), self.gamma * _row_norms(W)]
            overshot = terms.sum() > objectives[-1] and step.any()
            if not overshot:
                best, self.objective_ = W, float(terms.sum())
                objectives.append(self.objective_)
                floor = FLOOR * self.objective_ / len(terms)
                reached = np.maximum(terms, floor)
                if len(objectives) > WINDOW and objectives[-1 - WINDOW] <= (1 + self.tol) * self.objective_:
                    return best
            if overshot or iteration <= PLAIN_STEPS:
                guess, step = reached, np.zeros(n + m)
            else:
                step = np.clip(
                    STRIDE * np.log(reached / guess) + MOMENTUM * step, -LONGEST_STEP, LONGEST_STEP
                )
                step = np.maximum(step, np.log(floor / guess))
                guess = guess * np.exp(step)
        warnings.warn(
            f"RFS did not converge in {self.max_iter} steps. Raise max_iter, or scale the columns.",
            ConvergenceWarning,
            stacklevel=2,
        )
        return best


def _weighted_ridge(X: np.ndarray, Y: np.ndarray, noise: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Minimise the sum of ‖residual‖² / noise and of ‖row of W‖² / prior, in the smaller form."""
    # All products go through SciPy: NumPy has a BLAS of its own, whose idle threads would spin against it.
    if len(noise) >= len(prior):
        root = noise[:, None] ** -0.5
        scaled = X * root
        return _solve(dsyrk(1, scaled.T, lower=True), 1 / prior, dgemm(1, scaled.T, Y * root))
    scaled = X * np.sqrt(prior)
    return prior[:, None] * dgemm(1, X.T, _solve(dsyrk(1, scaled.T, trans=True, lower=True), noise, Y))


def _solve(gram: np.ndarray, ridge: np.ndarray, targets: np.ndarray) -> np.ndarray:
    # A ridge below the Gram matrix's rounding error would leave repeated rows or columns singular.
    least = 4 * np.sqrt(len(gram)) * np.finfo(np.float64).eps * gram.diagonal()
    gram[np.diag_indices_from(gram)] += np.maximum(ridge, least)
    factor = cho_factor(gram, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, targets, check_finite=False)


def _row_norms(matrix: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
