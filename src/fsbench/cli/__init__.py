"""The commands. Each imports its libraries only when it runs, so that help and typos answer at once."""

import os
import signal
import sys
import warnings
from typing import NamedTuple, NoReturn

from fsbench import __version__
from fsbench.errors import InputError


class Command(NamedTuple):
    function: str
    config: str
    summary: str
    example: str


COMMANDS = {
    "run": Command(
        "run_sweep",
        "config",
        "Benchmark selectors and log one MLflow run per combination.",
        "-m fs=mrmr,cfs classifier=lda,mlp",
    ),
    "report": Command(
        "build_report",
        "report",
        "Turn stored runs into verdicts, figures and tables.",
        "fs=mrmr,cfs subset.value=0.7  (only those runs; by default, all)",
    ),
    "recommend": Command(
        "recommend_columns",
        "recommend",
        "Choose a selector, a size and the columns for one table.",
        "dataset=file dataset.path=table.csv dataset.target=label",
    ),
    "datasets": Command(
        "list_datasets", "config", "List or export what a source yields.", "dataset=synthetic"
    ),
    "check": Command("check_selectors", "config", "Test a selector against the contract.", "fs=mrmr"),
    "ui": Command("open_ui", "ui", "Open the store in the MLflow UI.", ""),
}


def main(arguments: list[str] | None = None) -> NoReturn:
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name == "--version":
        print(f"fsbench {__version__}")
        sys.exit(0)
    if name not in COMMANDS:
        print("usage: fsbench COMMAND [key=value ...]\n")
        print(*(f"  {key:10} {command.summary}" for key, command in COMMANDS.items()), sep="\n")
        print("\n`fsbench COMMAND --help` lists the settings and their choices.")
        sys.exit(0 if name in ("-h", "--help") else f"error: there is no command '{name}'.")

    from .launch import launch

    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a batch system's stop is a Ctrl-C
    command = COMMANDS[name]
    header = f"{command.summary}\nExample: fsbench {name} {command.example}"
    try:
        with warnings.catch_warnings(action=None if sys.warnoptions else "ignore"):
            function = f"{__name__}.{name}.{command.function}"
            traits = {"uses_workers": name in ("run", "recommend"), "reads_runs": name == "report"}
            sys.exit(launch(command.config, header, rest, function, **traits))
    except InputError as error:
        sys.exit(f"error: {error}")
    except BrokenPipeError:  # as in `fsbench run --help | head`
        os._exit(1)
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(130)
