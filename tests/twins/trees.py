"""Boosted trees by their definition: every split of every column is tried, on plain masks."""

import numpy as np


def candidates(column, is_category, values):
    """Yield each way of splitting the rows, as the codes that go left, with its penalty."""
    levels = np.unique(column)
    if is_category:
        low = [level for level in levels if values[column == level].mean() < values.mean()]
        yield low, 2 / np.pi * values.var() * len(values) / 4 * max(len(levels) - 2, 0)
    else:
        yield from ((np.arange(level + 1), 0) for level in levels)


def best_split(codes, categorical, values, min_leaf):
    best, split = 1e-15, None
    for index, column in enumerate(codes):
        for low, penalty in candidates(column, categorical[index], values):
            left = np.isin(column, low)
            if min(left.sum(), (~left).sum()) >= min_leaf:
                merit = (values[left] - values.mean()).sum() ** 2 - penalty
                if merit > best * (1 + 1e-9):
                    best, split = merit, (index, low)
    return split


def boost_once(codes, categorical, targets, fitted, in_bag, mixture, max_depth, min_leaf, learning_rate):
    """Return the held-out gain of each column in one tree, and the fitted values after it."""
    residuals = targets - fitted
    is_number = targets.shape[1] == 1
    curvatures = np.ones_like(fitted) if is_number else fitted * (1 - fitted)
    gains, steps = np.zeros(len(codes)), np.zeros_like(fitted)

    def step(rows):
        return residuals[rows & in_bag].sum(axis=0) / (curvatures[rows & in_bag].sum(axis=0) + 1)

    def grow(rows, depth):
        bag, held = rows & in_bag, rows & ~in_bag
        split = depth < max_depth and best_split(
            codes[:, bag], categorical, residuals[bag] @ mixture, min_leaf
        )
        if not split:
            steps[rows] = learning_rate * step(rows)
            return
        left = np.isin(codes[split[0]], split[1])
        if held.any():
            lean = (residuals[held & left] - residuals[held].mean(axis=0)).sum(axis=0)
            gains[split[0]] += lean @ (step(rows & left) - step(rows & ~left))
        grow(rows & left, depth + 1)
        grow(rows & ~left, depth + 1)

    grow(np.ones(len(targets), bool), 0)
    if is_number:
        return gains, fitted + steps
    odds = fitted * np.exp(steps.clip(-1, 1))
    return gains, odds / odds.sum(axis=1, keepdims=True)
