"""From a command line, through Hydra, to a grid of configs."""

import os
import re
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import hydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from fsbench import CONF
from fsbench.errors import InputError
from fsbench.experiment.settings import SECTIONS, CellSettings, Config, check_grid

from .grid import NO_LAUNCHER
from .overrides import override_values

HELP = """{header}

Choices (key=a,b sweeps over both):
$APP_CONFIG_GROUPS
Settings and their defaults:
$CONFIG
--config-dir DIR adds your own choices; --cfg job shows the config that your settings give."""
_HYDRA_FLAG = re.compile(
    r"--(help|hydra-help|version|cfg|resolve|package|run|multirun|shell-completion|info"
    r"|config-(path|name|dir)|experimental-rerun)(=|$)"
)
_INSPECTING = re.compile(r"(-h|--help|-c|--cfg|-i|--info|-sc|--shell-completion)(=|$)")
_OF_A_CELL = re.compile(rf"\+*({'|'.join(['study', *SECTIONS, *CellSettings.model_fields])})[.=]")
_OF_A_STUDYS_REPORT = ("metric", "control", "names")


def read_command_line(
    config_name: str, header: str, arguments: list[str], *, reads_runs: bool
) -> list[Config]:
    """Return the grid of configs that the arguments describe, or exit after showing help or a config.

    Parameters
    ----------
    config_name : str
        The command's root config.
    header : str
        The start of its help.
    arguments : list of str
    reads_runs : bool
        Whether a cell's settings choose among stored runs. They then go under ``filters``.

    Returns
    -------
    list of dict
    """
    flags, overrides = _split(arguments)
    filters = [line for line in overrides if reads_runs and _OF_A_CELL.match(line)]
    overrides = [line for line in overrides if line not in filters]
    # Hydra would try `fs.n_neighbors=3` on the default selector when `fs` is swept, so the sweeper applies
    # all overrides but Hydra's own.
    for_hydra = [line for line in overrides if line.lstrip("+~").startswith(("hydra.", "hydra/"))]
    for_sweeper = [line for line in overrides if line not in for_hydra]
    if any(map(_INSPECTING.match, flags)):
        for_hydra += for_sweeper
    if {"-h", "--help"} & set(flags):
        template = QuotedString(HELP.format(header=header), Quote.single)
        for_hydra.append(f"hydra.help.template={template.with_quotes()}")
    grid: list[Config] = []

    @hydra.main(config_path=str(CONF), config_name=config_name, version_base="1.3")
    def task(compose: Callable[..., list[Config]]) -> None:
        if not callable(compose):
            raise InputError("fsbench needs its own sweeper. Leave hydra.mode and hydra/sweeper as they are.")
        grid.extend(compose(*for_sweeper))
        for study in (line for line in filters if line.startswith("study=")):
            with suppress(MissingConfigException):  # its runs can be reported without its file
                config = compose(*for_sweeper, study)[0]
                grid[0] |= {key: config[key] for key in _OF_A_STUDYS_REPORT}

    os.environ["HYDRA_FULL_ERROR"] = "1"  # raise, rather than print a traceback
    sys.argv = [sys.argv[0], *for_hydra, *flags]
    try:
        task()
    except MissingConfigException as error:
        name = str(error.missing_cfg_file).replace("/", "=", 1)
        message = f"There is no {name}. Choose from: {', '.join(error.options or [])}."
        raise InputError(NO_LAUNCHER if name.startswith("hydra=launcher") else message) from error
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise InputError(str(error).split("\nConfig search path:")[0].strip()) from error
    if not grid:
        sys.exit(0)
    check_grid(grid)
    if reads_runs:
        grid[0]["filters"] = override_values(filters)
    return grid


def _split(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Return Hydra's flags with their values, and the overrides. `mlflow run` writes these as --key value."""
    flags, overrides, words = [], [], iter(arguments)
    for word in words:
        if word.startswith("--") and not _HYDRA_FLAG.match(word):
            overrides.append(word[2:] if "=" in word else f"{word[2:]}={next(words, '')}")
        elif word.startswith("-"):
            takes_value = re.fullmatch(r"--(cfg|package|config-\w+|experimental-rerun)|-(c|p|c[pnd])", word)
            flags += [word, next(words, "")] if takes_value else [word]
        else:
            (flags if flags[-1:] in (["-i"], ["--info"]) and "=" not in word else overrides).append(word)
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config-dir", "-cd")
    _make_importable(parser.parse_known_args([flag for flag in flags if flag != "-c"])[0].config_dir)
    return flags, overrides


def _make_importable(config_dir: str | None) -> None:
    """Users' modules may lie in the launch folder, in their config folder or beside it."""
    sys.path.append(str(Path.cwd()))
    if config_dir is None:
        return
    folder = Path(config_dir).resolve()
    sys.path += [str(folder), str(folder.parent)]
    for path in folder.glob("*/*.yaml"):
        if folder != CONF and (CONF / path.relative_to(folder)).exists():
            raise InputError(
                f"{path} has the name of a built-in choice, which would be used instead. Rename it."
            )
