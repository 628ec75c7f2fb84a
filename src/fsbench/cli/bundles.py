"""`fsbench export` and `fsbench import`: results out of one store and into another."""

import re
import shlex

from fsbench.errors import InputError
from fsbench.experiment.settings import CommandSettings, Config
from fsbench.experiment.study import write_study
from fsbench.methods.sections import builtin_names
from fsbench.record import library_versions
from fsbench.tracking.bundle import Bundle, write_bundle
from fsbench.tracking.cells import current_runs
from fsbench.tracking.privacy import without_private
from fsbench.tracking.store import Store
from fsbench.tracking.sweeps import sweep_label

from .console import say


def export_bundle(grid: list[Config]) -> int:
    """Write the chosen runs as a bundle.

    Parameters
    ----------
    grid : list of dict

    Returns
    -------
    int
        The exit status.
    """
    from .filters import chosen_runs  # which needs the statistics' libraries, as importing does not

    folder = CommandSettings.of(grid[0]).output_folder()
    store, table, _ = chosen_runs(grid[0])
    chosen = set(table["run_id"])
    runs = [run for run in current_runs(store) if run.run_id in chosen]
    records = without_private(store.records(runs, details=True))
    study = sweep_label(folder.name)
    if not re.match("[A-Za-z]", study) or study in builtin_names("study"):
        study = f"bundle_{study}"
    text, n_left_out = write_study(records)
    write_bundle(folder, records, study, text)
    say(f"Exported {len(records):,} runs to {folder}. Others can use them with:")
    say("  " + shlex.join(["fsbench", "import", f"path={folder.name}"]))
    if n_left_out < len(records):
        say("  " + shlex.join(["fsbench", "run", "--config-dir", folder.name, f"study={study}"]))
    if n_left_out:
        say(f"The study leaves out {n_left_out:,} cells made from Python objects, or with no cell.json.")
    return 0


def import_bundle(grid: list[Config]) -> int:
    """Add the runs of a bundle that the store lacks.

    Parameters
    ----------
    grid : list of dict

    Returns
    -------
    int
        The exit status.
    """
    settings = CommandSettings.of(grid[0])
    if not settings.path:
        raise InputError("Give the bundle's folder as path=.")
    bundle = Bundle(settings.path)
    if settings.dry_run:
        say(f"Dry run: {bundle.folder} is a sound bundle of {bundle.n_runs:,} runs.")
        return 0
    store = Store(settings.tracking.uri, settings.tracking.experiment, create=True)
    added = bundle.add_to(store)
    say(f"{added:,} runs imported, {bundle.n_runs - added:,} already stored.")
    say(f"Stored in {store.location}, experiment {store.experiment.name}, as study={bundle.manifest.study}.")
    if others := [
        f"{name} {' and '.join(bundle.manifest.versions[name])} (here {version})"
        for name, version in library_versions().items()
        if version not in bundle.manifest.versions.get(name, [version])
    ]:
        say(f"They were computed with {', '.join(others)}. Reports use them; `run` may not reuse them.")
    return 0
