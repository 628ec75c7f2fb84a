"""`fsbench report`: from stored runs to a folder, which is also attached to MLflow."""

from fsbench.analysis import write_report
from fsbench.evaluation.metrics import DEFAULT_METRIC
from fsbench.experiment.metric import metric_name
from fsbench.experiment.settings import CommandSettings, Config
from fsbench.record import Record
from fsbench.report.folder import report_files

from .console import say
from .filters import chosen_runs


def build_report(grid: list[Config]) -> int:
    """Report on the stored runs that the command line chooses.

    Parameters
    ----------
    grid : list of dict
        The composed config, with the chosen settings under `filters`.

    Returns
    -------
    int
        The exit status.
    """
    settings = CommandSettings.of(grid[0])
    store, runs, title = chosen_runs(grid[0])
    output, metric = settings.output_folder(), settings.metric
    if metric is not None and not (isinstance(metric, dict) and metric.keys() & DEFAULT_METRIC.keys()):
        metric = metric_name(metric)  # a study names its scorer as `fsbench run` takes it
    options = {"alpha": settings.alpha, "metric": metric, "control": settings.control}
    say(*write_report(runs, output, title=title, names=settings.names, **options))
    params = {key: str(value) for key, value in options.items() if value}
    record = Record(f"report {title}", params=params, kind="report")
    store.write(record, {name: output / name for name in report_files(output)})
    say(f"\nWritten to {output / 'index.html'}, and attached to the MLflow run 'report {title}'.")
    return 0
