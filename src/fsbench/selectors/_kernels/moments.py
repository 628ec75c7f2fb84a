"""Standard scores and normal scores of columns."""

import numpy as np
from scipy.special import ndtri

from .extremes import column_extremes
from .native import kernel

BATCH_CELLS = 2**16  # sorted at a time, within the cache


def standardise(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each column mean 0 and variance 1, or zeros if it is constant.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_columns)
        Finite floats, of any magnitude.

    Returns
    -------
    scores : ndarray of shape (n_rows, n_columns)
    kurtosis, deviation : ndarray of shape (n_columns,)
        The mean fourth power and the largest absolute value of each column's scores.
    """
    # Halved, so that the widest range stays finite. Mapped to 0..1, no power overflows, and the variance is
    # at least 1 / 2n, so little cancels when moments are taken in one pass.
    low, high = (extreme.astype(float) / 2 for extreme in column_extremes(X, None)[:2])
    per_unit = 1 / np.maximum(high - low, np.finfo(float).tiny)
    mean, second, third, fourth = _power_sums(X, low, per_unit) / len(X)
    square = mean * mean
    variance = second - square
    scale = 1 / np.sqrt(np.where(variance > 0, variance, np.inf))
    kurtosis = (fourth - 4 * mean * third + 6 * square * second - 3 * square * square) * (scale * scale) ** 2
    scores = np.empty(X.shape)
    _shift_and_scale(X, low, per_unit, mean, scale, scores)
    return scores, kurtosis, np.maximum(mean, 1 - mean) * scale


@kernel
def _power_sums(X: np.ndarray, low: np.ndarray, per_unit: np.ndarray) -> np.ndarray:
    m = X.shape[1]
    first, second, third, fourth = np.zeros(m), np.zeros(m), np.zeros(m), np.zeros(m)
    for i in range(len(X)):
        for j in range(m):
            value = (X[i, j] * 0.5 - low[j]) * per_unit[j]
            square = value * value
            first[j] += value
            second[j] += square
            third[j] += square * value
            fourth[j] += square * square
    return np.stack((first, second, third, fourth))


@kernel
def _shift_and_scale(
    X: np.ndarray, low: np.ndarray, per_unit: np.ndarray, mean: np.ndarray, scale: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(X)):
        for j in range(X.shape[1]):
            out[i, j] = ((X[i, j] * 0.5 - low[j]) * per_unit[j] - mean[j]) * scale[j]


def write_normal_scores(X: np.ndarray, columns: np.ndarray, out: np.ndarray, standardised: bool) -> None:
    """Write to some columns of ``out`` the normal quantiles of the ranks in those columns of X.

    A value and its row are sorted as one integer, which is several times faster than ``argsort``. The row
    takes the value's last log2(n) bits, so among a million rows, values that agree to ten digits tie.

    Parameters
    ----------
    X, out : ndarray of shape (n_rows, n_columns)
    columns : ndarray of int
    standardised : bool
        Whether to bring the scores to mean 0 and variance 1, from which ties move them.
    """
    quantiles = ndtri(np.arange(1, 2 * len(X)) / (2 * len(X)))  # of every whole and half rank
    row_mask, size = (1 << len(X).bit_length()) - 1, BATCH_CELLS // len(X) + 8
    for start in range(0, len(columns), size):
        keys = _sort_keys(X, columns[start : start + size], row_mask)
        keys.sort(axis=1)
        _spread_by_rank(keys, row_mask, quantiles, standardised, columns[start : start + size], out)


@kernel
def _sort_keys(X: np.ndarray, columns: np.ndarray, row_mask: int) -> np.ndarray:
    keys = np.empty((len(columns), len(X)), np.int64)
    for i in range(len(X)):
        for place, j in enumerate(columns):
            value = np.float64(X[i, np.uintp(j)])
            magnitude = np.float64(abs(value)).view(np.int64) & ~row_mask  # ordered as the floats are
            keys[place, i] = (-magnitude if value < 0 else magnitude) | i
    return keys


@kernel(fastmath={"reassoc"})
def _spread_by_rank(
    keys: np.ndarray,
    row_mask: int,
    quantiles: np.ndarray,
    standardised: bool,
    columns: np.ndarray,
    out: np.ndarray,
) -> None:
    n = keys.shape[1]
    scores, firsts = np.empty(keys.shape), np.zeros(n, np.intp)
    for place in range(len(keys)):
        # Equal values lie at places first..last. One pass each way finds these without a branch.
        for t in range(1, n):
            firsts[t] = firsts[t - 1] if keys[place, t] ^ keys[place, t - 1] | row_mask == row_mask else t
        last, total, squares = n - 1, 0.0, 0.0
        for t in range(n - 1, -1, -1):
            score = quantiles[np.uintp(firsts[np.uintp(t)] + last)]
            scores[place, np.uintp(keys[place, np.uintp(t)] & row_mask)] = score
            total, squares = total + score, squares + score * score
            last = t - 1 if firsts[np.uintp(t)] == t else last
        if standardised and squares > 0:
            mean, scale = total / n, 1 / np.sqrt(squares / n - (total / n) ** 2)
            for i in range(n):
                scores[place, i] = (scores[place, i] - mean) * scale
    for i in range(n):
        for place, j in enumerate(columns):
            out[i, np.uintp(j)] = scores[place, i]
