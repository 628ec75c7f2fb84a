"""The commands. Each imports its libraries only when it runs, so that help and typos answer at once."""

import codecs
import io
import os
import signal
import sys
import warnings
from typing import NamedTuple, NoReturn

from fsbench import __version__
from fsbench.errors import InputError
from fsbench.memory import import_and_freeze_gc


class Command(NamedTuple):
    """A command of the program.

    Attributes
    ----------
    function : str
        The path, within this package, of the function that is given the grid.
    config : str
        The name of its root config.
    summary, example : str
    reads_runs : bool
        Whether a cell's settings choose among stored runs.
    """

    function: str
    config: str
    summary: str
    example: str
    reads_runs: bool = False


COMMANDS = {
    "run": Command(
        "run.run",
        "config",
        "Benchmark selectors and log one MLflow run per combination.",
        "-m fs=mrmr,cfs classifier=lda,mlp",
    ),
    "report": Command(
        "report.build_report",
        "report",
        "Turn stored runs into verdicts, figures and tables.",
        "fs=mrmr,cfs subset.value=0.7  (only those runs; by default, all)",
        reads_runs=True,
    ),
    "recommend": Command(
        "recommend.recommend_columns",
        "recommend",
        "Choose a selector, a size and the columns for one table.",
        "dataset=file dataset.path=table.csv dataset.target=label",
    ),
    "datasets": Command(
        "datasets.list_datasets", "config", "List or export what a source yields.", "dataset=synthetic"
    ),
    "check": Command("check.check_selectors", "config", "Test a selector against the contract.", "fs=mrmr"),
    "export": Command(
        "bundles.export_bundle",
        "export",
        "Write stored runs as a bundle that others can import and rerun.",
        "output=paper study=filter_impact  (only those runs; by default, all)",
        reads_runs=True,
    ),
    "import": Command("bundles.import_bundle", "import", "Add a bundle's runs to the store.", "path=paper"),
    "ui": Command("ui.open_ui", "ui", "Open the store in the MLflow UI.", ""),
}


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run a command line, by default this process's, and exit with its status.

    Parameters
    ----------
    arguments : list of str, optional
    """
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name == "--version":
        print(f"fsbench {__version__}")
        sys.exit(0)
    if name not in COMMANDS:
        print("usage: fsbench COMMAND [key=value ...]\n")
        print(*(f"  {key:10} {command.summary}" for key, command in COMMANDS.items()), sep="\n")
        print("\n`fsbench COMMAND --help` lists the settings and their choices.")
        sys.exit(0 if name in ("-h", "--help") else f"error: there is no command '{name}'.")

    from fsbench.tracking.location import hide_passwords

    from .launch import read_command_line

    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a batch system's stop is a Ctrl-C
    _print_in_any_encoding()
    command = COMMANDS[name]
    header = f"{command.summary}\nExample: fsbench {name} {command.example}"
    try:
        with warnings.catch_warnings(action=None if sys.warnoptions else "ignore"):
            grid = read_command_line(command.config, header, rest, reads_runs=command.reads_runs)
            module, _, function = f"{__name__}.{command.function}".rpartition(".")
            sys.exit(getattr(import_and_freeze_gc(module), function)(grid))
    except InputError as error:
        sys.exit(f"error: {hide_passwords(str(error))}")
    except BrokenPipeError:  # as in `fsbench run --help | head`
        os._exit(1)
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(130)


def _print_in_any_encoding() -> None:
    """Redirected output may be in cp1252, say, which lacks the minus sign or a user's names."""

    def substitute(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        text = error.object[error.start : error.end].replace("−", "-")
        return text.encode("ascii", "backslashreplace").decode(), error.end

    codecs.register_error("fsbench", substitute)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="fsbench")
