"""A dataset under one protocol: what all its selectors and classifiers have in common."""

import hashlib
from functools import cached_property

import joblib
import numpy as np
import pandas as pd

from fsbench.datasets import Dataset, characteristics, shift_labels
from fsbench.evaluation.fold import Fold
from fsbench.evaluation.splits import assign_folds


class Source:
    """A dataset with the facts that are worked out once for it."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.y = pd.factorize(dataset.y.to_numpy(), sort=True)[0]

    @cached_property
    def fingerprint(self) -> str:
        dataset = self.dataset
        digest = hashlib.sha256(
            repr([(name, dtype.name) for name, dtype in dataset.X.dtypes.items()]).encode()
        )
        for part in (dataset.X, dataset.y, pd.Series(dataset.groups), pd.Series(dataset.truth)):
            digest.update(pd.util.hash_pandas_object(part, index=False).to_numpy().tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def characteristics(self) -> dict[str, float]:
        relevant = {} if self.dataset.n_relevant is None else {"n_relevant": self.dataset.n_relevant}
        return characteristics(self.dataset) | relevant


class Problem:
    """Without ``n_folds`` there is one fold, which trains on all rows."""

    def __init__(
        self, source: Source, preprocess: str, n_folds: int | None, seed: int, label_noise: float
    ) -> None:
        self.source, self.dataset = source, source.dataset
        self.preprocess, self.n_folds, self.seed = preprocess, n_folds or 1, seed
        self.noisy_y = shift_labels(source.y, label_noise, seed)
        self.fold_of_row = (
            assign_folds(source.y, self.dataset.groups, n_folds, seed)
            if n_folds
            else np.full(len(source.y), -1)
        )
        self.key = str(joblib.hash((source.fingerprint, preprocess, n_folds, seed, label_noise)))

    def fold(self, index: int) -> Fold:
        return self.split(self.fold_of_row != index, self.fold_of_row == index)

    def split(self, train: np.ndarray, test: np.ndarray) -> Fold:
        """Label noise reaches the training rows only."""
        X, groups = self.dataset.X, self.dataset.groups
        train_groups = None if groups is None else groups[train]
        return Fold(
            X[train], self.noisy_y[train], X[test], self.source.y[test], self.preprocess, train_groups
        )
