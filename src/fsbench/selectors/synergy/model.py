"""Fit the vote to a subset: a weight per column, one oblique direction, and a smooth trend."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import Bounds, minimize

from .._kernels.vote import Gradient, vote_loss
from .sample import Sample

WEIGHT, SLOPE, TREND = 0, 1, slice(2, None)
# The vote's log floor, log sharpness and log-odds of doubt, then the logarithms of three zooms.
LOWEST = (-16, -3, -7, -3, -3, -3)
HIGHEST = (0, 4, 3, 3, 3, 3)
START_SHAPE = (-7.0, 0.3, -4.0)
RIDGE = 0.02  # on the trend, which unlike the vote sees a row's own label
CLASS_COST = 300  # operations charged for one row's logarithms in one class


@dataclass(frozen=True, eq=False)
class Model:
    """A subset with its parameters.

    Attributes
    ----------
    columns : tuple of int
    terms : ndarray
        A row per column: its weight in the distance, its slope along the oblique direction, then each class's
        coefficient on its line and on its parabola.
    bias : ndarray
        The constant of each class's trend.
    shape : ndarray
        See `vote_loss`.
    loss : float
        What the parameters reached, if they were fitted.
    """

    columns: tuple[int, ...]
    terms: np.ndarray
    bias: np.ndarray
    shape: np.ndarray
    loss: float = np.inf

    @classmethod
    def start(cls, columns: tuple[int, ...], weights: list[float], n_classes: int) -> Self:
        """Return a model with these weights in the distance, and no trend."""
        terms = np.zeros((len(columns), 2 + 2 * n_classes))
        terms[:, WEIGHT] = weights
        terms[0, SLOPE] = weights[0] / 2  # with no slope at all, the gradient by the slopes would vanish
        return cls(columns, terms, np.zeros(n_classes), np.array(START_SHAPE))

    def plus(self, column: int, weight: float, slope: float) -> "Model":
        """Return the model with one more column, which has no trend yet."""
        terms = np.vstack([self.terms, np.zeros_like(self.terms[0])])
        terms[-1, [WEIGHT, SLOPE]] = weight, slope
        return Model((*self.columns, column), terms, self.bias, self.shape)

    def minus(self, column: int) -> "Model":
        """Return the model without a column."""
        columns = tuple(other for other in self.columns if other != column)
        return Model(columns, np.delete(self.terms, self.columns.index(column), 0), self.bias, self.shape)


class Learner:
    """Fits models on one sample.

    Parameters
    ----------
    sample : Sample

    Attributes
    ----------
    spent : int
        Operations used so far.
    pulls : ndarray
        From the last evaluation; see `vote_loss`.
    """

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.spent = 0
        self.pulls = np.empty((len(sample.y), len(sample.y)), np.float32)

    def evaluate(self, model: Model) -> tuple[float, Gradient]:
        """Return a model's loss, and the gradient of the vote's part of it."""
        sample, columns, n_rows = self.sample, list(model.columns), len(self.sample.y)
        self.spent += n_rows * (n_rows * (len(columns) + 4) + CLASS_COST * sample.n_classes)
        trends = model.terms[:, TREND].reshape(-1, sample.n_classes)
        loss, gradient = vote_loss(
            sample.values[columns],
            np.where(sample.categorical[columns], 1, 1e9).astype(np.float32),  # unequal levels are 1 apart
            sample.class_starts,
            sample.subjects,
            sample.voters,
            model.terms[:, WEIGHT].astype(np.float32),
            model.terms[:, SLOPE].astype(np.float32) @ sample.numbers[columns],
            sample.curves[columns].reshape(-1, n_rows).T @ trends + model.bias,
            model.shape,
            self.pulls,
        )
        return loss + RIDGE / 2 * np.vdot(trends, trends), gradient

    def fit(self, start: Model, steps: int) -> Model:
        """Improve a model with about ``steps`` evaluations."""
        point = np.concatenate([start.shape, np.zeros(3), start.bias, start.terms.ravel()])
        free = np.full(len(point) - len(LOWEST), np.inf)
        result = minimize(
            self._objective,
            point,
            args=(start.columns,),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(np.r_[LOWEST, -free], np.r_[HIGHEST, free]),
            options={"maxfun": steps, "maxls": 5, "ftol": 1e-5},
        )
        return self._unpack(result.x, start.columns, result.fun * len(self.sample.y))

    def _unpack(self, point: np.ndarray, columns: tuple[int, ...], loss: float = np.inf) -> Model:
        # Zooms on all weights, all slopes and the whole trend let the optimiser sharpen a model in few steps.
        zoom, end = self._zoom(point), 6 + self.sample.n_classes
        return Model(
            columns, point[end:].reshape(len(columns), -1) * zoom, point[6:end] * zoom[-1], point[:3], loss
        )

    def _zoom(self, point: np.ndarray) -> np.ndarray:
        return np.repeat(np.exp(point[3:6]), (1, 1, 2 * self.sample.n_classes))

    def _objective(self, point: np.ndarray, columns: tuple[int, ...]) -> tuple[float, np.ndarray]:
        """Return the loss per row and its gradient."""
        model, zoom, sample = self._unpack(point, columns), self._zoom(point), self.sample
        loss, by = self.evaluate(model)
        by_terms = np.empty_like(model.terms)
        by_terms[:, WEIGHT] = by.weights
        by_terms[:, SLOPE] = sample.numbers[list(columns)] @ by.position
        by_terms[:, TREND] = (sample.curves[list(columns)] @ by.trend).reshape(len(columns), -1)
        by_terms[:, TREND] += RIDGE * model.terms[:, TREND]
        by_bias = by.trend.sum(axis=0)
        radial = (by_terms * model.terms).sum(axis=0)
        by_zoom = radial[WEIGHT], radial[SLOPE], radial[TREND].sum() + by_bias @ model.bias
        gradient = np.concatenate([by.shape, by_zoom, by_bias * zoom[-1], (by_terms * zoom).ravel()])
        return loss / len(sample.y), gradient / len(sample.y)
