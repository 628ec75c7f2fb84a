"""Which stored runs a command line asks for."""

import pandas as pd

from fsbench.analysis.names import as_text
from fsbench.errors import InputError
from fsbench.experiment.settings import CommandSettings, Config
from fsbench.report.wording import listed
from fsbench.tracking.cells import read_runs
from fsbench.tracking.outbox import Outbox
from fsbench.tracking.store import Store
from fsbench.tracking.sweeps import sweep_label

from .console import say


def chosen_runs(config: Config) -> tuple[Store, pd.DataFrame, str]:
    """Read the runs that ``sweep`` and the filters choose.

    Parameters
    ----------
    config : dict

    Returns
    -------
    store : Store
    runs : pandas.DataFrame
    title : str
    """
    settings, filters = CommandSettings.of(config), dict(config["filters"])
    sweeps = [sweep_label(str(study)) for study in filters.pop("study", [])]
    sweeps += [settings.sweep] if settings.sweep else []
    store = Store(settings.tracking.uri, settings.tracking.experiment)
    Outbox(store, say).deliver()  # what an interrupted sweep left
    runs = read_runs(store, *sweeps)
    if runs.empty:
        raise InputError(
            f"The experiment '{store.experiment.name}' has no benchmark runs. Use `fsbench run` first."
        )
    title = listed(sweeps) or store.experiment.name
    for key, values in filters.items():
        runs = _only(runs, key, values)
        title += f", {key}={','.join(map(str, values))}"
    return store, runs, title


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
    chosen = runs[key].isna() | runs[key].map(_comparable).isin(wanted)
    if key in ("dataset", "dataset.path"):  # the same content may have been run under a former name
        chosen |= runs["fingerprint"].isin(runs.loc[chosen, "fingerprint"].dropna())
    return runs[chosen]


def _comparable(value: object) -> float | str:
    """MLflow stores settings as text, in which 1 and 1.0 differ."""
    try:
        return float(str(value))
    except ValueError:
        return str(value)
