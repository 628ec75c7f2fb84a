"""The best threshold between the levels of many columns."""

import numpy as np

from .native import kernel


@kernel
def best_cuts(sums: np.ndarray, sizes: np.ndarray, n: int) -> np.ndarray:
    """Return each lane's largest decrease in the targets' summed variance.

    ``sums[target, level, lane]`` adds up a target over ``sizes[level, lane]`` of n rows. Gini impurity is the
    summed variance of the classes' indicators, whose sums are counts.
    """
    n_targets, n_levels, n_lanes = sums.shape
    left, total = np.zeros((n_targets, n_lanes)), np.zeros((n_targets, n_lanes))
    squares = np.zeros(n_lanes)
    for c in range(n_targets):
        for level in range(n_levels):
            for lane in range(n_lanes):
                total[c, lane] += sums[c, level, lane]
        for lane in range(n_lanes):
            squares[lane] += total[c, lane] ** 2

    best, size = np.zeros(n_lanes), np.zeros(n_lanes)
    for level in range(n_levels - 1):
        left_squares, right_squares = np.zeros(n_lanes), np.zeros(n_lanes)
        for c in range(n_targets):
            for lane in range(n_lanes):
                left[c, lane] += sums[c, level, lane]
                left_squares[lane] += left[c, lane] ** 2
                right_squares[lane] += (total[c, lane] - left[c, lane]) ** 2
        for lane in range(n_lanes):
            size[lane] += sizes[level, lane]
            if 0 < size[lane] < n:
                purity = left_squares[lane] / size[lane] + right_squares[lane] / (n - size[lane])
                best[lane] = max(best[lane], (purity - squares[lane] / n) / n)
    return best
