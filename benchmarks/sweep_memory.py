"""Peak memory of a sweep over all its processes, above a tiny one's, in multiples of the table's size."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

CASES = {
    "tiny": (300, 20, 1),
    "tall": (400_000, 100, 1),
    "wide": (120, 60_000, 1),
    "folder": (50_000, 100, 20),
}


def peak_bytes(folder: str, overrides: list[str]) -> int:
    """Proportional set size, in which a page that processes share counts once."""
    command = [sys.executable, "-m", "fsbench", "run", "dataset=file", "dataset.path=tables", *overrides]
    process, peak = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in [process, *process.children()]))
        time.sleep(0.1)
    assert process.returncode == 0
    return peak


if __name__ == "__main__":
    rng, peaks = np.random.default_rng(0), {}
    for name, (rows, columns, n_tables) in CASES.items():
        with TemporaryDirectory() as folder:
            Path(folder, "tables").mkdir()
            for number in range(n_tables):
                X = rng.normal(size=(rows, columns))
                y = pd.Series(X[:, 0] + rng.normal(size=rows) > 0, name="y")
                table = pd.concat([pd.DataFrame(X).add_prefix("x"), y], axis="columns")
                table.to_parquet(Path(folder, "tables", f"{number}.parquet"))
            del X, table
            peaks[name] = peak_bytes(folder, ["workers=2", "folds=2", *sys.argv[1:]])
        extra, size = peaks[name] - peaks["tiny"], 8 * rows * columns
        print(f"{n_tables} × {rows:,} × {columns:,}: {peaks[name] / 1e6:,.0f} MB, {extra / size:.1f} tables")
