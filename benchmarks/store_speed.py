"""What a SQLite store costs: writing a run, reading 4,800, and a one-cell command beside 20,000 runs.

    python benchmarks/store_speed.py

Times are CPU seconds of this process and its children.
"""

import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas  # noqa: F401  so that importing it is not timed

from fsbench.record import Record
from fsbench.tracking.cells import read_runs
from fsbench.tracking.store import Store
from fsbench.tracking.sweeps import Sweep

WRITTEN = 200
ROUNDS = 5


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    """Time one call."""

    def used() -> float:
        return sum(
            sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )

    before = used()
    work(*arguments)
    return used() - before


def made_up(number: int, n_features: int) -> Record:
    """Make a record as large as a real one with ten folds and the default subset size."""
    rng, k = np.random.default_rng(number), round(n_features**0.7)
    candidates = rng.choice(n_features, 2 * k, replace=False)
    return Record(
        f"cell {number}",
        f"key{number}",
        (f"path{number}", f"content{number}"),
        {"dataset": f"table {number % 30}", **{f"fs.option_{i}": str(i) for i in range(25)}},
        {f"metric_{i}": rng.random() for i in range(35)},
        {"fingerprint": str(number % 30), "machine": "laptop", "task": "binary", "split": "stratified"},
        {f"metric_{i}": rng.random(10).tolist() for i in range(19)},
        [[f"column {j}" for j in rng.choice(candidates, k, replace=False)] for _ in range(10)],
    )


def write(store: Store, records: list[Record]) -> None:
    """Store records as a sweep does, through the outbox."""
    with Sweep(store, "benchmark") as sweep:
        for record in records:
            sweep.put(record)


def multiply(database: Path, total: int) -> None:
    """Copy the runs in bulk, under new ids and keys, until there are ``total``."""
    changed = {
        "run_uuid": "run_uuid || n",
        "value": "iif(key GLOB 'fsbench.[is][dl]*', value || '-' || n, value)",  # identity and slot
    }
    with closing(sqlite3.connect(database)) as connection, connection:
        (present,) = connection.execute("SELECT count(*) FROM runs").fetchone()
        copies = ", ".join(f"({n})" for n in range(1, total // present))
        for table in ("runs", "params", "tags", "metrics", "latest_metrics"):
            columns = [
                changed.get(row[1], row[1]) for row in connection.execute(f"PRAGMA table_info({table})")
            ]
            select = f"SELECT {', '.join(columns)} FROM {table}, copies"
            connection.execute(f"WITH copies(n) AS (VALUES {copies}) INSERT INTO {table} {select}")


def run_one_cell(folder: Path, seed: int) -> None:
    """Run a cell that the store lacks."""
    line = f"-m fsbench run dataset=wine fs=mi classifier=nb seed={seed}"
    subprocess.run([sys.executable, *line.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def main(root: Path) -> None:
    """Print the figures."""

    def store_in(name: str) -> Store:
        shutil.copytree(root / "empty", root / name)
        return Store(f"sqlite:///{root}/{name}/mlflow.db")

    Store(f"sqlite:///{root}/empty/mlflow.db", create=True)
    for n_features, n_runs in ((60_000, WRITTEN // 10), (500, WRITTEN)):
        store, records = store_in(str(n_features)), [made_up(i, n_features) for i in range(n_runs)]
        writing, reading = cpu_seconds(write, store, records), cpu_seconds(read_runs, store)
        each = f"{1000 * writing / n_runs:.1f} ms to store, {1000 * reading / n_runs:.1f} ms to read"
        print(f"A run on {n_features:,} columns: {each}")
    large = shutil.copytree(root / "500", root / "large")
    multiply(root / "500/mlflow.db", 4800)
    print(f"read_runs on 4,800 runs: {cpu_seconds(read_runs, store):.2f} s")

    multiply(large / "mlflow.db", 20_000)
    times = [
        [cpu_seconds(run_one_cell, each, seed) for each in (root / "empty", large)] for seed in range(ROUNDS)
    ]
    on_empty, on_large = map(median, zip(*times, strict=True))
    print(f"One cell: {on_empty:.2f} s on an empty store, {on_large:.2f} s on 20,000 runs")


if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
