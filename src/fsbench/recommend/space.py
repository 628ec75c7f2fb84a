"""What the search chooses between."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import optuna
from optuna.trial import BaseTrial

from fsbench.errors import InputError
from fsbench.methods.method import Method
from fsbench.selectors.external import with_options

KEEP_ALL, KEEP_NONE = "all", "none"  # in place of a selector's name


class Candidate(NamedTuple):
    """One way to choose columns and use them.

    Attributes
    ----------
    fs : str
        The selector's name, "all" or "none".
    options : tuple of (str, value)
        The selector's searched options.
    size : int
    classifier : str
    """

    fs: str
    options: tuple[tuple[str, Any], ...]
    size: int
    classifier: str


@dataclass(frozen=True)
class Space:
    """The selectors, sizes and classifiers that a search may combine.

    Attributes
    ----------
    selectors, classifiers : dict of Method
    n_features : int
    offered : list of int
        The columns that selectors choose from, in rising order.
    keep : list of int
        The columns that every subset holds.
    """

    selectors: Mapping[str, Method]
    classifiers: Mapping[str, Method]
    n_features: int
    offered: list[int]
    keep: list[int]

    @cached_property
    def sizes(self) -> list[int]:
        """Every small size, then steps of a quarter, short of all columns."""
        largest = min(len(self.offered), self.n_features - 1)
        size, sizes = max(len(self.keep), 1), []
        while size < largest:
            sizes.append(size)
            size += max(round((size - len(self.keep)) / 4), 1)
        return [*sizes, largest] if largest >= max(len(self.keep), 1) else []

    @property
    def usual_trials(self) -> int:
        """Enough to look at each method twice, and to bisect the sizes of one."""
        return 2 * (len(self.selectors) + len(self.classifiers)) + 3

    def keep_all(self, classifier: str) -> Candidate:
        """Return the candidate that selects nothing out."""
        return Candidate(KEEP_ALL, (), self.n_features, classifier)

    def first_look(self, fs: str, classifier: str) -> Candidate:
        """Return a selector at a middle size, with only the options that ``search`` leaves no choice in."""
        ranges = self.selectors[fs].search_space.items()
        fixed = tuple((name, each[0]) for name, each in ranges if isinstance(each, list) and len(each) == 1)
        return Candidate(fs, fixed, self.sizes[len(self.sizes) // 2], classifier)

    def suggest_options(self, fs: str, trial: BaseTrial) -> tuple[tuple[str, Any], ...]:
        """Draw the options that a selector lists under ``search``."""
        ranges = self.selectors[fs].search_space
        return tuple((name, _suggest(trial, f"{fs}.{name}", values)) for name, values in ranges.items())

    def check(self) -> None:
        """Try every name and search range, and raise InputError before any work starts."""
        for name, method in self.selectors.items():
            if name in (KEEP_ALL, KEEP_NONE):
                raise InputError(
                    f"The name '{name}' stands for keeping {name} of the columns. Rename that fs."
                )
            try:
                options = self.suggest_options(name, optuna.create_study().ask())
                with_options(method.make(0), dict(options))._validate_params()
            except (TypeError, ValueError, KeyError, AttributeError) as error:
                raise InputError(
                    f"fs={name}: under search, give each option a list of choices or low and high ({error})."
                ) from error


def _suggest(trial: BaseTrial, name: str, values: list | Mapping[str, Any]) -> Any:
    if isinstance(values, list):
        return values[trial.suggest_categorical(name, range(len(values)))]
    if isinstance(values["low"], int) and isinstance(values["high"], int):
        return trial.suggest_int(name, **values)
    return trial.suggest_float(name, **values)
