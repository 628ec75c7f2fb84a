"""Turns a grid of configs into cells, refusing what cannot work before any work starts."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from fsbench.datasets import Dataset, Unavailable
from fsbench.errors import InputError
from fsbench.evaluation.problem import Problem
from fsbench.evaluation.subset import subset_size
from fsbench.methods import build_classifier, build_selector, check_signs
from fsbench.sweep.cell import Cell

from .build import add_noise, read_source, source_is_seeded
from .grid import Config
from .settings import CellSettings

Made = TypeVar("Made")


def make_cells(grid: list[Config]) -> tuple[list[Cell], list[Unavailable]]:
    """Cells share every object they can: each dataset is loaded once and each method built once."""
    made: dict[str, Any] = {}

    def once(make: Callable[..., Made], key: object, *arguments: Any) -> Made:
        name = f"{make.__name__} {key!r}"
        if name not in made:
            made[name] = make(*arguments)
        return made[name]

    def method(build: Callable[..., Made], group: str, config: Config) -> Made:
        arguments = config["choices"][group], config[group], config["seed"]
        return once(build, arguments, *arguments)

    # Methods first: their faults show without waiting for a download.
    methods = [
        (method(build_selector, "fs", each), method(build_classifier, "classifier", each)) for each in grid
    ]
    cells: dict[str, Cell] = {}
    unavailable: dict[str, Unavailable] = {}
    for config, (selector, classifier) in zip(grid, methods, strict=True):
        settings = CellSettings(**config)
        check_signs(settings.preprocess.mode, classifier)
        seeded = once(source_is_seeded, config["dataset"], config)
        loaded = once(read_source, (config["dataset"], seeded and settings.seed), config)
        noisy = (
            id(loaded),
            settings.noise.drop_irrelevant and (settings.noise.drop_irrelevant, settings.seed),
        )
        for dataset in once(add_noise, noisy, loaded, config):
            if isinstance(dataset, Unavailable):
                unavailable[dataset.name] = dataset
                continue
            protocol = (
                settings.preprocess.mode,
                classifier and settings.folds,
                settings.seed,
                settings.noise.labels,
            )
            try:
                problem = once(Problem, (id(dataset), protocol), dataset, *protocol)
                size = _size(settings, dataset)
            except InputError as error:
                raise InputError(f"{dataset.name}: {error}") from error
            cell = Cell(problem, selector, classifier, size, _protocol_params(settings), config)
            cells.setdefault(cell.slot, cell)
    return list(cells.values()), list(unavailable.values())


def _size(settings: CellSettings, dataset: Dataset) -> int:
    return subset_size(settings.subset.rule, settings.subset.value, dataset.X.shape[1], dataset.n_relevant)


def _protocol_params(settings: CellSettings) -> dict[str, str]:
    numbers = {
        "subset.value": settings.subset.value,
        "seed": settings.seed,
        "folds": settings.folds,
        "noise.labels": settings.noise.labels,
        "noise.drop_irrelevant": settings.noise.drop_irrelevant,
    }
    names = {"subset": settings.subset.rule, "preprocess": settings.preprocess.mode}
    return names | {key: np.format_float_positional(value, trim="-") for key, value in numbers.items()}
