import subprocess
import sys
import tempfile
from pathlib import Path

from fsbench.scratch import remove_abandoned_folders, temporary_folder

KILLED = """
import os, pathlib
from fsbench.scratch import temporary_folder
with temporary_folder() as folder:
    pathlib.Path(folder, "table.csv").touch()
    os._exit(9)
"""


def test_only_the_folders_of_dead_processes_are_removed(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    subprocess.run([sys.executable, "-c", KILLED], check=False)
    assert len(list(scratch.glob("*/table.csv"))) == 1
    (elsewhere := scratch / "fsbench-another.machine-999999999-abc").mkdir()
    with temporary_folder() as own:
        remove_abandoned_folders()
        assert set(scratch.iterdir()) == {Path(own), elsewhere}
