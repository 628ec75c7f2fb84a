import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from commands import Outcome
from hypothesis import settings

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
for variable in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_ID", "MLFLOW_EXPERIMENT_NAME", "MLFLOW_RUN_ID"):
    os.environ.pop(variable, None)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of other people's data, which the project cannot ship."""
    if "FSBENCH_TEST_DATA" not in os.environ:
        pytest.skip("FSBENCH_TEST_DATA is not set")
    return Path(os.environ["FSBENCH_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    from fsbench.tracking.client import connect
    from fsbench.tracking.location import Location

    location = Location.resolve(f"sqlite:///{tmp_path_factory.mktemp('store')}/mlflow.db")
    connect(location, create=True)
    return location.database


@pytest.fixture
def launch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
    return tmp_path


@pytest.fixture
def fsbench(launch_folder, empty_database, monkeypatch, capsys):
    """Runs a command line in this process, in a folder with an empty store."""
    from fsbench.cli import main

    shutil.copy(empty_database, launch_folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "argv", ["fsbench"])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(line):
        with pytest.raises(SystemExit) as exit_:
            main(shlex.split(line))
        # Forget the user's modules, as a new process would.
        for path in launch_folder.glob("*.py"):
            sys.modules.pop(path.stem, None)
        sys.path_importer_cache.pop(str(launch_folder), None)
        status, text = exit_.value.code, "".join(capsys.readouterr())
        return Outcome(1, text + status) if isinstance(status, str) else Outcome(status, text)

    return run
