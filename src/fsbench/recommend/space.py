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

KEEP_ALL = "all"


class Candidate(NamedTuple):
    fs: str
    options: tuple[tuple[str, Any], ...]
    size: int
    classifier: str


@dataclass(frozen=True)
class Space:
    selectors: Mapping[str, Method]
    classifiers: Mapping[str, Method]
    n_features: int

    @property
    def methods(self) -> list[Method]:
        return [*self.selectors.values(), *self.classifiers.values()]

    @cached_property
    def sizes(self) -> list[int]:
        """Every small size, then steps of a quarter, short of all columns."""
        sizes = [1]
        while (size := max(sizes[-1] + 1, round(sizes[-1] * 1.25))) < self.n_features:
            sizes.append(size)
        return sizes

    def keep_all(self, classifier: str) -> Candidate:
        return Candidate(KEEP_ALL, (), self.n_features, classifier)

    def suggest(self, trial: BaseTrial) -> Candidate:
        classifier = trial.suggest_categorical("classifier", list(self.classifiers))
        fs = trial.suggest_categorical("fs", list(self.selectors))
        ranges = self.selectors[fs].search_space
        options = tuple((name, _suggest(trial, f"{fs}.{name}", values)) for name, values in ranges.items())
        return Candidate(
            fs, options, self.sizes[trial.suggest_int("step", 0, len(self.sizes) - 1)], classifier
        )

    def check(self) -> None:
        """Try every search range before any work starts."""
        for name, method in self.selectors.items():
            try:
                trial = optuna.create_study().ask()
                options = {key: _suggest(trial, key, values) for key, values in method.search_space.items()}
                with_options(method.make(0), options)._validate_params()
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
