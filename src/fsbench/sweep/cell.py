"""One dataset × selector × subset size × classifier, which becomes one run."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import cloudpickle
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from .code import user_modules
from .problem import Problem

PROTOCOL_VERSION = 1  # raise it when a change to the evaluation makes stored results incomparable
_NOT_HYPERPARAMETERS = ("n_features_to_select", "random_state", "n_jobs", "verbose")


@dataclass(frozen=True, eq=False)
class Method:
    """A selector or classifier: its configured ``settings``, its ``defaults`` and a hash of its ``code``."""

    name: str
    estimator: BaseEstimator
    settings: Mapping[str, Any] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    code: str = ""
    search_space: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def hyperparameters(self) -> dict[str, Any]:
        plain = {
            key: value
            for key, value in self.defaults.items()
            if key not in _NOT_HYPERPARAMETERS and isinstance(value, str | int | float | None)
        }
        return plain | dict(self.settings)

    @cached_property
    def key(self) -> str:
        return digest(self.name, self.settings, self.code)

    @cached_property
    def pickled(self) -> bytes:
        """Carries the user's own code along, so that a worker needs none of the user's files."""
        for module in user_modules():
            cloudpickle.register_pickle_by_value(module)
        return cloudpickle.dumps(self.estimator)

    @cached_property
    def needs_positive_input(self) -> bool:
        return (
            hasattr(self.estimator, "__sklearn_tags__") and get_tags(self.estimator).input_tags.positive_only
        )


@dataclass(frozen=True, eq=False)
class Cell:
    problem: Problem
    selector: Method
    classifier: Method | None
    size: int
    protocol: Mapping[str, str]
    config: Mapping[str, Any]

    @property
    def name(self) -> str:
        classifier = [self.classifier.name] if self.classifier else []
        return " ".join([self.selector.name, f"k={self.size}", *classifier, self.problem.dataset.name])

    @cached_property
    def slot(self) -> str:
        """Stands for the settings. Of the runs in one slot, only the one last used reaches the analysis."""
        return digest(self.settings)

    @cached_property
    def identity(self) -> str:
        """Stands for everything that the result depends on."""
        code = [method.code for method in (self.selector, self.classifier) if method]
        return digest(self.slot, self.problem.source.fingerprint, code, PROTOCOL_VERSION)

    @property
    def settings(self) -> dict[str, str]:
        return self._params("settings")

    @property
    def params(self) -> dict[str, str]:
        return self._params("hyperparameters")

    def _params(self, detail: str) -> dict[str, str]:
        dataset = self.problem.dataset
        params = {"dataset": dataset.name, "classifier": "none", **self.protocol}
        params |= {f"dataset.{key}": str(value) for key, value in dataset.settings.items()}
        for group, method in (("fs", self.selector), ("classifier", self.classifier)):
            if method:
                params[group] = method.name
                params |= {f"{group}.{key}": str(value) for key, value in getattr(method, detail).items()}
        return params


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:24]
