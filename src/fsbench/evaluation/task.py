"""The task: how a target is coded, and which metrics apply to it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from fsbench.datasets import Dataset, shift_labels

from .metrics import METRICS


@dataclass(frozen=True, eq=False)
class Task:
    """What is to be predicted.

    Attributes
    ----------
    y : ndarray
        The class codes 0, 1, ... in the order of the sorted labels, or the numbers of a regression.
    labels : ndarray
        The label of each code. Empty for a regression.
    """

    y: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """Code the target of a dataset."""
        if dataset.task == "regression":
            return cls(dataset.y.to_numpy(dtype=float), np.empty(0))
        return cls(*pd.factorize(dataset.y.to_numpy(), sort=True))

    @property
    def n_classes(self) -> int:
        """The number of classes, which is 0 for a regression."""
        return len(self.labels)

    @property
    def name(self) -> str:
        """One of "binary", "multiclass" and "regression"."""
        return {0: "regression", 2: "binary"}.get(self.n_classes, "multiclass")

    @cached_property
    def metrics(self) -> list[str]:
        """The names of the metrics that apply."""
        return [name for name, metric in METRICS.items() if self.name in metric.tasks]

    @cached_property
    def positive(self) -> int:
        """The code of the class of interest among two: the label 1 or True, or else the rarer class."""
        if self.n_classes != 2:
            return 1
        is_one = [str(label) in ("1", "1.0", "True") for label in self.labels]
        return is_one.index(True) if any(is_one) else int(self.y.mean() <= 0.5)

    def with_noise(self, share: float, seed: int) -> np.ndarray:
        """Return ``y`` with a random share of the rows moved to the next class, or their numbers shuffled."""
        if not share:
            return self.y
        if self.n_classes:
            return shift_labels(self.y, share, seed)
        moved, noisy = shift_labels(np.zeros(len(self.y), dtype=int), share, seed, 2) == 1, self.y.copy()
        noisy[moved] = np.random.default_rng(seed).permutation(noisy[moved])
        return noisy
