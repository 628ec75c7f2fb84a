"""What a sweep costs beside the work it cannot avoid. Prints the sweep figures of docs/speed.md."""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

FILTERS = "fs=gini,relieff,spec,cmim,mrmr,jmi,rfs,cfs subset.value=0.5,0.6,0.7,0.8,0.9 preprocess=binned"
FSBENCH = [sys.executable, "-m", "fsbench", "run"]
STOCK = [sys.executable, str(Path(__file__).with_name("stock_hydra.py").resolve()), "-m"]


def run(command: list[str], settings: str, folder: str) -> tuple[float, float]:
    """Seconds, and peak megabytes of the largest process."""
    start = perf_counter()
    process = subprocess.Popen([*command, *settings.split()], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, settings
    return perf_counter() - start, usage.ru_maxrss / 1024


def fresh(command: list[str], settings: str) -> float:
    with TemporaryDirectory() as folder:
        return run(command, settings, folder)[0]


def against_stock(settings: str) -> None:
    ours, stock = fresh(FSBENCH, f"{settings} workers=1"), fresh(STOCK, settings)
    two = fresh(FSBENCH, f"{settings} workers=2")
    print(
        f"{settings}\n  stock {stock:.1f} s, one worker {ours:.1f} s ({stock / ours:.1f}×), "
        f"two {two:.1f} s ({ours / two:.2f}×)"
    )


def small(datasets: str) -> None:
    against_stock(f"{FILTERS} {datasets} classifier=nb,knn,lda")


def mlp(datasets: str) -> None:
    against_stock(f"{FILTERS} {datasets} classifier=multinomial_nb,knn,lda,mlp folds=3")


def overhead(_: str) -> None:
    """Cells with next to no work in them, so that all the time is overhead."""
    for seeds in (5, 50):
        sizes = ",".join(str(step / 100) for step in range(1, 101))
        settings = (
            f"dataset=wine fs=mi classifier=none subset=fraction subset.value={sizes} seed=range({seeds})"
        )
        with TemporaryDirectory() as folder:
            start_up, _ = run(FSBENCH, "dataset=wine classifier=none tracking.experiment=other", folder)
            start_up, _ = run(
                FSBENCH, "dataset=wine classifier=none tracking.experiment=other seed=1", folder
            )
            seconds, megabytes = run(FSBENCH, f"{settings} workers=1", folder)
            again, _ = run(FSBENCH, settings, folder)
        per_cell = (seconds - start_up) / (100 * seeds)
        print(f"{100 * seeds} cells: {1000 * per_cell:.1f} ms each, {megabytes:.0f} MB, rerun {again:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (small, mlp, overhead)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--datasets", default="dataset=wine,breast_cancer", help="overrides that name the datasets"
    )
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.datasets)
