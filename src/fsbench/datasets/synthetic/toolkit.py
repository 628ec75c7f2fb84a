"""The ten datasets of the synthetic toolkit."""

from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from fsbench.datasets.dataset import Dataset
from fsbench.datasets.options import NUMBER, Count, Positive, validated
from fsbench.datasets.synthetic.generator import DECIMALS, Draw, Rows, generator
from fsbench.datasets.synthetic.padding import check_size

CUT_WEIGHTS = np.array([1, -2, 5, -4, 8, -7])
# The class of each band of the weighted sum. Bands are 5 wide, and the first starts at -65.
FIVE_CLASS_BANDS = np.array([1, 1, 1, 1, 3, 2, 1, 3, 3, 4, 4, 5, 5, 2])
TEN_CLASS_BANDS = np.array([1, 2, 3, 4, 1, 5, 6, 7, 8, 9, 10, 2, 3, 4, 5])
EYE_RADIUS = 1 / 6


@generator(rows=200, redundant=20, irrelevant=100)
def straight_line(rng: Generator, rows: int) -> Draw:
    """F2 > F1.

    Parameters
    ----------
    rows, redundant, irrelevant, seed : int

    Returns
    -------
    Dataset
    """
    F = rng.normal([1, 2], [5, 3], (rows, 2))
    return F, F[:, 1] > F[:, 0]


@generator(rows=200, redundant=5, irrelevant=50)
def trigonometric(rng: Generator, rows: int) -> Draw:
    """F2 > 5 sin F1.

    Parameters
    ----------
    rows, redundant, irrelevant, seed : int

    Returns
    -------
    Dataset
    """
    F = rng.normal([2, -2], [2, 1], (rows, 2))
    return F, F[:, 1] > 5 * np.sin(F[:, 0])


@generator(rows=400, redundant=20, irrelevant=100)
def hypersphere(rng: Generator, rows: int) -> Draw:
    """F1² + F2² + F3² < 30².

    Parameters
    ----------
    rows, redundant, irrelevant, seed : int

    Returns
    -------
    Dataset
    """
    F = _cloud(rng, rows)
    return F, (F**2).sum(axis=1) < 30**2


@generator(rows=400, redundant=20, irrelevant=100)
def cone(rng: Generator, rows: int) -> Draw:
    """F1² + F2² < F3².

    Parameters
    ----------
    rows, redundant, irrelevant, seed : int

    Returns
    -------
    Dataset
    """
    F = _cloud(rng, rows)
    return F, F[:, 0] ** 2 + F[:, 1] ** 2 < F[:, 2] ** 2


@generator(rows=200, redundant=30, irrelevant=120)
def double_spiral(rng: Generator, rows: int) -> Draw:
    """F1 = ±F3 cos 6F3 and F2 = ±F3 sin 6F3, the sign being the class.

    Parameters
    ----------
    rows, redundant, irrelevant, seed : int

    Returns
    -------
    Dataset
    """
    height = rng.uniform(0, 2 * np.pi, rows)
    labels = rng.permutation(rows) % 2
    radius = np.where(labels == 0, height, -height)
    F = np.column_stack([radius * np.cos(6 * height), radius * np.sin(6 * height), height])
    return F.round(DECIMALS), labels


@generator(rows=500, redundant=20, irrelevant=100)
def multicut_5(rng: Generator, rows: int) -> Draw:
    """Five classes, each one or two bands of F1 − 2F2 + 5F3 − 4F4 + 8F5 − 7F6.

    Parameters
    ----------
    rows, redundant, irrelevant, seed : int

    Returns
    -------
    Dataset
    """
    return _multicut(rng, rows, FIVE_CLASS_BANDS, fifth_rate=7)


@generator(rows=500, redundant=20, irrelevant=100)
def multicut_10(rng: Generator, rows: int) -> Draw:
    """Ten classes, each one or two bands of F1 − 2F2 + 5F3 − 4F4 + 8F5 − 7F6.

    Parameters
    ----------
    rows, redundant, irrelevant, seed : int

    Returns
    -------
    Dataset
    """
    return _multicut(rng, rows, TEN_CLASS_BANDS, fifth_rate=10)


@generator(rows=600, redundant=10, irrelevant=50)
def yin_yang(rng: Generator, rows: int) -> Draw:
    """The two colours of the symbol on the unit disc, with both eyes.

    Parameters
    ----------
    rows, redundant, irrelevant, seed : int

    Returns
    -------
    Dataset
    """
    radius, angle = np.sqrt(rng.random(rows)), rng.uniform(0, 2 * np.pi, rows)
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    from_eye = np.hypot(x, np.abs(y) - 0.5)
    half = np.where(from_eye < 0.5, y < 0, x > 0)
    return np.column_stack([x, y]).round(DECIMALS), half ^ (from_eye < EYE_RADIUS)


@generator(rows=100, redundant=8, irrelevant=100)
def and_4d(
    rng: Generator, rows: int, relevant: Annotated[int, Field(ge=2, multiple_of=2), NUMBER] = 4
) -> Draw:
    """F1·F2 or F3·F4, and so on for more pairs.

    Parameters
    ----------
    rows, redundant, irrelevant, relevant, seed : int

    Returns
    -------
    Dataset
    """
    F = _bits(rng, rows, relevant)
    return F, (F[:, ::2] & F[:, 1::2]).any(axis=1)


@generator(rows=100, redundant=10, irrelevant=100)
def xor_5d(rng: Generator, rows: int, relevant: Positive = 5) -> Draw:
    """The parity of the relevant bits.

    Parameters
    ----------
    rows, redundant, irrelevant, relevant, seed : int

    Returns
    -------
    Dataset
    """
    F = _bits(rng, rows, relevant)
    return F, F.sum(axis=1) % 2


GENERATORS = (
    straight_line,
    trigonometric,
    hypersphere,
    cone,
    double_spiral,
    multicut_5,
    multicut_10,
    yin_yang,
    and_4d,
    xor_5d,
)


@validated
def synthetic_suite(
    *,
    rows: Rows | None = None,
    redundant: Count | None = None,
    irrelevant: Count | None = None,
    seed: Count = 0,
) -> list[Dataset]:
    """Generate all ten datasets of the toolkit.

    Parameters
    ----------
    rows, redundant, irrelevant : int, optional
        By default each generator's own.
    seed : int

    Returns
    -------
    list of Dataset
    """
    counts = {"rows": rows, "redundant": redundant, "irrelevant": irrelevant}
    given = {name: count for name, count in counts.items() if count is not None}
    return [generate(seed=seed, **given) for generate in GENERATORS]


def _cloud(rng: Generator, rows: int) -> np.ndarray:
    return rng.normal([5, 0, 10], [9, 25, 25], (rows, 3))


def _bits(rng: Generator, rows: int, columns: int) -> np.ndarray:
    check_size(rows, columns)
    return rng.integers(2, size=(rows, columns))


def _multicut(rng: Generator, rows: int, classes: np.ndarray, fifth_rate: float) -> Draw:
    F, band = np.empty((rows, 6)), np.full(rows, -1)
    while (outside := (band < 0) | (band >= len(classes))).any():
        size = (outside.sum(), 2)
        normal = rng.normal([-10, 10], 5, size)
        gamma = rng.gamma([10, 15], [1 / 4, 1 / 5], size)
        F[outside] = np.hstack([normal, gamma, rng.exponential([1 / fifth_rate, 1 / 20], size)])
        band = ((F @ CUT_WEIGHTS + 65) // 5).astype(int)
    return F, classes[band]
