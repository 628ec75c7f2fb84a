"""A dataset under one protocol: what all its selectors and classifiers have in common."""

from collections.abc import Callable, Mapping
from functools import cached_property
from numbers import Integral
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import joblib
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import check_cv

from fsbench.datasets import Dataset, characteristics
from fsbench.errors import InputError

from .copies import find_copies
from .fold import Fold
from .leaks import find_leaks
from .scoring import Scoring
from .splits import Folds, Splitter, given_folds
from .task import Task

Fact = TypeVar("Fact")
MAX_NAMED_LEAKS = 5

_facts: WeakKeyDictionary[Dataset, dict[Callable, Any]] = WeakKeyDictionary()


class Problem:
    """A dataset with its folds, preprocessing and metrics.

    Parameters
    ----------
    dataset : Dataset
    preprocess : {"scaled", "binned"}
    folds : int, scikit-learn splitter or None
        None makes one fold that trains on all rows and tests none.
    seed : int
        Of the folds and the label noise.
    label_noise : float
        The share of training labels to falsify.
    split : {"auto", "plain"}
        "plain" ignores copied rows, and groups and times that were detected rather than named.
    scorers : dict, optional
        Further metrics by name: scikit-learn scorers, or their names.

    Attributes
    ----------
    task : Task
    n_folds : int
        Fewer than asked for if detected groups or times cannot fill more.
    split : str
        "plain", "copies", "groups", "time", "custom" or "none".
    split_reason : str
        A sentence on which split is used, and why.
    key : str
        A hash of the data, the folds, the preprocessing, the noise and the seed.
    """

    def __init__(
        self,
        dataset: Dataset,
        preprocess: str,
        folds: Any,
        seed: int,
        label_noise: float = 0,
        *,
        split: str = "auto",
        scorers: Mapping[str, Any] | None = None,
    ) -> None:
        if split not in ("auto", "plain"):
            raise InputError(f"split must be auto or plain, not {split!r}.")
        self.dataset, self.preprocess, self.seed = dataset, preprocess, seed
        self.task = _once(Task.of, dataset)
        self._noisy_y = self.task.with_noise(label_noise, seed)
        self._ignored = set(dataset.inferred) if split == "plain" else set()
        self._copies = None if split == "plain" else _once(find_copies, dataset, self.task)
        self.splitter = self._make_splitter()
        self.folds, self.split, self.split_reason = self._make_folds(folds)
        self.n_folds = len(self.folds.tests)
        self.scoring = Scoring(self.task, self.folds, scorers or {}, in_time=self.split == "time")
        layout = (self.folds.tests, self.folds.trains, self.splitter.inner_groups(), self.split == "time")
        self.key = str(joblib.hash((dataset.fingerprint, layout, preprocess, seed, float(label_noise))))

    @cached_property
    def characteristics(self) -> dict[str, float]:
        """The dataset's size, class distribution and mean correlation."""
        relevant = {} if self.dataset.n_relevant is None else {"n_relevant": self.dataset.n_relevant}
        return _once(characteristics, self.dataset) | relevant

    @property
    def test_train_ratio(self) -> float:
        """The size of a test fold over that of its training rows, on which tests over folds depend."""
        if self.folds.trains is None:
            return 1 / max(self.n_folds - 1, 1)
        return float(np.mean(np.divide([*map(len, self.folds.tests)], [*map(len, self.folds.trains)])))

    @property
    def leaks(self) -> list[str]:
        """The names of the columns that give the target away by themselves."""
        return [self.dataset.feature_names[column] for column in _once(find_leaks, self.dataset, self.task)]

    @property
    def notes(self) -> list[str]:
        """Sentences that name the likely leaks."""
        if not (leaks := self.leaks):
            return []
        more = f" and {len(leaks) - MAX_NAMED_LEAKS:,} more" if len(leaks) > MAX_NAMED_LEAKS else ""
        names = ", ".join(map(repr, leaks[:MAX_NAMED_LEAKS])) + more
        subject = f"column {names} alone gives" if len(leaks) == 1 else f"each of the columns {names} gives"
        return [
            f"Likely leak: {subject} the target away. If it is not known when a prediction is due, "
            "leave it out (dataset.drop)."
        ]

    def fold(self, index: int) -> Fold:
        """Preprocess one of the folds."""
        return self.fold_of(*self.folds.rows(index, len(self.task.y)))

    def fold_of(self, train: np.ndarray, test: np.ndarray) -> Fold:
        """Preprocess any training and test rows. Label noise reaches the training rows only."""
        groups = self.splitter.take(train).inner_groups()
        y_train = self._noisy_y[train]
        return Fold(self.dataset, train, test, y_train, groups, self.preprocess, self.scoring)

    def _make_splitter(self) -> Splitter:
        subjects, time = (
            None if name in self._ignored else getattr(self.dataset, name) for name in ("groups", "time")
        )
        if subjects is None:
            return Splitter(self.task.y, self._copies, time, only_copies=self._copies is not None)
        groups = np.unique(subjects, return_inverse=True)[1]
        return Splitter(self.task.y, groups if self._copies is None else _joined(groups, self._copies), time)

    def _make_folds(self, folds: Any) -> tuple[Folds, str, str]:
        dataset, splitter = self.dataset, self.splitter
        if folds is None:
            return Folds([np.arange(0)]), "none", "No folds: the selector sees all rows."
        if not isinstance(folds, Integral):
            given = given_folds(check_cv(folds), dataset.X, dataset.y.to_numpy(), splitter.groups)
            name = type(folds).__name__
            return splitter.checked(given), "custom", f"{len(given.tests)} folds from the {name} given."
        made = splitter.split(self._n_folds(int(folds)), self.seed)
        return made, *self._describe(made)

    def _n_folds(self, asked: int) -> int:
        splitter = self.splitter
        if splitter.time is not None or asked <= (most := splitter.max_folds):
            return asked
        if most >= 2 and (self._copies is not None or "groups" in set(self.dataset.inferred) - self._ignored):
            return most
        if splitter.groups is not None:
            raise InputError(f"{asked} folds need {asked} groups; there are {most}. Lower folds.")
        needed = (
            f"a class of {asked} rows; the largest has" if self.task.n_classes else f"{asked} rows; there are"
        )
        raise InputError(f"{asked} folds need {needed} {most}. Lower folds.")

    def _describe(self, folds: Folds) -> tuple[str, str]:
        dataset, splitter = self.dataset, self.splitter
        name, kind, reasons = "plain", "stratified folds" if self.task.n_classes else "shuffled folds", []
        if self._copies is not None:
            n_copies = len(self._copies) - self._copies.max() - 1
            name, reasons = "copies", [f"{n_copies:,} rows are copies of others, and stay on their side"]
        if splitter.groups is not None and not splitter.only_copies:
            subject = f"value of {dataset.groups_column!r}" if dataset.groups_column else "group"
            guess = ", since it seems to name subjects" if "groups" in dataset.inferred else ""
            name, reasons = "groups", [f"the rows of each {subject} stay on one side{guess}", *reasons]
        if splitter.time is not None:
            column = repr(dataset.time_column) if dataset.time_column else "time"
            gap = f", so each fold tests later rows, {folds.gap:,} steps on, since the target persists"
            order = f"the rows follow {column}{gap if folds.gap else ', so each fold tests later rows'}"
            name, kind, reasons = "time", "folds forward in time", [order, *reasons]
        inferred = self._copies is not None or set(dataset.inferred) - self._ignored
        because = f": {'; '.join(reasons)}" if reasons else ""
        return (
            name,
            f"{len(folds.tests)} {kind}{because}.{' split=plain turns this off.' if inferred else ''}",
        )


def _once(find: Callable[..., Fact], dataset: Dataset, *arguments: Any) -> Fact:
    """Work out a fact about a dataset once, however many problems share it."""
    known = _facts.setdefault(dataset, {})
    if find not in known:
        known[find] = find(dataset, *arguments)
    return known[find]


def _joined(groups: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Merge the groups that share a copied row."""
    size = groups.max() + copies.max() + 2
    links = coo_array((np.ones(len(groups)), (groups, groups.max() + 1 + copies)), shape=(size, size))
    return connected_components(links, directed=False)[1][groups]
