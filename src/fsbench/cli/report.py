"""`fsbench report`: from stored runs to a folder, which is also attached to MLflow."""

import pandas as pd

from fsbench.analysis import write_report
from fsbench.analysis.labels import as_text
from fsbench.errors import InputError
from fsbench.experiment.settings import CommandSettings, Config
from fsbench.record import Record
from fsbench.report.folder import report_files
from fsbench.report.wording import listed
from fsbench.tracking.cells import read_runs
from fsbench.tracking.outbox import Outbox
from fsbench.tracking.store import Store

from .console import console


def build_report(grid: list[Config]) -> int:
    settings, filters = CommandSettings.of(grid[0]), dict(grid[0]["filters"])
    sweeps = [*map(str, filters.pop("study", [])), *filter(None, [settings.sweep])]
    store = Store(settings.tracking.uri, settings.tracking.experiment)
    Outbox(store).deliver()  # what an interrupted sweep left
    runs = read_runs(store, *sweeps)
    if runs.empty:
        raise InputError(
            f"The experiment '{store.experiment.name}' has no benchmark runs. Use `fsbench run` first."
        )
    output, title = settings.output_folder(), listed(sweeps) or store.experiment.name
    for key, values in filters.items():
        runs = _only(runs, key, values)
        title += f", {key}={','.join(map(str, values))}"
    for sentence in write_report(runs, output, title=title, alpha=settings.alpha):
        console.print(sentence)
    record = Record(f"report {title}", params={"alpha": str(settings.alpha)}, kind="report")
    store.write(record, {name: output / name for name in report_files(output)})
    console.print(f"\nWritten to {output / 'index.html'}, and attached to the MLflow run 'report {title}'.")
    return 0


def _only(runs: pd.DataFrame, key: str, values: list) -> pd.DataFrame:
    """Runs without the setting stay, so that choosing one selector's variant keeps the other selectors."""
    if key not in runs or runs[key].isna().all():
        raise InputError(f"No run has the setting {key}. Check its spelling.")
    stored = {_comparable(value): value for value in runs[key].dropna().unique()}
    for value in values:
        if _comparable(value) not in stored:
            choices = listed(sorted(map(as_text, stored.values())), 40)
            raise InputError(f"None of these runs has {key}={value}. They have {choices}.")
    wanted = {_comparable(value) for value in values}
    return runs[runs[key].isna() | runs[key].map(_comparable).isin(wanted)]


def _comparable(value: object) -> float | str:
    """MLflow stores settings as text, in which 1 and 1.0 differ."""
    try:
        return float(str(value))
    except ValueError:
        return str(value)
