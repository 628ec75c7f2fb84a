"""Turns the dataset, fs and classifier sections of a config into objects."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from hydra.utils import get_object, instantiate
from sklearn.base import BaseEstimator

from fsbench.datasets import Dataset, Unavailable, drop_irrelevant
from fsbench.errors import InputError
from fsbench.selectors.external import as_selector
from fsbench.sweep.cell import Method
from fsbench.sweep.code import code_fingerprint

from .grid import Config


def load_datasets(config: Config) -> list[Dataset | Unavailable]:
    return add_noise(read_source(config), config)


def read_source(config: Config) -> list[Dataset | Unavailable]:
    source, options = _target(config["dataset"]), _options(config["dataset"])
    loaded = source(**_seeded(source, options, "seed", config["seed"]))
    return loaded if isinstance(loaded, list) else [loaded]


def source_is_seeded(config: Config) -> bool:
    return "seed" in inspect.signature(_target(config["dataset"])).parameters


def add_noise(datasets: list[Dataset | Unavailable], config: Config) -> list[Dataset | Unavailable]:
    share, seed = config["noise"]["drop_irrelevant"], config["seed"]
    return [drop_irrelevant(each, share, seed) if isinstance(each, Dataset) else each for each in datasets]


def build_selector(config: Config) -> Method:
    return _build("fs", config, as_selector)


def build_classifier(config: Config) -> Method | None:
    return None if config["classifier"]["_target_"] is None else _build("classifier", config, _as_classifier)


def _build(group: str, config: Config, adapt: Callable[[Any], BaseEstimator]) -> Method:
    section, name, seed = config[group], config["choices"][group], config["seed"]
    try:
        target = _target(section)
        options = instantiate(_options(section), _convert_="all")
        if inspect.isclass(target):
            made = target(**options)
        else:
            inspect.signature(target).bind_partial(**options)
            made = partial(target, **_seeded(target, options, "random_state", seed))
        estimator = adapt(made)
        unseeded = [key for key, value in estimator.get_params().items() if value is None]
        estimator.set_params(**{key: seed for key in unseeded if key.split("__")[-1] == "random_state"})
        if hasattr(made, "_parameter_constraints"):
            made._validate_params()
    except Exception as error:  # users' modules can raise anything on import
        raise InputError(f"{group}={name}: {error.__cause__ or error}") from error
    code = code_fingerprint([get_object(path) for path in _targets(section)])
    settings = dict(_flatten(_options(section)))
    defaults = made.get_params(deep=False) if hasattr(made, "get_params") else {}
    return Method(name, estimator, settings, defaults, code, section.get("search", {}))


def _as_classifier(made: Any) -> BaseEstimator:
    if not all(hasattr(made, name) for name in ("fit", "predict", "get_params")):
        raise ValueError("a classifier must be a scikit-learn estimator with fit and predict.")
    return made


def _target(section: Config) -> Any:
    try:
        return get_object(section["_target_"])
    except (ImportError, ValueError) as error:
        raise InputError(
            f"cannot import {section['_target_']} ({error.__cause__ or error}). "
            "Your own module goes in the launch folder, in the --config-dir folder or beside it."
        ) from None


def _options(section: Config) -> Config:
    return {key: value for key, value in section.items() if key not in ("_target_", "_partial_", "search")}


def _seeded(function: Callable, options: Config, parameter: str, seed: int) -> Config:
    return {parameter: seed} | options if parameter in inspect.signature(function).parameters else options


def _flatten(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in section.items():
        yield from (
            _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else [(f"{prefix}{key}", value)]
        )


def _targets(section: Config) -> list[str]:
    return [value for key, value in _flatten(section) if key.endswith("_target_")]
