"""The dual problem of a support vector machine, for two classes or a numeric target.

The solver is SMO with the second-order choice of pairs of Fan, Chen and Lin (2005). It stops short of the
optimum, so to agree with SVC on rows near the boundary it must take the same steps as libsvm. Hence the
float32 kernel rows, the ties that go to the last row, the unfused arithmetic and the schedule for shrinking.
"""

import numpy as np

from .native import kernel
from .rbf import Rbf, fill_row
from .simd import larger, smaller

LANES = 16  # arrays are padded to a multiple of this, so that no loop has a scalar remainder


@kernel
def pad(rows: np.ndarray) -> np.ndarray:
    """Return the row numbers, followed by zeros up to a multiple of LANES."""
    padded = np.zeros(-(-len(rows) // LANES) * LANES, np.uint32)
    padded[: len(rows)] = rows
    return padded


@kernel
def solve(
    rbf: Rbf, rows: np.ndarray, targets: np.ndarray, bounds: np.ndarray, tol: float, cache: np.ndarray
) -> tuple[np.ndarray, float]:
    """Minimise w'Kw / 2 - w'targets over weights that sum to 0.

    Parameters
    ----------
    rbf : Rbf
    rows, targets : ndarray
    bounds : ndarray
        Each row's weight lies between 0 and this, which is C or -C. The positive ones come first.
    tol : float
    cache : ndarray of float32
        Room for the padded kernel matrix.

    Returns
    -------
    weights : ndarray
    bias : float
    """
    n, padded = len(rows), pad(rows)
    width = len(padded)
    K, ready = cache[: n * width].reshape(n, width), np.zeros(n, np.bool_)
    column, scratch = rbf.column[padded], np.empty(width)
    floor, ceiling = np.minimum(bounds, 0.0), np.maximum(bounds, 0.0)
    weights, residuals = np.zeros(n), np.zeros(width)
    residuals[:n] = targets
    # Added to the residuals, these hide the rows whose weight cannot rise, or cannot fall.
    may_rise, may_fall = np.full(width, -np.inf), np.full(width, np.inf)
    queue, places = np.arange(n), np.arange(width) * 1.0  # the order that settles ties, and its inverse

    top, bottom = _expose_all(weights, floor, ceiling, residuals, may_rise, may_fall)
    period = min(n, 1000)
    countdown, nearly_done = period + 1, False
    while True:
        countdown -= 1
        if countdown == 0:
            countdown, highest, lowest = period, top, bottom
            if not nearly_done and top - bottom <= 10 * tol:
                nearly_done = True
                top, bottom = _expose_all(weights, floor, ceiling, residuals, may_rise, may_fall)
            _shrink(residuals, highest, lowest, may_rise, may_fall, queue, places)
        if top - bottom < tol:
            top, bottom = _expose_all(weights, floor, ceiling, residuals, may_rise, may_fall)
            if top - bottom < tol:
                break
            countdown = 1

        last = 0.0
        for t in range(width):
            last = larger(last, places[t] * (residuals[t] + may_rise[t] == top))
        i = queue[int(last)]
        if not ready[i]:
            fill_row(rbf, rows[i], padded, column, scratch, K[i])
            ready[i] = True
        best = 0.0
        for t in range(width):
            slope = larger(top - (residuals[t] + may_fall[t]), 0.0)
            scratch[t] = slope * slope / _curvature(K[i, t])
            best = larger(best, scratch[t])
        last = 0.0
        for t in range(width):
            last = larger(last, places[t] * (scratch[t] == best))
        j = queue[int(last)]
        if not ready[j]:
            fill_row(rbf, rows[j], padded, column, scratch, K[j])
            ready[j] = True

        step = (top - residuals[j]) / _curvature(K[i, j])
        raised, lowered = _move(weights[i], weights[j], step, ceiling[i], floor[j])
        rise, fall = raised - weights[i], lowered - weights[j]
        weights[i], weights[j] = raised, lowered
        may_rise[i], may_fall[i] = _freedom(raised, floor[i], ceiling[i])
        may_rise[j], may_fall[j] = _freedom(lowered, floor[j], ceiling[j])
        top, bottom = -np.inf, np.inf
        for t in range(width):
            residual = residuals[t] - (K[i, t] * rise + K[j, t] * fall)
            residuals[t] = residual
            top, bottom = larger(top, residual + may_rise[t]), smaller(bottom, residual + may_fall[t])

    free = residuals[may_rise == may_fall]
    return weights, free.mean() if len(free) else (top + bottom) / 2


@kernel
def _move(first: float, second: float, step: float, ceiling: float, floor: float) -> tuple[float, float]:
    """Move weight from the second to the first, until the first meets its ceiling or the second its floor."""
    total = first + second
    if total > ceiling + floor:
        if first + step > ceiling:
            return ceiling, total - ceiling
    elif second - step < floor:
        return total - floor, floor
    return first + step, second - step


@kernel
def _shrink(
    residuals: np.ndarray,
    top: float,
    bottom: float,
    may_rise: np.ndarray,
    may_fall: np.ndarray,
    queue: np.ndarray,
    places: np.ndarray,
) -> None:
    """Hide the rows that are stuck at a bound, and swap them with rows from the end of the queue."""
    for t in queue:
        if (may_rise[t] and residuals[t] > top) or (may_fall[t] and residuals[t] < bottom):
            may_rise[t], may_fall[t] = -np.inf, np.inf
    front, back = 0, len(queue) - 1
    while front < back:
        early, late = queue[front], queue[back]
        if not (may_rise[early] and may_fall[early]):
            front += 1
        elif may_rise[late] and may_fall[late]:
            back -= 1
        else:
            queue[front], queue[back] = late, early
            places[late], places[early] = front, back


@kernel
def _freedom(weight: float, floor: float, ceiling: float) -> tuple[float, float]:
    return 0.0 if weight < ceiling else -np.inf, 0.0 if weight > floor else np.inf


@kernel
def _expose_all(
    weights: np.ndarray,
    floor: np.ndarray,
    ceiling: np.ndarray,
    residuals: np.ndarray,
    may_rise: np.ndarray,
    may_fall: np.ndarray,
) -> tuple[float, float]:
    """Undo shrinking. Return the top residual among rows that may rise, and the bottom one that may fall."""
    top, bottom = -np.inf, np.inf
    for t in range(len(weights)):
        may_rise[t], may_fall[t] = _freedom(weights[t], floor[t], ceiling[t])
        top, bottom = larger(top, residuals[t] + may_rise[t]), smaller(bottom, residuals[t] + may_fall[t])
    return top, bottom


@kernel(inline="always")
def _curvature(similarity: float) -> float:
    return larger(2.0 - 2.0 * similarity, 1e-12)
