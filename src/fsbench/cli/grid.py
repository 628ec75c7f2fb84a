"""Expands Hydra overrides into one resolved config per combination, composing each option only once."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from math import prod
from typing import Any, cast

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import ConfigCompositionException, OverrideParseException
from omegaconf import DictConfig, OmegaConf

from fsbench.errors import InputError

Config = dict[str, Any]
MAX_COMBINATIONS = 1_000_000


def compose_grid(loader: ConfigLoader, master: DictConfig, *overrides: str) -> list[Config]:
    """Each config also has, under ``choices``, the name of the option it took from each group,
    and under ``overrides`` the other overrides that made it.
    """
    parser = OverridesParser.create(config_loader=loader)
    axes = _axes(parser, overrides)
    groups = {key: lines for key, lines in axes.items() if loader.get_group_options(_bare(key))}
    values = {key: lines for key, lines in axes.items() if key not in groups}
    sections = [_bare(key).split(".")[0] for key in values]
    composed = list(_compose_groups(loader, master, groups))

    @cache
    def overridden(index: int, section: str, lines: tuple[str, ...]) -> Config:
        part = OmegaConf.create({section: composed[index][section]} if section in composed[index] else {})
        OmegaConf.set_struct(part, True)
        for override in parser.parse_overrides(list(lines)):
            try:
                ConfigLoaderImpl._apply_overrides_to_config([override], part)
            except ConfigCompositionException as error:
                raise InputError(_no_such_setting(override.input_line, section, composed[index])) from error
        return _plain(part)

    grid = []
    for index, lines in product(range(len(composed)), product(*values.values())):
        config = composed[index] | {"overrides": list(lines)}
        for section in dict.fromkeys(sections):
            own = tuple(line for line, owner in zip(lines, sections, strict=True) if owner == section)
            config.pop(section, None)
            config |= overridden(index, section, own)
        grid.append(_resolved(config))
    return grid


def override_values(overrides: Iterable[str]) -> dict[str, list[Any]]:
    """The values that each key takes, without applying them to a config."""
    parser = OverridesParser.create()
    return {
        _bare(key): [_parse(parser, line).value() for line in lines]
        for key, lines in _axes(parser, overrides).items()
    }


def _axes(parser: OverridesParser, overrides: Iterable[str]) -> dict[str, list[str]]:
    """The single overrides that each key takes. A later mention of a key replaces an earlier one."""
    axes = {}
    for override in (_parse(parser, line) for line in overrides):
        key = override.get_key_element()
        if not override.is_sweep_override():
            axes[key] = [str(override.input_line)]
        elif override.is_discrete_sweep():
            axes[key] = list(dict.fromkeys(f"{key}={value}" for value in override.sweep_string_iterator()))
        else:
            raise InputError(f"{override.input_line} is not a list of values. Write a,b,c or range(a,b).")
    if not 0 < (size := prod(map(len, axes.values()))) <= MAX_COMBINATIONS:
        raise InputError(f"The grid has {size:,} combinations; it must have 1 to {MAX_COMBINATIONS:,}.")
    return axes


def _parse(parser: OverridesParser, line: str) -> Override:
    try:
        return parser.parse_overrides([line])[0]
    except OverrideParseException:
        if "=" not in line:
            raise InputError(f"Cannot read '{line}'. Write settings as key=value.") from None
        # Names such as "Größe (cm)" are outside Hydra's grammar unless quoted.
        key, value = line.split("=", 1)
        return parser.parse_overrides([f"{key}={QuotedString(value, Quote.single).with_quotes()}"])[0]


def _compose_groups(loader: ConfigLoader, master: DictConfig, axes: dict[str, list[str]]) -> Iterator[Config]:
    @cache
    def compose(lines: tuple[str, ...]) -> Config:
        config = _plain(loader.load_sweep_config(master, list(lines)))
        chosen = config.pop("hydra")["runtime"]["choices"]
        return config | {"choices": {key: name for key, name in chosen.items() if "hydra/" not in key}}

    names = [_bare(key) for key in axes]
    first = tuple(lines[0] for lines in axes.values())
    base = compose(first)
    alone = {
        line: (name, compose((*first[:position], line, *first[position + 1 :])))
        for position, (name, lines) in enumerate(zip(names, axes.values(), strict=True))
        for line in lines
    }
    independent = all(_without(config, name) == _without(base, name) for name, config in alone.values())
    for lines in product(*axes.values()):
        if not independent:  # an option reaches outside its group, so the order of merging matters
            yield compose(lines)
            continue
        parts = [alone[line] for line in lines]
        choices = base["choices"] | {name: config["choices"].get(name) for name, config in parts}
        yield base | {name: config[name] for name, config in parts if name in config} | {"choices": choices}


def _resolved(config: Config) -> Config:
    """Resolve after merging, since an interpolation may point into another group."""
    pending = [key for key, section in config.items() if "${" in str(section) and key != "overrides"]
    if not pending:
        return config
    root = OmegaConf.create(config | {"overrides": None})
    for key in pending:
        section = root[key]
        config[key] = (
            OmegaConf.to_container(section, resolve=True) if OmegaConf.is_config(section) else section
        )
    return config


def _no_such_setting(line: str | None, section: str, config: Config) -> str:
    def names(keys: Iterable[str]) -> str:
        return ", ".join(key for key in keys if key not in ("_target_", "search", "choices")) or "none"

    if not isinstance(config.get(section), dict):
        return f"Cannot apply {line}. The settings are: {names(config)}."
    owner = f"{section}={config['choices'][section]}" if section in config["choices"] else section
    return (
        f"Cannot apply {line}. The settings of {owner} are: {names(config[section])}. "
        "Put + before a key only to add one that is not in this list."
    )


def _bare(key: str) -> str:
    return key.lstrip("+~")


def _plain(config: DictConfig) -> Config:
    return cast(Config, OmegaConf.to_container(config))


def _without(config: Config, group: str) -> Config:
    return config | {group: None, "choices": config["choices"] | {group: None}}
