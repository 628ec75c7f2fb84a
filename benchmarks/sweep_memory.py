"""Peak memory of one cell over all its processes, above a tiny one's, in multiples of the table's size."""

import argparse
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import parquet

TINY = "1x300x20"
CASES = ["1x400000x100", "1x120x60000", "2x50000x100", "20x50000x100"]


def write_table(path: Path, n_rows: int, n_columns: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    columns = {f"x{column}": rng.normal(size=n_rows) for column in range(n_columns)}
    table = pa.table(columns | {"y": columns["x0"] + rng.normal(size=n_rows) > 0})
    parquet.write_table(table, path, compression=None, use_dictionary=False)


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", help="for fsbench run")
    parser.add_argument("--cases", nargs="+", default=CASES, help="tables x rows x columns")
    arguments, peaks = parser.parse_args(), {}
    for case in [TINY, *arguments.cases]:
        n_tables, n_rows, n_columns = map(int, case.split("x"))
        with TemporaryDirectory() as folder:
            Path(folder, "tables").mkdir()
            for seed in range(n_tables):
                write_table(Path(folder, "tables", f"{seed}.parquet"), n_rows, n_columns, seed)
            start = time.perf_counter()
            peaks[case] = peak_bytes(folder, ["workers=2", *arguments.overrides])
        extra = (peaks[case] - peaks[TINY]) / (8 * n_rows * n_columns)
        print(f"{case}: {peaks[case] / 1e6:,.0f} MB, {extra:.1f} tables, {time.perf_counter() - start:.0f} s")
