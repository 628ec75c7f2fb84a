import subprocess
import sys
import tomllib

import yaml
from commands import ROOT, stored


def test_conda_yaml_lists_the_dependencies_of_pyproject():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert yaml.safe_load((ROOT / "conda.yaml").read_text())["dependencies"][-1]["pip"] == declared


def test_mlflow_run_passes_overrides_and_nests_the_cells(fsbench, launch_folder, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{launch_folder}/mlflow.db")
    monkeypatch.setenv("PATH", sys.executable.rpartition("/")[0], prepend=":")
    options = ["--env-manager", "local", "--experiment-name", "team"]
    options += ["-P", "classifier=nb", "-P", "folds=2", "-P", "subset.value=0.5"]
    subprocess.run([sys.executable, "-m", "mlflow", "run", ROOT, *options], check=True, capture_output=True)
    *cells, parent = stored("team")
    assert sorted(run.info.run_name for run in cells) == [
        f"{fs} k=11 nb straight_line" for fs in ("cfs", "mrmr")
    ]
    assert {run.data.tags["mlflow.parentRunId"] for run in cells} == {parent.info.run_id}
