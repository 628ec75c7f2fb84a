"""Find sets of columns whose parity tells the class, though no part of the set need tell anything.

Every Boolean function is a weighted sum of parities, so any interaction among bits shows in one of them.
"""

from math import comb

import numpy as np
from numba.extending import intrinsic
from scipy.stats import chi2
from sklearn.metrics import mutual_info_score

from .._kernels.native import kernel
from .sample import Sample

MAX_ROWS = 512
MAX_SIZE = 8
BLOCK = 1024  # subsets counted at once: their sums stay in the first-level cache
WORD_COST = 6  # operations charged for 64 rows of one subset


def parity_seeds(sample: Sample, budget: float) -> dict[tuple[int, ...], float]:
    """Return the best subset of each size that the budget covers, if it beats luck, with its evidence.

    The evidence is minus the logarithm of how many subsets of that size would do as well by luck.
    """
    rows = np.sort(sample.shuffle[:MAX_ROWS])
    sizes = np.unique(sample.y[rows], return_counts=True)[1]
    bits = halve(sample.values[:, rows])
    words, word_starts = pack(bits, sizes)
    n_columns, seeds = len(sample.values), {}
    for size in range(2, min(n_columns, MAX_SIZE) + 1):
        n_subsets = comb(n_columns, size)
        budget -= n_subsets * len(words) * WORD_COST
        if budget < 0:
            break
        subset = best_parity(words, word_starts, sizes, size)[1]
        # The scan's chi-square is quick, but overrates a few rows of a rare class. The G-test does not.
        statistic = 2 * len(rows) * mutual_info_score(sample.y[rows], bits[subset].sum(axis=0) % 2)
        lucky = chi2.sf(statistic, len(sizes) - 1) * n_subsets
        if lucky < 1:
            seeds[tuple(subset.tolist())] = -np.log(lucky)
    return seeds


def halve(values: np.ndarray) -> np.ndarray:
    """Cut each column at its median, and put the median's own rows on the smaller side."""
    median = np.median(values, axis=1, keepdims=True)
    above, below = values > median, values < median
    return np.where(above.sum(axis=1, keepdims=True) >= below.sum(axis=1, keepdims=True), above, below)


def pack(bits: np.ndarray, class_sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pack columns × rows of bits into words × columns, and give the word at which each class starts."""
    blocks = [
        np.packbits(np.pad(block, ((0, 0), (0, -block.shape[1] % 64))), axis=1)
        for block in np.split(bits, np.cumsum(class_sizes)[:-1], axis=1)
    ]
    words = np.ascontiguousarray(np.hstack(blocks)).view(np.uint64)
    return np.ascontiguousarray(words.T), np.r_[0, np.cumsum(-(-class_sizes // 64))]


@intrinsic
def popcount(typing_context, word):  # type: ignore[no-untyped-def]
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
                        in_class[i] += np.int32(popcount(parity ^ tails[i]))
                weight = np.float32(1 / class_sizes[label])
                for i in range(length):
                    count = np.float32(in_class[i])
                    odd[i] += count
                    squares[i] += count * count * weight
                    in_class[i] = 0
            n_better = 0
            for i in range(length):
                n_better += chi_square(odd[i], squares[i], n_rows) > best
            if n_better:
                for i in range(length):
                    statistic = chi_square(odd[i], squares[i], n_rows)
                    if statistic > best:
                        best = statistic
                        for place in range(len(head)):
                            subset[place] = head[place]
                        subset[-2], subset[-1] = first[start + i], second[start + i]
            odd[:length] = 0
            squares[:length] = 0
        if not advance(head, n_columns - 2):
            return float(best), subset


@kernel(inline="always")
def chi_square(odd: np.float32, squares: np.float32, n_rows: np.float32) -> np.float32:
    """Pearson's statistic of a 2 × C table, from the odd rows and the sum of odd² / size over classes."""
    return n_rows * (n_rows * squares - odd * odd) / max(odd * (n_rows - odd), n_rows - np.float32(1))


@kernel
def advance(combination: np.ndarray, n: int) -> bool:
    """Step to the next combination of ``range(n)`` in place; return False after the last."""
    size = len(combination)
    for place in range(size - 1, -1, -1):
        if combination[place] < n - size + place:
            combination[place] += 1
            for later in range(place + 1, size):
                combination[later] = combination[later - 1] + 1
            return True
    return False
