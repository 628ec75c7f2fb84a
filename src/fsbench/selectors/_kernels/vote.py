"""The measure of a subset: how well each row's class is told by a vote of the rows near it.

A row at squared distance d² casts a vote of (1 + d²)⁻⁴: bell-shaped, yet free of exp(), which would not
vectorise. A class's chance is proportional to size × (mean vote + floor)^sharpness × exp(trend), and is
mixed with its share of the rows by the ``doubt`` that a label is right.
"""

from typing import NamedTuple

import numpy as np

from .native import kernel

ONE = np.float32(1)
FAR = np.float32(1e5)  # further rows vote as if here, or their votes would be slow denormal floats
NEGLIGIBLE = 1e-9


class Gradient(NamedTuple):
    """Of the loss, by the arguments of ``vote_loss``."""

    weights: np.ndarray
    position: np.ndarray
    trend: np.ndarray
    shape: np.ndarray


@kernel(fastmath=True)
def vote_loss(
    values: np.ndarray,
    caps: np.ndarray,
    class_starts: np.ndarray,
    subjects: np.ndarray,
    voters: np.ndarray,
    weights: np.ndarray,
    position: np.ndarray,
    trend: np.ndarray,
    shape: np.ndarray,
    pulls: np.ndarray,
) -> tuple[float, Gradient]:
    """Return the log-loss with each row's subject left out of its vote, and its gradient.

    d² is the squared difference in ``position`` plus, over the columns, weight² × min(difference², cap).
    ``voters`` and ``trend`` are rows × classes. ``shape`` is log floor, log sharpness and the log-odds of
    doubt. ``pulls[i, j]`` receives the slope of row i's loss in its d² to row j.
    """
    n_columns, n_rows = values.shape
    by = Gradient(np.zeros(n_columns), np.zeros(n_rows, np.float32), np.empty_like(trend), np.zeros(3))
    sizes = np.diff(class_starts)
    votes = np.empty(len(sizes))
    scratch = np.empty((3, len(sizes)))
    settings = np.exp(shape[0]), np.exp(shape[1]), 1 / (1 + np.exp(-shape[2]))
    loss, own = 0.0, 0
    for i in range(n_rows):
        own += i == class_starts[own + 1]
        row, here, subject = pulls[i], position[i], subjects[i]
        for j in range(n_rows):
            row[j] = (position[j] - here) ** 2
        for column in range(n_columns):
            x, centre, scale, cap = values[column], values[column, i], weights[column] ** 2, caps[column]
            for j in range(n_rows):
                row[j] += scale * min((x[j] - centre) ** 2, cap)
        for j in range(n_rows):
            row[j] = ONE / (ONE + min(row[j], FAR))
        for j in range(n_rows):
            row[j] = row[j] if subjects[j] != subject else np.float32(0)
        for label in range(len(sizes)):
            members, total = row[class_starts[label] : class_starts[label + 1]], np.float32(0)
            for j in range(len(members)):
                total += members[j] ** 4
            votes[label] = total

        loss += _judge(votes, voters[i], sizes, own, trend[i], settings, by.trend[i], by.shape, scratch)

        for label in range(len(sizes)):
            members, factor = (
                row[class_starts[label] : class_starts[label + 1]],
                np.float32(-4 * votes[label]),
            )
            for j in range(len(members)):
                members[j] *= factor * members[j] ** 4
        for column in range(n_columns):
            x, centre, cap, total = values[column], values[column, i], caps[column], np.float32(0)
            for j in range(n_rows):
                total += row[j] * min((x[j] - centre) ** 2, cap)
            by.weights[column] += 2 * weights[column] * total
        forces, total = by.position, np.float32(0)
        for j in range(n_rows):
            force = np.float32(2) * row[j] * (position[j] - here)
            forces[j] += force
            total += force
        forces[i] -= total
    return loss, by


@kernel(inline="always")
def _judge(
    votes: np.ndarray,
    voters: np.ndarray,
    sizes: np.ndarray,
    own: int,
    trend: np.ndarray,
    settings: tuple[float, float, float],
    by_trend: np.ndarray,
    by_shape: np.ndarray,
    scratch: np.ndarray,
) -> float:
    """Return one row's loss. Replace its class ``votes`` by their gradient, and fill in the other two."""
    floor, sharpness, doubt = settings
    density, support, odds = scratch[0], scratch[1], scratch[2]
    top, total, n_rows = -1e30, 0.0, 0
    for label in range(len(sizes)):
        density[label] = votes[label] / voters[label] + floor
        support[label] = sharpness * np.log(density[label])
        top = max(top, support[label] + trend[label])
        n_rows += sizes[label]
    for label in range(len(sizes)):
        odds[label] = sizes[label] * np.exp(support[label] + trend[label] - top)
        total += odds[label]
    belief, prior = odds[own] / total, sizes[own] / n_rows
    chance = (1 - doubt) * belief + doubt * prior

    by_shape[2] += (belief - prior) * doubt * (1 - doubt) / chance
    for label in range(len(sizes)):
        error = (1 - doubt) * belief / chance * (odds[label] / total - (label == own))
        by_trend[label] = error = error if abs(error) > NEGLIGIBLE else 0.0
        by_density = error * sharpness / density[label]
        by_shape[0] += by_density * floor
        by_shape[1] += error * support[label]
        votes[label] = by_density / voters[label]
    return -np.log(chance)
