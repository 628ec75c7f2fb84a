"""One dataset × selector × subset size × classifier, which becomes one run."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from fsbench.digest import digest
from fsbench.evaluation import PROTOCOL_VERSION
from fsbench.evaluation.summary import summarise
from fsbench.execution.plan import Computation
from fsbench.execution.tasks import Measured
from fsbench.execution.workers import Failure
from fsbench.methods.method import Method
from fsbench.record import Record

from .settings import SECTIONS, CellSettings, Config

# Left out of a stored config: they do not describe the cell, and some may hold passwords.
_NOT_STORED = ("tracking", "scheduler", "overrides", "changed")


@dataclass(frozen=True, eq=False)
class Cell(Computation):
    """A computation, with the settings that asked for it.

    Attributes
    ----------
    settings : CellSettings
    config : dict
    extras_key : str
        Hash of what is measured beyond the usual: validity, and a metric of the user's own.
    """

    settings: CellSettings
    config: Config
    extras_key: str

    @property
    def methods(self) -> list[Method]:
        """The selector, and the classifier if there is one."""
        return [self.selector, self.classifier] if self.classifier else [self.selector]

    @cached_property
    def cache_key(self) -> str:
        """Hash of everything that the result depends on. The data counts by its content alone."""
        methods = [(method.name, method.key) for method in self.methods]
        protocol = self._protocol | {"folds": self.problem.n_folds}
        return digest(self.problem.key, methods, protocol, self.extras_key, PROTOCOL_VERSION)

    @cached_property
    def config_keys(self) -> tuple[str, str]:
        """Hashes of the cell's settings, by which a later run supersedes this one.

        One knows the data by where it is, and outlasts an edit to it. The other knows it by its content, and
        outlasts a move.
        """
        others = {key: value for key, value in self.labels.items() if key.partition(".")[0] != "dataset"}
        return digest(self.labels), digest(others, self.problem.dataset.fingerprint)

    @cached_property
    def labels(self) -> dict[str, str]:
        """The settings that tell it from other cells."""
        return self._params([method.settings for method in self.methods]) | {"split": self.problem.split}

    @property
    def params(self) -> dict[str, str]:
        """The settings that are logged, which include every hyperparameter."""
        return self._params([method.params for method in self.methods])

    def _params(self, options: list[Any]) -> dict[str, str]:
        dataset = self.problem.dataset
        params = {"dataset": dataset.name, "classifier": "none", **self._protocol}
        params |= {f"dataset.{key}": str(value) for key, value in dataset.settings.items()}
        for method, own in zip(self.methods, options, strict=True):
            params[method.group] = method.name
            params |= {f"{method.group}.{key}": str(value) for key, value in own.items()}
        return params

    @cached_property
    def _protocol(self) -> dict[str, str]:
        settings = self.settings
        numbers = {
            "subset.value": settings.subset.value,
            "seed": settings.seed,
            "folds": settings.folds if isinstance(settings.folds, int) else self.problem.n_folds,
            "noise.labels": settings.noise.labels,
            "noise.drop_irrelevant": settings.noise.drop_irrelevant,
        }
        names = {"subset": settings.subset.rule, "preprocess": settings.preprocess.mode}
        return names | {key: np.format_float_positional(value, trim="-") for key, value in numbers.items()}

    def to_record(self, name: str, outcome: list[Measured] | Failure) -> Record:
        """Write up the cell's folds, or its failure, as a run called ``name``."""
        problem, dataset = self.problem, self.problem.dataset
        tags = {
            "task": problem.task.name,
            "split": problem.split,
            "fingerprint": dataset.fingerprint,
            "lineage": " ".join(dataset.lineage),
            "protocol_version": str(PROTOCOL_VERSION),
            "fs_default": str(not any(key.startswith("fs.") for key in self.config["changed"])).lower(),
            **{f"{method.group}_version": method.version for method in self.methods},
        }
        details = {"config": self._stored_config(), "fingerprint": dataset.fingerprint}
        heading = name, self.cache_key, self.config_keys, self.params
        if isinstance(outcome, Failure):
            return Record(
                *heading,
                metrics=problem.characteristics,
                tags=tags | {"error": outcome.summary.splitlines()[0][:1000]},
                details=details | {"traceback": outcome.traceback or outcome.summary},
                status="timed_out" if outcome.cause == "time_limit" else "failed",
            )
        folds = [measured.result for measured in outcome]
        summary = summarise(problem, folds)
        seconds = sum(np.nansum(values) for key, values in summary.per_fold.items() if key.endswith("_s"))
        shares = [measured.validity for measured in outcome if measured.validity is not None]
        validity = {"validity": fmean(shares)} if shares else {}
        return Record(
            *heading,
            metrics=problem.characteristics | summary.metrics | validity,
            tags=tags | {"machine": summary.machine},
            per_fold=summary.per_fold,
            selected=[[dataset.feature_names[column] for column in fold.order] for fold in folds],
            warnings=dict(Counter(text for measured in outcome for text in measured.warnings)),
            details=details,
            duration_ms=round(1000 * seconds),
        )

    def _stored_config(self) -> Config:
        config = {key: value for key, value in self.config.items() if key not in _NOT_STORED}
        for group in SECTIONS:  # an object from Python is no setting, and a table's values are private
            if not isinstance(target := config[group]["_target_"], str | None):
                config[group] = {"_target_": f"<{type(target).__name__} from Python>"}
        return config
