"""One dataset × selector × subset size × classifier, which becomes one run."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fsbench.digest import digest
from fsbench.evaluation import PROTOCOL_VERSION
from fsbench.evaluation.problem import Problem
from fsbench.methods import Method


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
        code = [method.code.fingerprint for method in (self.selector, self.classifier) if method]
        return digest(self.slot, self.problem.dataset.fingerprint, code, PROTOCOL_VERSION)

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
