"""The counting selectors, written straight from their definitions."""

from collections import Counter
from functools import cache, partial
from itertools import combinations
from math import log, log2, sqrt

import numpy as np
from scipy.stats import norm

TIE = 1e-10
MISSING = 10**6


def bin_column(values, n_bins=10, strategy="uniform"):
    """A missing value gets the bin MISSING."""
    given = np.asarray(values, dtype=float)
    values, most = given[~np.isnan(given)], max(len(given) // 3, 2)
    n_bins, bins = min(most, n_bins), np.full(len(given), MISSING)
    if len(set(values)) <= min(10, most) if strategy == "normal" else set(values) <= set(range(10)):
        bins[~np.isnan(given)] = np.unique(values, return_inverse=True)[1]
    elif strategy == "uniform":
        inner_edges = np.linspace(values.min(), values.max(), n_bins + 1)[1:-1]
        bins[~np.isnan(given)] = [(inner_edges <= value).sum() for value in values]
    else:
        mean_ranks = [((values < value).sum() + (values <= value).sum() + 1) / 2 for value in values]
        cuts = np.arange(1, n_bins)
        cuts = n_bins * norm.cdf(1.3 * norm.ppf(cuts / n_bins)) if strategy == "normal" else cuts
        bins[~np.isnan(given)] = [(rank * n_bins / len(values) > cuts).sum() for rank in mean_ranks]
    return bins.tolist()


def entropy(*columns, corrected=False):
    n, cells = len(columns[0]), Counter(zip(*columns, strict=True)).values()
    return -sum(count / n * log2(count / n) for count in cells) + corrected * (len(cells) - 1) / (
        2 * n * log(2)
    )


def impurity(labels):
    if isinstance(labels[0], float):
        return np.var(labels)
    return 1 - sum((count / len(labels)) ** 2 for count in Counter(labels).values())


def gini_of_split(column, y, left_levels):
    left = [label for level, label in zip(column, y, strict=True) if level in left_levels]
    right = [label for level, label in zip(column, y, strict=True) if level not in left_levels]
    return impurity(y) - (len(left) * impurity(left) + len(right) * impurity(right)) / len(y)


def gini(column, y):
    levels = sorted(set(column))
    sides = [set(levels[:cut]) for cut in range(1, len(levels))]
    sides += [left | {MISSING} for left in sides[:-1]]
    return max((gini_of_split(column, y, left) for left in sides), default=0)


def gini_of_any_grouping(column, y):
    levels = set(column)
    groupings = (set(left) for size in range(1, len(levels)) for left in combinations(levels, size))
    return max((gini_of_split(column, y, left) for left in groupings), default=0)


class Twin:
    """Each criterion scores column j against the columns chosen so far."""

    def __init__(self, columns, y, corrected=False, numbers=None):
        """In a regression, y holds the bins of the target's ``numbers``."""
        self.columns, y = columns, list(y)
        self.varying = [j for j, column in enumerate(columns) if len(set(column)) > 1]
        joint = partial(entropy, corrected=corrected)
        self.H = H = cache(lambda *which: joint(*(y if j == "y" else columns[j] for j in which)))
        self.redundancy = lambda j, s: H(j) + H(s) - H(j, s)
        self.given = lambda j, s: H(j, s) + H(s, "y") - H(j, s, "y") - H(s)
        plain = cache(lambda *which: entropy(*(y if j == "y" else columns[j] for j in which)))
        self.plainly_given = lambda j, s: plain(j, s) + plain(s, "y") - plain(j, s, "y") - plain(s)
        self.together = lambda j, s: H(j, s) + H("y") - H(j, s, "y")
        self.pair_su = lambda j, s: max(2 * self.redundancy(j, s) / (H(j) + H(s) or 1), 0)
        self.relevance = [self.redundancy(j, "y") for j in range(len(columns))]
        self.su = [2 * shared / (H(j) + H("y")) for j, shared in enumerate(self.relevance)]
        self.impurity_drop = cache(lambda j: gini(columns[j], y if numbers is None else list(numbers)))

    def GainRatio(self, j, chosen):
        return self.relevance[j] / self.H(j) if self.H(j) else 0

    def JMIM(self, j, chosen):
        return min(self.together(j, s) for s in chosen) if chosen else self.relevance[j]

    def DISR(self, j, chosen):
        return sum(self.together(j, s) / self.H(j, s, "y") for s in chosen) if chosen else self.relevance[j]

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
        return min([self.relevance[j], *(self.plainly_given(j, s) for s in chosen)])

    def CFS(self, j, chosen):
        return self.merit([*chosen, j])

    def merit(self, subset):
        pairs = sum(self.pair_su(a, b) for a, b in combinations(subset, 2))
        return sum(self.su[j] for j in subset) / sqrt(len(subset) + 2 * pairs)

    def select(self, name, k, keep=()):
        chosen = list(keep)
        while len(chosen) < min(k, len(self.varying)):
            scores = {j: getattr(self, name)(j, chosen) for j in self.varying if j not in chosen}
            highest = max(scores.values())
            chosen.append(min(j for j, score in scores.items() if score >= highest - TIE))
        return (chosen + [j for j in range(len(self.columns)) if j not in self.varying])[:k]

    def best_first(self, keep=()):
        waiting = {tuple(sorted({*keep, j})) for j in self.varying if j not in keep}
        waiting = {subset: self.merit(subset) for subset in waiting}
        seen, leader, record, stale = set(waiting), keep or (0,), self.merit(keep) if keep else -9, 0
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
