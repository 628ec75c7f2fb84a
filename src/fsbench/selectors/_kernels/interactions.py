"""Synergy's scans: of pairs of columns by the closeness of rows, and of subsets of bits by their parity."""

import numpy as np
from numba.extending import intrinsic

from .native import kernel

BLOCK = 1024  # subsets counted at once: their sums stay in the first-level cache


@kernel(fastmath=True)
def correlate(
    ranks: np.ndarray, left: np.ndarray, right: np.ndarray, weights: np.ndarray, reach: np.float32
) -> np.ndarray:
    """Per column, the correlation of centred weights with the pairs' closeness, times √pairs."""
    n_columns = ranks.shape[1]
    products = np.zeros(n_columns, np.float32)
    sums = np.zeros(n_columns, np.float32)
    squares = np.zeros(n_columns, np.float32)
    norm = 0.0
    for pair in range(len(weights)):
        one, other, weight = ranks[left[pair]], ranks[right[pair]], weights[pair]
        norm += weight * weight
        for column in range(n_columns):
            closeness = max(reach - abs(one[column] - other[column]), np.float32(0))
            products[column] += weight * closeness
            sums[column] += closeness
            squares[column] += closeness * closeness
    scores = np.zeros(n_columns)
    for column in range(n_columns):
        variance = squares[column] / len(weights) - (sums[column] / len(weights)) ** 2
        if variance > 1e-8 and norm > 0:
            scores[column] = products[column] / np.sqrt(variance * norm)
    return scores


@intrinsic
def _popcount(typing_context, word):  # type: ignore[no-untyped-def]
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel(fastmath=True)
def best_parity(
    words: np.ndarray, word_starts: np.ndarray, class_sizes: np.ndarray, size: int
) -> tuple[float, np.ndarray]:
    """Return the largest chi-square between class and the parity of ``size`` columns, and those columns.

    A subset is a head and a last pair. All pairs are tabulated, so the inner loops are long and vectorise.
    """
    n_words, n_columns = words.shape
    n_rows = np.float32(class_sizes.sum())
    first, second = np.triu_indices(n_columns, 1)
    pairs = np.empty((n_words, len(first)), np.uint64)
    for word in range(n_words):
        for pair in range(len(first)):
            pairs[word, pair] = words[word, first[pair]] ^ words[word, second[pair]]
    in_class = np.zeros(BLOCK, np.int32)
    odd = np.zeros(BLOCK, np.float32)
    squares = np.zeros(BLOCK, np.float32)
    head = np.arange(size - 2)
    best, subset = np.float32(0), np.arange(size)
    while True:
        after_head = np.searchsorted(first, head[-1] + 1) if len(head) else 0
        for start in range(after_head, len(first), BLOCK):
            length = min(BLOCK, len(first) - start)
            for label in range(len(class_sizes)):
                for word in range(word_starts[label], word_starts[label + 1]):
                    parity = np.uint64(0)
                    for column in head:
                        parity ^= words[word, column]
                    tails = pairs[word, start : start + length]
                    for i in range(length):
                        in_class[i] += np.int32(_popcount(parity ^ tails[i]))
                weight = np.float32(1 / class_sizes[label])
                for i in range(length):
                    count = np.float32(in_class[i])
                    odd[i] += count
                    squares[i] += count * count * weight
                    in_class[i] = 0
            n_better = 0
            for i in range(length):
                n_better += _chi_square(odd[i], squares[i], n_rows) > best
            if n_better:
                for i in range(length):
                    statistic = _chi_square(odd[i], squares[i], n_rows)
                    if statistic > best:
                        best = statistic
                        for place in range(len(head)):
                            subset[place] = head[place]
                        subset[-2], subset[-1] = first[start + i], second[start + i]
            odd[:length] = 0
            squares[:length] = 0
        if not _advance(head, n_columns - 2):
            return float(best), subset


@kernel(inline="always")
def _chi_square(odd: np.float32, squares: np.float32, n_rows: np.float32) -> np.float32:
    """Pearson's statistic of a 2 × C table, from the odd rows and the sum of odd² / size over classes."""
    return n_rows * (n_rows * squares - odd * odd) / max(odd * (n_rows - odd), n_rows - np.float32(1))


@kernel
def _advance(combination: np.ndarray, n: int) -> bool:
    """Step to the next combination of ``range(n)`` in place; return False after the last."""
    size = len(combination)
    for place in range(size - 1, -1, -1):
        if combination[place] < n - size + place:
            combination[place] += 1
            for later in range(place + 1, size):
                combination[later] = combination[later - 1] + 1
            return True
    return False
