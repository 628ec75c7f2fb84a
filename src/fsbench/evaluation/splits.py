"""Which rows are trained on and which are tested, so that no test row is known in advance."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from fsbench.errors import InputError

MAX_BALANCED_GROUPS = 5000  # StratifiedGroupKFold places one group at a time, which takes seconds past this
UNTESTED_SHARE = 1 / 3  # of the rows, at the start of a series
MAX_GAP_SHARE = 1 / 6  # of the times
MAX_SERIES = 5  # the classes whose persistence is measured
TIME_BLOCKS = 10


@dataclass(frozen=True, eq=False)
class Folds:
    """The rows of each fold.

    Attributes
    ----------
    tests : list of ndarray
        The rows that each fold tests.
    trains : list of ndarray, optional
        The rows that each fold trains on. By default, all that it does not test.
    gap : int
        The number of distinct times left out between the two.
    """

    tests: list[np.ndarray]
    trains: list[np.ndarray] | None = None
    gap: int = 0

    def rows(self, index: int, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the training rows and the test rows of a fold."""
        test = self.tests[index]
        return np.delete(np.arange(n_rows), test) if self.trains is None else self.trains[index], test


@dataclass(frozen=True, eq=False)
class Splitter:
    """What a split must respect.

    Attributes
    ----------
    y : ndarray
        Class codes as integers, or a numeric target as floats.
    groups : ndarray of int, optional
        Rows of one group stay on one side.
    time : ndarray, optional
        Every test row is later than every training row.
    only_copies : bool
        Whether each group is just one row and its copies.
    """

    y: np.ndarray
    groups: np.ndarray | None = None
    time: np.ndarray | None = None
    only_copies: bool = False

    @property
    def has_classes(self) -> bool:
        """Whether ``y`` holds class codes."""
        return self.y.dtype.kind == "i"

    @property
    def max_folds(self) -> int:
        """The most folds that the rows can fill."""
        y = self.y if self.groups is None else self.y[np.unique(self.groups, return_index=True)[1]]
        stratified = self.has_classes and (self.groups is None or self.only_copies)
        return int(np.bincount(y).max()) if stratified else len(y)

    def take(self, rows: np.ndarray) -> Self:
        """Return the splitter of some of the rows."""
        groups, time = (None if each is None else each[rows] for each in (self.groups, self.time))
        return replace(self, y=self.y[rows], groups=groups, time=time)

    def inner_groups(self) -> np.ndarray | None:
        """Return groups for a method that makes folds of its own: in a series, stretches of time."""
        if self.groups is not None or self.time is None:
            return self.groups
        return np.searchsorted(np.sort(self.time), self.time) * TIME_BLOCKS // len(self.time)

    def split(self, n_folds: int, seed: int) -> Folds:
        """Make the folds: ``n_folds`` of them, or fewer in a series with few distinct times."""
        folds = (
            self._shuffled(n_folds, seed) if self.time is None else self._forward(self.time, n_folds, seed)
        )
        return self.checked(folds)

    def checked(self, folds: Folds) -> Folds:
        """Return the folds if each can be trained and tested, and raise InputError if not."""
        for index in range(len(folds.tests)):
            train, test = folds.rows(index, len(self.y))
            if not (len(train) and len(test)):
                raise InputError(
                    f"The rows are too unevenly spread to fill {len(folds.tests)} folds. Lower folds."
                )
            if self.has_classes and np.ptp(self.y[train]) == 0:
                raise InputError(
                    "A training fold would hold a single class, since the rest are too rare to spread. "
                    "More data is needed, or classifier=none."
                )
        return folds

    def _shuffled(self, n_folds: int, seed: int) -> Folds:
        y, groups = self.y, self.groups
        if groups is None:
            return Folds(_tests(StratifiedKFold if self.has_classes else KFold, n_folds, seed, y))
        _, first_rows, groups = np.unique(groups, return_index=True, return_inverse=True)
        if self.only_copies or len(first_rows) > MAX_BALANCED_GROUPS:
            tested_groups = Splitter(y[first_rows])._shuffled(n_folds, seed).tests
            return Folds([np.flatnonzero(np.isin(groups, tested)) for tested in tested_groups])
        return Folds(
            _tests(StratifiedGroupKFold if self.has_classes else GroupKFold, n_folds, seed, y, groups)
        )

    def _forward(self, time: np.ndarray, n_folds: int, seed: int) -> Folds:
        step = np.unique(time, return_inverse=True)[1]
        gap = min(self._persistence(step), int(step.max() * MAX_GAP_SHARE))
        first_row = step.argmin()
        first_change = step[self.y != self.y[first_row]].min(initial=step.max())
        start = max(np.quantile(step, UNTESTED_SHARE, method="higher"), first_change + gap + 1)
        later = step >= start
        if len(set(step[later])) < 2 or np.ptp(self.y[later]) == 0:
            raise InputError(
                "The rows cannot be validated forward in time: the target must vary both early and late, "
                "over at least three distinct times. If their order means nothing, set dataset.time=none."
            )
        starts = np.unique(np.quantile(step[later], np.arange(n_folds) / n_folds, method="higher"))
        trains, tests, rng = [], [], np.random.default_rng(seed)
        for begin, end in zip(starts, [*starts[1:], np.inf], strict=True):
            train, test = np.flatnonzero(step < begin - gap), np.flatnonzero((step >= begin) & (step < end))
            if self.groups is not None:
                train, test = _separate(train, test, self.groups, rng)
            trains.append(train)
            tests.append(test)
        return Folds(tests, trains, gap)

    def _persistence(self, step: np.ndarray) -> int:
        """For how many steps of time the target resembles its past, as "up in 60 days" does for 60."""
        if self.has_classes:
            series = [self.y == code for code in np.argsort(-np.bincount(self.y))[:MAX_SERIES]]
        else:
            series = [self.y]
        means = (np.bincount(step, each) / np.bincount(step) - each.mean() for each in series)
        n_steps = step.max() + 1
        power = sum(np.abs(np.fft.rfft(each, 2 * n_steps)) ** 2 for each in means)
        covariance = np.fft.irfft(power)[:n_steps]
        is_noise = covariance[1:] <= 2 / np.sqrt(n_steps) * covariance[0]
        return 2 * int(np.argmax([*is_noise, True]))  # doubled, since its tail is lost in the noise


