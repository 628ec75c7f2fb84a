"""Time and peak memory of each command and Python entry, on a small table and a large one."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
from sklearn.datasets import make_classification

SHAPES = {"small": (300, 20), "large": (50_000, 200)}
TABLE = "dataset=file dataset.path={size}.csv tracking.experiment={size}"
LOAD = "from fsbench.datasets import load_file; data = load_file('{size}.csv')"
ANALYSE = "import numpy as np, pandas as pd, fsbench.analysis as a"
FLOOR = (
    "import hydra, numba, pandas, mlflow, sklearn.discriminant_analysis, sklearn.feature_selection; "
    "mlflow.MlflowClient('sqlite:///mlflow.db').search_experiments()"
)
ENTRIES = {
    "`fsbench run --help`": "run --help",
    "A typo in a setting": "run fs=mrmr,typo",
    "`fsbench check`": "check fs=mrmr",
    "Importing the libraries and opening the store": FLOOR,
    "`fsbench run`, one cell": f"run {TABLE}",
    "The same again, already stored": f"run {TABLE}",
    "`fsbench report` on that cell": "report tracking.experiment={size}",
    "`fsbench datasets`": f"datasets {TABLE}",
    "`fsbench recommend`": f"recommend {TABLE}",
    "`load_file`": LOAD,
    "`load_file` and `MRMR.fit`": f"{LOAD}; import fsbench.selectors as s; s.MRMR(20).fit(data.X, data.y)",
    "`load_file` and `benchmark`, one cell": f"{LOAD}; import fsbench; fsbench.benchmark(data, 'mrmr')",
    "`load_file` and `recommend`": f"{LOAD}; import fsbench.recommend as r; r.recommend(data.X, data.y)",
    "`compare` on 30 datasets × 8 methods": f"{ANALYSE}; a.compare(np.random.rand(30, 8)).wilcoxon",
    "`write_report` on that cell": f"{ANALYSE}; a.write_report(pd.read_csv('report/results.csv'), 'again')",
}


def measure(line: str, folder: str) -> str:
    """Memory is the largest sum over the process and its workers."""
    arguments = ["-c", line] if ";" in line else ["-m", "fsbench", *line.split()]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
        time.sleep(0.05)
    assert process.returncode == ("typo" in line), line
    return f"{time.perf_counter() - start:.1f} s, {peak / 1e6:,.0f} MB"


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for size, shape in SHAPES.items():
            X, y = make_classification(*shape, n_informative=8, n_classes=3, random_state=1)
            pd.DataFrame(X).add_prefix("x").assign(y=y).round(5).to_csv(
                Path(folder, f"{size}.csv"), index=False
            )
        measure("run folds=2", folder)  # creates the store, and compiles
        print("| | " + " | ".join(f"{rows:,} × {columns}" for rows, columns in SHAPES.values()) + " |")
        for name, line in ENTRIES.items():
            if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                sizes = SHAPES if "{size}" in line else ["small"]
                print(
                    f"| {name} |", " | ".join(measure(line.format(size=size), folder) for size in sizes), "|"
                )
