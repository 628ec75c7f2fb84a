"""Reading a config section: ``_target_`` names a class or function, and the other keys are its options."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from hydra.utils import get_object

from fsbench.errors import InputError

Section = Mapping[str, Any]


def import_target(path: str) -> Any:
    try:
        return get_object(path)
    except (ImportError, ValueError) as error:
        raise InputError(
            f"Cannot import {path} ({error.__cause__ or error}). "
            "A module of your own goes in the launch folder, in the --config-dir folder or beside it."
        ) from None


def options_of(section: Section) -> dict[str, Any]:
    return {
        key: value
        for key, value in section.items()
        if key not in ("_target_", "_partial_", "search", "regression")
    }


def takes(function: Callable, parameter: str) -> bool:
    return parameter in inspect.signature(function).parameters


def flatten(section: Section, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in section.items():
        yield from (
            flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else [(f"{prefix}{key}", value)]
        )
