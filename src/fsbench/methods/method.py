"""A selector or classifier together with what identifies it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from fsbench.digest import digest

from .code import Code
from .shipping import pack

_NOT_HYPERPARAMETERS = ("n_features_to_select", "random_state", "n_jobs", "verbose")


@dataclass(frozen=True, eq=False)
class Method:
    """A selector or classifier: its configured ``settings``, its ``defaults`` and its ``code``."""

    name: str
    estimator: BaseEstimator
    settings: Mapping[str, Any]
    defaults: Mapping[str, Any]
    code: Code
    search_space: Mapping[str, Any]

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
        return digest(self.name, self.settings, self.code.fingerprint)

    @cached_property
    def pickled(self) -> bytes:
        return pack(self.estimator, self.code.user_modules)

    @cached_property
    def needs_positive_input(self) -> bool:
        return (
            hasattr(self.estimator, "__sklearn_tags__") and get_tags(self.estimator).input_tags.positive_only
        )
