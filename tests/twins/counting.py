"""The counting selectors, written straight from their definitions."""

from collections import Counter
from functools import cache
from itertools import combinations
from math import ceil, log2, sqrt

import numpy as np

TIE = 1e-10


def bin_column(values, n_bins=10, strategy="uniform"):
    values = np.asarray(values, dtype=float)
    n_bins = max(min(len(values) // 3, n_bins), 2)
    if set(values) <= set(range(10)):
        return values.tolist()
    if strategy == "uniform":
        inner_edges = np.linspace(values.min(), values.max(), n_bins + 1)[1:-1]
        return [int((inner_edges <= value).sum()) for value in values]
    mean_ranks = [((values < value).sum() + (values <= value).sum() + 1) / 2 for value in values]
    return [ceil(rank * n_bins / len(values)) for rank in mean_ranks]


def entropy(*columns):
    n = len(columns[0])
    return -sum(count / n * log2(count / n) for count in Counter(zip(*columns, strict=True)).values())


def information(a, b):
    return entropy(a) + entropy(b) - entropy(a, b)


def information_given(a, b, given):
    return entropy(a, given) + entropy(b, given) - entropy(a, b, given) - entropy(given)


def uncertainty(a, b):
    return 2 * information(a, b) / (entropy(a) + entropy(b) or 1)


def impurity(labels):
    return 1 - sum((count / len(labels)) ** 2 for count in Counter(labels).values())


def gini_of_split(column, y, left_levels):
    left = [label for level, label in zip(column, y, strict=True) if level in left_levels]
    right = [label for level, label in zip(column, y, strict=True) if level not in left_levels]
    return impurity(y) - (len(left) * impurity(left) + len(right) * impurity(right)) / len(y)


def gini(column, y):
    levels = sorted(set(column))
    return max((gini_of_split(column, y, set(levels[:cut])) for cut in range(1, len(levels))), default=0)


def gini_of_any_grouping(column, y):
    levels = set(column)
    groupings = (set(left) for size in range(1, len(levels)) for left in combinations(levels, size))
    return max((gini_of_split(column, y, left) for left in groupings), default=0)


class Twin:
    """Each criterion scores column j against the columns chosen so far."""

    def __init__(self, columns, y):
        self.columns, self.y = columns, list(y)
        self.varying = [j for j, column in enumerate(columns) if len(set(column)) > 1]
        self.relevance = [information(column, self.y) for column in columns]
        self.su = [uncertainty(column, self.y) for column in columns]
        self.redundancy = cache(lambda j, s: information(columns[j], columns[s]))
        self.given = cache(lambda j, s: information_given(columns[j], self.y, columns[s]))
        self.pair_su = cache(lambda j, s: uncertainty(columns[j], columns[s]))
        self.impurity_drop = cache(lambda j: gini(columns[j], self.y))

    def MutualInfo(self, j, chosen):
        return self.relevance[j]

    def SymmetricalUncertainty(self, j, chosen):
        return self.su[j]

    def Gini(self, j, chosen):
        return self.impurity_drop(j)

    def MRMR(self, j, chosen):
        return self.relevance[j] - sum(self.redundancy(j, s) / len(chosen) for s in chosen)

    def JMI(self, j, chosen):
        return sum(self.given(j, s) for s in chosen) if chosen else self.relevance[j]

    def CMIM(self, j, chosen):
        return min([self.relevance[j], *(self.given(j, s) for s in chosen)])

    def CFS(self, j, chosen):
        return self.merit([*chosen, j])

    def merit(self, subset):
        pairs = sum(self.pair_su(a, b) for a, b in combinations(subset, 2))
        return sum(self.su[j] for j in subset) / sqrt(len(subset) + 2 * pairs)

    def select(self, name, k):
        chosen = []
        for _ in range(min(k, len(self.varying))):
            scores = {j: getattr(self, name)(j, chosen) for j in self.varying if j not in chosen}
            highest = max(scores.values())
            chosen.append(min(j for j, score in scores.items() if score >= highest - TIE))
        return (chosen + [j for j in range(len(self.columns)) if j not in self.varying])[:k]

    def best_first(self):
        waiting = {(j,): self.merit([j]) for j in self.varying}
        seen, leader, record, stale = set(waiting), (0,), -1, 0
        while waiting and stale < 5:
            highest = max(waiting.values())
            subset = min(subset for subset, merit in waiting.items() if merit >= highest - TIE)
            merit = waiting.pop(subset)
            leader, record, stale = (
                (subset, merit, 0) if merit > record + TIE else (leader, record, stale + 1)
            )
            grown = {tuple(sorted({*subset, j})) for j in self.varying} - seen
            waiting |= {child: self.merit(child) for child in grown}
            seen |= grown
        return list(leader)
