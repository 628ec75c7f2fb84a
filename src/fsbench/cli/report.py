"""`fsbench report`: from stored runs to a folder, which is also attached to MLflow."""

from typing import Any

from fsbench.analysis import write_report
from fsbench.analysis.scores import MetricChoice
from fsbench.evaluation.metrics import DEFAULT_METRIC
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
    output, metric = settings.output_folder(), _metric_names(settings.metric)
    options: dict[str, Any] = {"alpha": settings.alpha, "metric": metric, "control": settings.control}
    say(*write_report(runs, output, title=title, names=settings.names, **options))
    params = {key: str(value) for key, value in options.items() if value}
    record = Record(f"report {title}", params=params, kind="report")
    store.write(record, {name: output / name for name in report_files(output)})
    say(f"\nWritten to {output / 'index.html'}, and attached to the MLflow run 'report {title}'.")
    return 0


def _metric_names(metric: Any) -> MetricChoice:
    """A study may give scorers as `fsbench run` takes them; the runs hold them under their names."""
    if metric is None or str(metric).isidentifier():
        return metric
    from fsbench.experiment.metric import metric_for, metric_name  # imports scikit-learn

    by_task = {task: metric_for(metric, task) for task in DEFAULT_METRIC}
    if by_task["binary"] is metric:
        return metric_name(metric)
    return {task: metric_name(own) for task, own in by_task.items() if own is not None}
