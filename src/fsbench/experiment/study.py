"""A study that lists its ``grids`` in full, and so needs no other file: written from runs, and expanded."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import Any

from omegaconf import OmegaConf

from fsbench.errors import InputError
from fsbench.record import Record

from .settings import SECTIONS, CellSettings, Config

AXES = (*SECTIONS, *CellSettings.model_fields)
_OF_THE_WHOLE_STUDY = ("metric", "validity", "time_limit", "control", "names")
_CHOICE = "_choice_"  # the name of the file that a section came from
_CHANGED = "_changed_"  # marks a selector whose options are not those of that file

Grid = dict[str, tuple[str, ...]]  # the values of each axis, as JSON


def write_study(records: Sequence[Record]) -> tuple[str, int]:
    """Describe some cells as one study file.

    Parameters
    ----------
    records : sequence of Record
        With their ``details``.

    Returns
    -------
    text : str
        YAML, with as few grids as cover these cells and no others.
    n_left_out : int
        How many cells no file can describe, since they were made from Python objects.
    """
    described = [(record, grid) for record in records if (grid := _grid_of(record))]
    grids = [grid for _, grid in described]
    for axis in AXES:
        grids = _merged_along(axis, grids)
    study = {
        key: value
        for record, _ in described
        for key, value in record.details["config"].items()
        if key in _OF_THE_WHOLE_STUDY and value
    }
    study["grids"] = [
        {axis: list(map(json.loads, values)) for axis, values in each.items()} for each in grids
    ]
    return f"# @package _global_\n{OmegaConf.to_yaml(_literal(study))}", len(records) - len(described)


def expand_grids(config: Config, replaced: Collection[str]) -> Iterator[Config]:
    """Yield a config for each combination in a study's ``grids``, or the config itself if it has none.

    Parameters
    ----------
    config : dict
    replaced : collection of str
        The axes that keep the value they have in ``config``.

    Yields
    ------
    dict
    """
    base = {key: value for key, value in config.items() if key != "grids"}
    grids = config.get("grids", [{}])
    if not (grids and isinstance(grids, list) and all(map(_is_grid, grids))):
        raise InputError(f"A study's grids must be a list in which each gives lists for: {', '.join(AXES)}.")
    for grid in grids:
        axes = {axis: values for axis, values in grid.items() if axis not in replaced}
        for values in product(*axes.values()):
            cell: Config = base | {"choices": dict(base["choices"])}
            for axis, value in zip(axes, values, strict=True):
                cell[axis] = value
                if isinstance(value, dict) and _CHOICE in value:
                    cell[axis] = {key: each for key, each in value.items() if key not in (_CHOICE, _CHANGED)}
                    cell["choices"][axis] = value[_CHOICE]
                    cell["changed"] = cell["changed"] + [f"{axis}."] * bool(value.get(_CHANGED))
            yield cell


def _is_grid(grid: object) -> bool:
    return isinstance(grid, dict) and all(
        axis in AXES and isinstance(values, list) and values for axis, values in grid.items()
    )


def _grid_of(record: Record) -> Grid | None:
    config = {"split": "plain"} | record.details.get("config", {})  # format 1 had no other split
    try:
        CellSettings.of(config)
        if any(str(config[group]["_target_"]).startswith("<") for group in SECTIONS):
            return None
        values = {axis: config[axis] for axis in AXES if axis in config}
        for axis in values.keys() & config["choices"].keys():
            values[axis] = {_CHOICE: config["choices"][axis]} | values[axis]
    except (InputError, KeyError, TypeError, AttributeError):  # its cell.json is gone, or came from anywhere
        return None
    if record.tags.get("fs_default") == "false":
        values["fs"] = values["fs"] | {_CHANGED: True}
    return {axis: (json.dumps(value),) for axis, value in values.items()}


def _merged_along(axis: str, grids: list[Grid]) -> list[Grid]:
    """Join the grids that differ in this axis alone."""
    alike = defaultdict(list)
    for grid in grids:
        alike[axis in grid, *((key, frozenset(each)) for key, each in grid.items() if key != axis)].append(
            grid
        )
    return [
        same[0] | {axis: tuple(dict.fromkeys(value for grid in same for value in grid[axis]))}
        if axis in same[0]
        else same[0]
        for same in alike.values()
    ]


def _literal(node: Any) -> Any:
    """Keep text from being interpolated, and restore the whole numbers that JSON made text of, as keys."""
    if isinstance(node, dict):
        return {int(key) if key.isdecimal() else key: _literal(value) for key, value in node.items()}
    if isinstance(node, list):
        return list(map(_literal, node))
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", node) if isinstance(node, str) else node
