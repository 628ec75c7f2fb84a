"""Expands Hydra overrides into one resolved config per combination, composing each choice only once."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product
from math import prod
from typing import Any, cast

from hydra.core.config_loader import ConfigLoader
from omegaconf import DictConfig, OmegaConf

from fsbench.errors import InputError
from fsbench.experiment.settings import SECTIONS, Config
from fsbench.experiment.study import expand_grids

from .overrides import Axes, apply_override, read_axes

MAX_COMBINATIONS = 1_000_000
BOOKKEEPING = ("choices", "overrides", "changed")  # keys that say how a config came about
NO_LAUNCHER = (
    "fsbench runs cells on its own workers, so hydra/launcher is not used. Set workers or scheduler."
)
_AXES = (*SECTIONS, "subset", "preprocess")  # a choice of any other group, such as a study, may bring axes


def compose_grid(loader: ConfigLoader, master: DictConfig, *overrides: str) -> list[Config]:
    """Return the config of every combination that the overrides describe.

    Parameters
    ----------
    loader, master
        What Hydra gives a sweeper.
    *overrides : str
        As on the command line. They replace the axes that a study sets under ``hydra.sweeper.params``.

    Returns
    -------
    list of dict
    """
    is_group = cache(lambda key: bool(loader.get_group_options(key.partition("@")[0])))
    compose = cache(lambda lines: _compose(loader, master, lines))
    given = read_axes(overrides)
    presets = {key: lines for key, lines in given.items() if key not in _AXES and is_group(key)}
    grid: list[Config] = []
    applied: set[str] = set()
    for preset in product(*presets.values()):
        params = compose(preset)["hydra"]["sweeper"].get("params") or {}
        axes = read_axes(f"{key}={values}" for key, values in params.items()) | given
        axes |= {key: [line] for key, line in zip(presets, preset, strict=True)}
        if not 0 < (size := len(grid) + prod(map(len, axes.values()))) <= MAX_COMBINATIONS:
            raise InputError(f"The grid has {size:,} combinations; it must have 1 to {MAX_COMBINATIONS:,}.")
        groups = {key: lines for key, lines in axes.items() if is_group(key)}
        for config in _combine_groups(compose, groups):
            configs = list(expand_grids(config | {"overrides": [], "changed": []}, replaced=groups))
            for key in [key for key in axes if key not in groups]:
                overridden = [
                    new for old in configs for line in axes[key] if (new := apply_override(old, line))
                ]
                configs = overridden or configs  # an option applies to the choices that have it
                applied |= {key} if overridden else set()
            grid += map(_resolved, configs)
    if unused := [key for key in given if not is_group(key) and key not in applied]:
        raise InputError(_no_such_setting(unused[0], grid))
    return grid


def _compose(loader: ConfigLoader, master: DictConfig, lines: tuple[str, ...]) -> Config:
    config = cast(Config, OmegaConf.to_container(loader.load_sweep_config(master, list(lines))))
    hydra = config["hydra"]
    _refuse_what_needs_hydra_jobs(hydra)
    return config | {
        "choices": {key: name for key, name in hydra["runtime"]["choices"].items() if "hydra/" not in key},
        "hydra": {"sweeper": hydra["sweeper"], "runtime": {"cwd": hydra["runtime"]["cwd"]}},
    }


def _refuse_what_needs_hydra_jobs(hydra: Config) -> None:
    """The whole grid is one call, so Hydra launches no jobs and would ignore these."""
    if not hydra["launcher"]["_target_"].endswith(".BasicLauncher"):
        raise InputError(NO_LAUNCHER)
    if hydra["callbacks"]:
        raise InputError(
            "fsbench launches no Hydra jobs, so hydra.callbacks would not be called. "
            "Call fsbench.benchmark from Python, and put your own code around it."
        )
    if hydra["job"]["env_set"]:
        raise InputError(
            "fsbench launches no Hydra jobs, so hydra.job.env_set would not apply. "
            "Export the variables in your shell, and the workers inherit them."
        )


def _combine_groups(compose: Callable[[tuple[str, ...]], Config], axes: Axes) -> Iterator[Config]:
    """Composing takes tens of milliseconds, so compose each choice once and put the sections together."""
    first = tuple(lines[0] for lines in axes.values())
    base = compose(first)
    alone = {
        line: (group, compose((*first[:position], line, *first[position + 1 :])))
        for position, (group, lines) in enumerate(axes.items())
        for line in lines
    }
    independent = all(_without(config, group) == _without(base, group) for group, config in alone.values())
    for lines in product(*axes.values()):
        if not independent:  # a choice reaches outside its group, so the order of merging matters
            yield compose(lines)
            continue
        parts = [alone[line] for line in lines]
        choices = base["choices"] | {group: config["choices"].get(group) for group, config in parts}
        yield (
            base | {group: config[group] for group, config in parts if group in config} | {"choices": choices}
        )


def _without(config: Config, group: str) -> Config:
    return config | {group: None, "choices": config["choices"] | {group: None}}


def _resolved(config: Config) -> Config:
    """Resolve after merging, since an interpolation may point into another group."""
    resolved = {key: value for key, value in config.items() if key != "hydra"}
    if pending := [key for key, value in resolved.items() if key != "overrides" and "${" in str(value)]:
        runtime = config["hydra"]["runtime"] | {"choices": config["choices"]}
        root = OmegaConf.create(resolved | {"overrides": None, "hydra": {"runtime": runtime}})
        OmegaConf.register_new_resolver("hydra", _hydra_value, replace=True)
        for key in pending:
            value = root[key]
            resolved[key] = (
                OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value
            )
    return resolved


def _hydra_value(path: str, *, _root_: DictConfig) -> Any:
    """Hydra's own resolver knows only a launched job."""
    if (value := OmegaConf.select(_root_, f"hydra.{path}")) is None:
        raise InputError(
            f"fsbench launches no Hydra jobs, and has only runtime.cwd and runtime.choices, not {path}"
        )
    return value


def _no_such_setting(key: str, grid: list[Config]) -> str:
    def names(keys: Iterable[str]) -> str:
        hidden = ("_target_", "search", "regression", *BOOKKEEPING)
        return ", ".join(key for key in keys if key not in hidden) or "none"

    section = key.partition(".")[0]
    owners = {}
    for config in grid:
        if isinstance(config.get(section), dict):
            choice = config["choices"].get(section)
            owners[f"{section}={choice}" if choice else section] = config[section]
    listed = [f"The settings of {owner} are: {names(options)}." for owner, options in owners.items()]
    return " ".join([f"There is no setting {key}.", *(listed or [f"The settings are: {names(grid[0])}."])])
