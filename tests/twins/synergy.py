"""Synergy's kernels, written the slow and obvious way."""

import numpy as np
from scipy.stats import chi2_contingency


def vote_loss(values, categorical, y, subjects, weights, position, trend, shape):
    floor, sharpness, doubt = np.exp(shape[0]), np.exp(shape[1]), 1 / (1 + np.exp(-shape[2]))
    sizes, loss = np.bincount(y), 0.0
    for i, own in enumerate(y):
        differences = np.where(categorical, values[:, i] != values.T, values[:, i] - values.T)
        squared = ((differences * weights) ** 2).sum(axis=1) + (position - position[i]) ** 2
        strangers = subjects != subjects[i]
        votes, voters = (1 + squared[strangers]) ** -4, y[strangers]
        means = np.array([votes[voters == c].mean() if c in voters else 0 for c in range(len(sizes))])
        odds = sizes * (means + floor) ** sharpness * np.exp(trend[i])
        loss -= np.log((1 - doubt) * odds[own] / odds.sum() + doubt * sizes[own] / len(y))
    return loss


def parity_chi_square(bits, y, subset):
    odd = bits[list(subset)].sum(axis=0) % 2 == 1
    if odd.all() or not odd.any():
        return 0.0
    table = [np.bincount(y[side], minlength=y.max() + 1) for side in (odd, ~odd)]
    return chi2_contingency(table, correction=False).statistic


def closeness_score(column, left, right, weights, reach):
    closeness = np.maximum(reach - np.abs(column[left] - column[right]), 0)
    return np.corrcoef(closeness, weights)[0, 1] * np.sqrt(len(weights)) if np.ptp(closeness) else 0.0
