"""`fsbench report`: from stored runs to a folder, which is also attached to MLflow."""


from fsbench.analysis import write_report
from fsbench.experiment.settings import CommandSettings, Config
from fsbench.record import Record
from fsbench.report.folder import report_files

from .console import console
from .filters import chosen_runs


def build_report(grid: list[Config]) -> int:
    settings = CommandSettings.of(grid[0])
    store, runs, title = chosen_runs(grid[0])
    output = settings.output_folder()
    for sentence in write_report(runs, output, title=title, alpha=settings.alpha):
        console.print(sentence)
    record = Record(f"report {title}", params={"alpha": str(settings.alpha)}, kind="report")
    store.write(record, {name: output / name for name in report_files(output)})
    console.print(f"\nWritten to {output / 'index.html'}, and attached to the MLflow run 'report {title}'.")
    return 0
