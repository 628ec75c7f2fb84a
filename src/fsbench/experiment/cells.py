"""Turns a grid of configs into cells, setting aside what cannot work before any work starts."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from fsbench.datasets import Dataset, Unavailable, drop_irrelevant
from fsbench.digest import digest
from fsbench.errors import Incompatible, InputError
from fsbench.evaluation.metrics import DEFAULT_METRIC
from fsbench.evaluation.problem import Problem
from fsbench.evaluation.task import Task
from fsbench.execution.tasks import Size
from fsbench.mapped import release_pages
from fsbench.methods.code import find_code
from fsbench.methods.hashing import hash_object
from fsbench.methods.method import Group, Method, build_method
from fsbench.methods.sections import takes

from .cell import Cell
from .metric import metric_for, scorers_for
from .settings import CellSettings, CommandSettings, Config, Subset
from .sources import read_source

Made = TypeVar("Made")


@dataclass
class Experiment:
    """The cells of a grid, and what was left out of it.

    Attributes
    ----------
    cells : list of Cell
    skipped : list of str
        The pairs of choices that cannot work together, each with its reason.
    unavailable : list of str
        The datasets that could not be loaded or split, each with its reason.
    """

    cells: list[Cell] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    unavailable: list[str] = field(default_factory=list)


def make_experiment(grid: list[Config]) -> Experiment:
    """Build the cells of a grid. Each dataset is loaded once, and each method built once.

    Parameters
    ----------
    grid : list of dict
        One config for each combination of settings.

    Returns
    -------
    Experiment

    Raises
    ------
    InputError
        If a method or a source is faulty, or no cell can work.
    """
    parts = _SharedParts(CommandSettings.of(grid[0]))
    for config in grid:  # methods first: their faults show without waiting for a download
        with suppress(Incompatible):
            parts.method("fs", config, "classification")
            parts.method("classifier", config, "classification")
    cells: dict[tuple[str, ...], Cell] = {}
    skipped, unavailable = [], []
    for config in grid:
        settings = CellSettings.of(config)
        for dataset in parts.datasets(config):
            if isinstance(dataset, Unavailable):
                unavailable.append(f"{dataset.name}: {dataset.reason}")
                continue
            try:
                cell = parts.cell(dataset, settings, config)
            except Incompatible as error:
                skipped.append(str(error))
            except _CannotSplit as error:
                unavailable.append(f"{dataset.name}: {error}")
            else:
                cells.setdefault(cell.config_keys, cell)
    skipped, unavailable = list(dict.fromkeys(skipped)), list(dict.fromkeys(unavailable))
    if not cells:
        raise InputError("\n".join([*unavailable, *skipped]))
    return Experiment(list(cells.values()), skipped, unavailable)


class _CannotSplit(InputError):
    """A dataset is too small for the folds, or otherwise unfit for the protocol."""


class _SharedParts:
    """Makes each dataset, method and problem once, however many cells have it."""

    def __init__(self, command: CommandSettings) -> None:
        self._made: dict[str, Any] = {}
        self._validity = command.validity
        self._scorers = {task: scorers_for(metric_for(command.metric, task)) for task in DEFAULT_METRIC}

    def cell(self, dataset: Dataset, settings: CellSettings, config: Config) -> Cell:
        settings.subset.check()
        selector = self.method("fs", config, dataset.task)
        classifier = self.method("classifier", config, dataset.task)
        assert selector is not None
        if classifier and not dataset.is_sparse:  # a sparse table is scaled without being centred
            classifier.check_preprocessing(settings.preprocess.mode)
        if share := settings.noise.drop_irrelevant:
            dataset = self._once(_with_fewer_irrelevant, dataset, share, settings.seed)
        size = self._once(_size, selector, dataset, settings.subset)
        protocol = (
            settings.preprocess.mode,
            classifier and settings.folds,
            settings.seed,
            settings.noise.labels,
        )
        scorers = self._scorers[self._once(Task.of, dataset).name]
        problem = self._once(_problem, dataset, *protocol, settings.split, scorers)
        extras_key = self._once(_extras_key, scorers, self._validity)
        return Cell(problem, selector, size, classifier, settings, config, extras_key)

    def datasets(self, config: Config) -> list[Dataset | Unavailable]:
        is_seeded = self._once(takes, config["dataset"]["_target_"], "seed")
        return self._once(read_source, config["dataset"], config["seed"] if is_seeded else 0)

    def method(self, group: Group, config: Config, task: str) -> Method | None:
        if (group, config[group]["_target_"]) == ("classifier", None):
            return None
        return self._once(build_method, group, config["choices"][group], config[group], task)

    def _once(self, make: Callable[..., Made], *arguments: Any) -> Made:
        key = json.dumps([make.__name__, arguments], default=_stand_in, skipkeys=True)
        if key not in self._made:
            try:
                self._made[key] = make(*arguments)
            except (Incompatible, _CannotSplit) as error:
                self._made[key] = error
        if isinstance(made := self._made[key], Exception):
            raise made.with_traceback(None)
        return made


def _extras_key(scorers: dict[str, Any], validity: bool) -> str:
    state, modules = hash_object(scorers, live=True) if scorers else ("", set())
    return digest(validity, state, find_code(modules).source_hash)


def _stand_in(value: object) -> object:
    return vars(value) if isinstance(value, Subset) else id(value)


def _with_fewer_irrelevant(dataset: Dataset, share: float, seed: int) -> Dataset:
    try:
        return drop_irrelevant(dataset, share, seed).memory_mapped()
    except InputError as error:
        raise Incompatible(str(error)) from error


def _size(selector: Method, dataset: Dataset, subset: Subset) -> Size:
    try:
        estimator = selector.make(0, dataset.feature_names)
        if subset.rule != "auto":
            return subset.size(dataset.X.shape[1], dataset.n_relevant)
    except InputError as error:
        raise Incompatible(f"{dataset.name}: {error}") from error
    if not estimator.can_size_itself:
        raise Incompatible(f"fs={selector.name} cannot choose its own size, as subset=auto asks.")
    return "auto"


def _problem(dataset: Dataset, *settings: Any) -> Problem:
    *protocol, split, scorers = settings
    try:
        return Problem(dataset, *protocol, split=split, scorers=scorers)
    except InputError as error:
        raise _CannotSplit(str(error)) from error
    finally:
        release_pages()


def run_names(cells: Iterable[Cell]) -> dict[Cell, str]:
    """Name each cell by its selector, size, classifier and dataset, and by whatever else tells it apart.

    Parameters
    ----------
    cells : iterable of Cell

    Returns
    -------
    dict of Cell to str
    """
    namesakes = defaultdict(list)
    for cell in cells:
        words = [cell.selector.name, f"k={cell.size}", *(each.name for each in cell.methods[1:])]
        namesakes[" ".join([*words, cell.problem.dataset.name])].append(cell)
    return {cell: f"{name}{more}" for name, same in namesakes.items() for cell, more in _differences(same)}


def _differences(cells: list[Cell]) -> Iterator[tuple[Cell, str]]:
    keys = dict.fromkeys(key for cell in cells for key in cell.labels)
    differing = [key for key in keys if len({cell.labels.get(key) for cell in cells}) > 1]
    for cell in cells:
        # Cells of other sweeps in the store may differ from this one in what it changed from the defaults.
        changed = [
            key for key in cell.config["changed"] if key.startswith(("fs.", "classifier.", "noise.", "seed"))
        ]
        shown = [key for key in dict.fromkeys([*differing, *changed]) if key in cell.labels]
        yield cell, "".join(f" {key}={cell.labels[key]}" for key in shown)