def given_folds(splitter: Any, X: Any, y: np.ndarray, groups: np.ndarray | None) -> Folds:
    """Have a scikit-learn splitter make the folds.

    Parameters
    ----------
    splitter : object
    X, y, groups
        What its ``split`` is given.

    Returns
    -------
    Folds
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            pairs = list(splitter.split(X, y, groups))
    except ValueError as error:
        raise InputError(f"{type(splitter).__name__} cannot split this table: {error}") from error
    if not pairs:
        raise InputError(f"{type(splitter).__name__} made no folds.")
    rows = np.arange(len(y))  # a splitter may yield lists or masks
    return Folds([rows[test] for _, test in pairs], [rows[train] for train, _ in pairs])


def _tests(kind: type, n_folds: int, seed: int, y: np.ndarray, groups: Any = None) -> list[np.ndarray]:
    with warnings.catch_warnings(action="ignore"):  # a rare class is simply absent from some test folds
        return [test for _, test in kind(n_folds, shuffle=True, random_state=seed).split(y, y, groups)]


def _separate(
    train: np.ndarray, test: np.ndarray, groups: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Test as many of a period's groups as can be left out of training while half of it remains."""
    tested = rng.permutation(np.unique(groups[test]))
    cost = np.bincount(groups[train], minlength=groups.max() + 1)[tested]
    tested = tested[(cost == 0) | (cost.cumsum() <= max(len(train) / 2, cost[0]))]
    return train[~np.isin(groups[train], tested)], test[np.isin(groups[test], tested)]
