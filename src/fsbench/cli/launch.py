"""From a command line, through Hydra, to a grid of configs."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import hydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from fsbench import CONF
from fsbench.errors import InputError
from fsbench.experiment.settings import SECTIONS, CellSettings, Config, check_grid
from fsbench.record import Record
from fsbench.tracking.location import hide_passwords
from fsbench.tracking.privacy import without_secrets

from .grid import BOOKKEEPING, NO_LAUNCHER
from .overrides import override_values

HELP = """{header}

Choices (key=a,b sweeps over both):
$APP_CONFIG_GROUPS
Settings and their defaults:
$CONFIG
--config-dir DIR adds your own choices; --cfg job shows the config that your settings give."""
_LONG_FLAGS = {
    **{"-h": "--help", "-c": "--cfg", "-p": "--package", "-i": "--info", "-sc": "--shell-completion"},
    **{"-r": "--run", "-m": "--multirun", "-cp": "--config-path", "-cn": "--config-name"},
    "-cd": "--config-dir",
}
_WITH_A_VALUE = {
    *("--cfg", "--package", "--config-path", "--config-name", "--config-dir", "--experimental-rerun")
}
_HYDRA_FLAGS = {*_LONG_FLAGS.values(), *_WITH_A_VALUE, "--hydra-help", "--version", "--resolve"}
_INSPECTING = {"--help", "--cfg", "--info", "--shell-completion"}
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
    _make_importable(flags.get("--config-dir"))
    if shows_config := flags.get("--cfg") == "job":  # Hydra's own would not see what the sweeper applies
        del flags["--cfg"]
        flags.pop("--resolve", None)
    filters = [line for line in overrides if reads_runs and _OF_A_CELL.match(line)]
    overrides = [line for line in overrides if line not in filters]
    # Hydra would try `fs.n_neighbors=3` on the default selector when `fs` is swept, so the sweeper applies
    # all overrides but Hydra's own.
    for_hydra = [line for line in overrides if line.lstrip("+~").startswith(("hydra.", "hydra/"))]
    for_sweeper = [line for line in overrides if line not in for_hydra]
    if inspecting := _INSPECTING & flags.keys():
        for_hydra += for_sweeper
    if "--help" in flags:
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
    sys.argv = [
        sys.argv[0],
        *for_hydra,
        *(f"{flag}={value}" if value else flag for flag, value in flags.items()),
    ]
    try:
        with _passwords_hidden() if inspecting else nullcontext():
            task()
    except MissingConfigException as error:
        name = str(error.missing_cfg_file).replace("/", "=", 1)
        message = f"There is no {name}. Choose from: {', '.join(error.options or [])}."
        raise InputError(NO_LAUNCHER if name.startswith("hydra=launcher") else message) from error
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise InputError(str(error).split("\nConfig search path:")[0].strip()) from error
    if shows_config:
        _print_config(grid, flags.get("--package"))
    if shows_config or not grid:
        sys.exit(0)
    check_grid(grid)
    if reads_runs:
        grid[0]["filters"] = override_values(filters)
    return grid


def _split(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """Return Hydra's flags with their values, and the overrides. `mlflow run` writes these as --key value."""
    flags, overrides, words = {}, [], iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        name = _LONG_FLAGS.get(name, name)
        if name.startswith("--") and name not in _HYDRA_FLAGS:
            overrides.append(word[2:] if equals else f"{word[2:]}={next(words, '')}")
        elif name.startswith("-"):
            flags[name] = next(words, "") if name in _WITH_A_VALUE and not equals else value
        elif flags.get("--info") == "" and not equals:  # its value is optional
            flags["--info"] = word
        else:
            overrides.append(word)
    return flags, overrides


@contextmanager
def _passwords_hidden() -> Iterator[None]:
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            yield
    finally:
        print(hide_passwords(printed.getvalue()), end="")


def _print_config(grid: list[Config], package: str | None) -> None:
    shown: Any = {key: value for key, value in grid[0].items() if key not in BOOKKEEPING}
    shown = without_secrets(Record("", details={"config": shown})).details["config"]
    for key in package.split(".") if package and package != "_global_" else []:
        if not isinstance(shown, dict) or key not in shown:
            raise InputError(f"--package: there is no setting {package}.")
        shown = shown[key]
    if len(grid) > 1:
        print(f"# The first of {len(grid):,} combinations")
    print(OmegaConf.to_yaml(shown).rstrip() if isinstance(shown, dict) else shown)


def _make_importable(config_dir: str | None) -> None:
    """Users' modules may lie in the launch folder, in their config folder or beside it."""
    sys.path.append(str(Path.cwd()))
    if not config_dir:
        return
    folder = Path(config_dir).resolve()
    sys.path += [str(folder), str(folder.parent)]
    for path in folder.glob("*/*.yaml"):
        if folder != CONF and (CONF / path.relative_to(folder)).exists():
            raise InputError(
                f"{path} has the name of a built-in choice, which would be used instead. Rename it."
            )
