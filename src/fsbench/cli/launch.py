"""From a command line, through Hydra, to a command's function."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

import hydra
from hydra._internal.utils import get_args_parser
from hydra.errors import HydraException, MissingConfigException
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from fsbench import CONF
from fsbench.errors import InputError
from fsbench.imports import import_for_good

from .grid import Config, override_values
from .settings import CellSettings, CommandSettings, check_grid

HELP = """{header}

Choices (key=a,b sweeps over both):
$APP_CONFIG_GROUPS
Settings and their defaults:
$CONFIG
--config-dir DIR adds your own choices; --cfg job shows the config that your settings give."""
_OF_A_CELL = re.compile(
    rf"\+*({'|'.join(['study', 'dataset', 'fs', 'classifier', *CellSettings.model_fields])})[.=]"
)


def launch(
    config_name: str,
    header: str,
    arguments: list[str],
    function: str,
    *,
    uses_workers: bool,
    reads_runs: bool,
) -> int:
    """Call ``function`` with the grid of configs that the arguments describe, and return its exit status.

    For a command that ``reads_runs``, a cell's settings choose among stored runs, and go under ``filters``.
    """
    parser = get_args_parser()
    arguments = _as_overrides(arguments, set(parser._option_string_actions))
    options = parser.parse_intermixed_args(arguments)
    flags = [argument for argument in arguments if argument not in options.overrides]
    _make_importable(options.config_dir)
    filters = [line for line in options.overrides if reads_runs and _OF_A_CELL.match(line)]
    overrides = [line for line in options.overrides if line not in filters]

    # Hydra would try `fs.n_neighbors=3` on the default selector when `fs` is swept, so the sweeper applies
    # the overrides. Only the study must be known before, as it sets the sweeper's axes.
    inspecting = options.help or options.cfg or options.info
    early = [line for line in overrides if inspecting or line.lstrip("+~").startswith(("hydra", "study="))]
    late = [line for line in overrides if not line.lstrip("+~").startswith("hydra")]
    if options.help:
        early.append(f"hydra.help.template='{HELP.format(header=header)}'")
    status = 0

    @hydra.main(config_path=str(CONF), config_name=config_name, version_base="1.3")
    def task(compose: Callable[..., list[Config]]) -> None:
        nonlocal status
        if not callable(compose):
            raise InputError("fsbench needs its own sweeper. Leave hydra.mode and hydra/sweeper as they are.")
        grid = compose(*late)
        check_grid(grid)
        if reads_runs:
            grid[0]["filters"] = override_values(filters)
        settings = CommandSettings(**grid[0])
        if uses_workers and not (settings.dry_run or settings.scheduler):
            from fsbench.sweep.crew import start_early

            start_early(settings.workers, at_most=len(grid) * CellSettings(**grid[0]).folds)
        module, _, name = function.rpartition(".")
        status = getattr(import_for_good(module), name)(grid)

    os.environ["HYDRA_FULL_ERROR"] = "1"  # raise, rather than print a traceback
    sys.argv = [sys.argv[0], *flags, *early]
    try:
        task()
    except MissingConfigException as error:
        name = str(error.missing_cfg_file).replace("/", "=", 1)
        raise InputError(f"There is no {name}. Choose from: {', '.join(error.options or [])}.") from error
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise InputError(str(error).split("\nConfig search path:")[0].strip()) from error
    return status


def _as_overrides(arguments: list[str], hydra_flags: set[str]) -> list[str]:
    """`mlflow run -P key=value` passes `--key value`."""
    words = iter(arguments)
    return [
        f"{word[2:]}={next(words, '')}"
        if word.startswith("--") and word.split("=")[0] not in hydra_flags
        else word
        for word in words
    ]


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
                f"{path} has the name of a built-in option, which would be used instead. Rename it."
            )
