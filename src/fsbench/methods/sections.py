"""Config sections: ``_target_`` names a class or function, and the other keys are its options."""

import inspect
import re
from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import Any, cast

from omegaconf import OmegaConf

from fsbench import CONF
from fsbench.errors import InputError

Section = Mapping[str, Any]
NOT_OPTIONS = ("_target_", "_partial_", "_name_", "search", "regression")


def builtin_names(group: str) -> list[str]:
    """Return the names of the choices that ship with fsbench for ``group``, such as "fs".

    Parameters
    ----------
    group : str

    Returns
    -------
    list of str
    """
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


def builtin(group: str, name: str) -> Section:
    """Return the section of the built-in choice ``group=name``.

    Parameters
    ----------
    group, name : str

    Returns
    -------
    dict
    """
    if name not in (names := builtin_names(group)):
        raise InputError(f"There is no {group}={name}. Choose from: {', '.join(names)}.")
    return cast(Section, OmegaConf.to_container(OmegaConf.load(CONF / group / f"{name}.yaml"), resolve=True))


def named_sections(group: str, given: Any) -> dict[str, Section]:
    """Describe the selectors or classifiers that a Python caller passed as a config would.

    Parameters
    ----------
    group : {"fs", "classifier"}
    given : dict, list or one method
        Each is a built-in name or an object. A dict gives them names.

    Returns
    -------
    dict
        Sections, by name.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> list(named_sections("classifier", ["knn", SVC(C=2)]))
    ['knn', 'SVC(C=2)']
    """
    if not isinstance(given, Mapping):
        listed = given if isinstance(given, list | tuple) else [given]
        given = {_name_of(each): each for each in listed}
        if len(given) < len(listed):
            raise InputError(f"Two choices for {group} have one name. Name each in a dict: {{name: method}}.")
    return {
        str(name): builtin(group, each) if isinstance(each, str) else {"_target_": each}
        for name, each in given.items()
    }


def _name_of(method: Any) -> str:
    if isinstance(method, str) or (hasattr(method, "get_params") and not inspect.isclass(method)):
        return " ".join(re.sub(r"<function (\S+) at \w+>", r"\1", str(method)).split()).removesuffix("()")
    return getattr(getattr(method, "func", method), "__name__", type(method).__name__)


def import_target(target: Any) -> Any:
    """Return what a dotted path names. Python callers' targets are objects already.

    Parameters
    ----------
    target : str or object

    Returns
    -------
    object
    """
    try:
        return resolve_name(target) if isinstance(target, str) else target
    except Exception as error:  # users' modules can raise anything
        raise InputError(
            f"Cannot import {target} ({error}). "
            "A module of your own goes in the launch folder, in the --config-dir folder or beside it."
        ) from error


def options_of(section: Section) -> dict[str, Any]:
    """Return the keys of ``section`` that are passed to its target.

    Parameters
    ----------
    section : dict

    Returns
    -------
    dict
    """
    return {key: value for key, value in section.items() if key not in NOT_OPTIONS}


def takes(target: Any, option: str) -> bool:
    """Return whether a class, function or estimator, or the path to one, has this parameter.

    Parameters
    ----------
    target : str or object
    option : str

    Returns
    -------
    bool
    """
    target = import_target(target)
    if hasattr(target, "get_params") and not inspect.isclass(target):
        return option in target.get_params()
    return callable(target) and option in inspect.signature(target).parameters


def for_regression(section: Section, changes: Section) -> Section:
    """Return ``section`` with ``changes``, less the options that a new target does not take.

    Parameters
    ----------
    section, changes : dict

    Returns
    -------
    dict
    """
    inherited = {
        key: value
        for key, value in section.items()
        if "_target_" not in changes or key in NOT_OPTIONS or takes(changes["_target_"], key)
    }
    return inherited | {
        key: for_regression(old, new) if isinstance(old := section.get(key), dict) and new else new
        for key, new in changes.items()
    }


def flatten(section: Section, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value of a nested section under its dotted key.

    Parameters
    ----------
    section : dict
    prefix : str

    Yields
    ------
    key, value
    """
    for key, value in section.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def target_paths(node: Any) -> Iterator[str]:
    """Yield every ``_target_`` path in a section, at any depth.

    Parameters
    ----------
    node : dict or list

    Yields
    ------
    str
    """
    if isinstance(node, dict) and isinstance(node.get("_target_"), str):
        yield node["_target_"]
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else []:
        yield from target_paths(child)
