"""Kills a sweep at random moments, lets it finish, and compares the store with an unbroken sweep's."""

import os
import random
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from mlflow import MlflowClient
from sklearn.datasets import load_breast_cancer

SWEEP = "dataset=file dataset.path=../table.csv.gz fs=mi,mrmr,cmim,relieff classifier=nb,lda,knn"
SWEEP += " subset.value=0.3,0.5,0.7,0.9 seed=0,1,2,3 folds=4 workers=2"
WHILE_STARTING, WHILE_STORING = 3, 7  # kills


def start(folder: Path) -> psutil.Popen:
    (folder / "tmp").mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "fsbench", "run", *SWEEP.split()]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return psutil.Popen(command, cwd=folder, env=os.environ | {"TMPDIR": str(folder / "tmp")}, **quiet)


def findings(folder: Path) -> list[tuple]:
    client = MlflowClient(f"sqlite:///{folder}/mlflow.db")
    runs = client.search_runs([each.experiment_id for each in client.search_experiments()])
    return sorted((run.info.run_name, run.info.status, run.data.metrics.get("log_loss")) for run in runs)


def n_stored(folder: Path) -> int:
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"file:{folder}/mlflow.db?mode=ro", uri=True)) as database,
    ):
        return database.execute("SELECT count(*) FROM runs").fetchone()[0]
    return 0


def files(folder: Path) -> Counter[str]:
    """By suffix, since some names hold a time."""
    return Counter(path.suffix for path in folder.rglob("*") if path.is_file())


if __name__ == "__main__":
    rng, children = random.Random(), []
    with TemporaryDirectory() as root:
        load_breast_cancer(as_frame=True).frame.to_csv(Path(root, "table.csv.gz"), index=False)
        unbroken, broken = Path(root, "unbroken"), Path(root, "broken")
        assert start(unbroken).wait() == 0
        for is_early in [True] * WHILE_STARTING + [False] * WHILE_STORING:
            driver, before = start(broken), n_stored(broken)
            while not is_early and n_stored(broken) == before and driver.poll() is None:
                time.sleep(0.02)
            time.sleep(rng.uniform(1, 5) if is_early else rng.uniform(0, 0.3))
            with suppress(psutil.NoSuchProcess):
                children += driver.children(recursive=True)
                driver.kill()
            print(f"Exit status {driver.wait()}, with {n_stored(broken)} runs stored")
        assert start(broken).wait() == 0
        print(f"{n_stored(broken)} runs. Equal to the unbroken ones:", findings(broken) == findings(unbroken))
        print("Files left behind:", dict(files(broken) - files(unbroken)))
        print("Processes left behind:", psutil.wait_procs(children, timeout=5)[1])
