"""`fsbench report`: from stored runs to a folder, which is also attached to MLflow."""

from fsbench.analysis import write_report
from fsbench.analysis.report.folder import report_files
from fsbench.errors import InputError
from fsbench.record import Record
from fsbench.tracking.cells import read_runs
from fsbench.tracking.outbox import Outbox
from fsbench.tracking.store import Store

from .console import console
from .grid import Config
from .settings import CommandSettings


def build_report(grid: list[Config]) -> int:
    settings = CommandSettings(**grid[0])
    store = Store(settings.tracking.uri, settings.tracking.experiment)
    Outbox(store).deliver()  # what an interrupted sweep left
    runs = read_runs(store, settings.sweep)
    if runs.empty:
        raise InputError(
            f"The experiment '{store.experiment.name}' has no benchmark runs. Use `fsbench run` first."
        )
    output, title = settings.output_folder(), settings.sweep or store.experiment.name
    for sentence in write_report(runs, output, title=title, alpha=settings.alpha):
        console.print(sentence)
    record = Record(f"report {title}", "report", {"alpha": str(settings.alpha)}, {}, {}, kind="report")
    store.write(record, {name: output / name for name in report_files(output)})
    console.print(f"\nWritten to {output / 'index.html'}, and attached to the MLflow run 'report {title}'.")
    return 0
