"""Reads overrides such as ``fs.n_bins=5,10`` into axes, and applies one to a config."""

import inspect
import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString, RangeSweep
from hydra.errors import OverrideParseException

from fsbench.errors import InputError
from fsbench.experiment.settings import SECTIONS, Config, round_off
from fsbench.methods.sections import import_target, takes

Axes = dict[str, list[str]]  # for each key, its single overrides

# These hold names, so `1_2` and `1.10` mean what was typed, not the numbers 12 and 1.1.
_NAMES = re.compile(
    r"\+*(dataset\.(path|labels|target|drop|groups|time|categories|numbers|missing|sheet|delimiter"
    r"|catalogue|manifest|cache)"
    r"|keep|control|sweep|output|path|tracking\.experiment)="
)
_QUOTED_OR_NUMBER = re.compile(
    r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\w+\(.*\)|"""
    r"(?<=[=\[,]) *([-+]?(?:[\d._]+(?:e[-+]?\d+)?|inf|nan)|true|false) *(?=[\],]|$)",
    re.IGNORECASE,
)
_SET_BY_THE_SWEEP = ("fs.n_features_to_select", "fs.k", "fs.n_features", "fs.task")


def read_axes(overrides: Iterable[str]) -> Axes:
    """Return the single overrides that each key takes. A later mention of a key replaces an earlier one.

    Parameters
    ----------
    overrides : iterable of str

    Returns
    -------
    dict of str to list of str

    Examples
    --------
    >>> read_axes(["fs=mrmr,cfs", "subset.value=range(0.2,0.4,0.1)"])
    {'fs': ['fs=mrmr', 'fs=cfs'], 'subset.value': ['subset.value=0.2', 'subset.value=0.3']}
    """
    axes = {}
    for override in map(_parse, overrides):
        key = override.get_key_element()
        if not override.is_sweep_override():
            lines = [str(override.input_line)]
        elif override.is_discrete_sweep():
            lines = list(dict.fromkeys(f"{key}={value}" for value in _sweep_values(override)))
        else:
            raise InputError(f"{override.input_line} is not a list of values. Write a,b,c or range(a,b).")
        axes[key.lstrip("+~")] = lines
    return axes


def override_values(overrides: Iterable[str]) -> dict[str, list[Any]]:
    """Return the values that each key takes, without applying them to a config.

    Parameters
    ----------
    overrides : iterable of str

    Returns
    -------
    dict of str to list
    """
    return {key: [_parse(line).value() for line in lines] for key, lines in read_axes(overrides).items()}


def _sweep_values(override: Override) -> Iterable[Any]:
    steps = override.value()
    if not isinstance(steps, RangeSweep) or all(
        isinstance(n, int) for n in (steps.start, steps.stop, steps.step)
    ):
        return override.sweep_string_iterator()
    values = (round_off(round(float(text), 15)) for text in override.sweep_string_iterator())
    return [value for value in values if value != steps.stop]


@cache
def _parse(line: str) -> Override:
    parser = OverridesParser.create()
    if _NAMES.match(line):
        line = _QUOTED_OR_NUMBER.sub(lambda match: f"'{match[1]}'" if match[1] else match[0], line)
    try:
        return parser.parse_overrides([line])[0]
    except OverrideParseException:
        if "=" not in line:
            raise InputError(f"Cannot read '{line}'. Write settings as key=value.") from None
        # Names such as "Größe (cm)" are outside Hydra's grammar unless quoted.
        key, value = line.split("=", 1)
        return parser.parse_overrides([f"{key}={QuotedString(value, Quote.single).with_quotes()}"])[0]


def apply_override(config: Config, line: str) -> Config | None:
    """Return a copy of ``config`` with one override applied, or None if it has no such setting.

    A dataset, selector or classifier has the options of its YAML file and the other parameters of its target.

    Parameters
    ----------
    config : dict
    line : str

    Returns
    -------
    dict or None
    """
    override = _parse(line)
    path = override.key_or_group.split(".")
    new = _applied(config, path, override)
    if path[0] in SECTIONS and path[1:2] not in ([], ["_target_"], ["regression"]):
        # The form for numeric targets would otherwise hide the new value behind its own.
        regression = [path[0], "regression", *path[1:]]
        if _value_at(config, regression) is not _ABSENT:
            new = _applied(new or config, regression, override)
    if new is None:
        return None
    changed = [override.key_or_group] if new != config else []
    return new | {"overrides": [*config["overrides"], line], "changed": config["changed"] + changed}


_ABSENT = object()


def _value_at(node: Any, path: list[str]) -> Any:
    for key in path:
        node = node.get(key, _ABSENT) if isinstance(node, dict) else _ABSENT
    return node


def _applied(node: Any, path: list[str], override: Override) -> Any:
    key, *rest = path
    if isinstance(node, list) and key.isdecimal() and int(key) < len(node):
        items = _applied({str(position): item for position, item in enumerate(node)}, path, override)
        return None if items is None else list(items.values())
    node = {} if node is None and _is_added(override) else node
    if not isinstance(node, dict) or not (key in node or _can_add(node, key, override)):
        return None
    if rest:
        child = _applied(node.get(key), rest, override)
        return None if child is None else node | {key: child}
    if override.is_delete():
        return {name: value for name, value in node.items() if name != key}
    return node | {key: _merged(node.get(key), override.value())}


def _is_added(override: Override) -> bool:
    return override.is_add() or override.is_force_add()


def _can_add(node: Config, key: str, override: Override) -> bool:
    is_added = _is_added(override)
    if override.is_delete() or override.key_or_group in _SET_BY_THE_SWEEP:
        return False
    if "_target_" not in node or key in ("search", "regression"):
        return is_added
    target = import_target(node["_target_"])
    parameters = inspect.signature(target).parameters.values() if callable(target) else []
    return takes(target, key) or (is_added and any(each.kind is each.VAR_KEYWORD for each in parameters))


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new
