"""CPU time to load a large CSV, against the bare readers: python benchmarks/load_speed.py [GIGABYTES]"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd

from fsbench.datasets import load_file

READERS = {
    "pandas.read_csv": pd.read_csv,
    "duckdb.read_csv": lambda file: duckdb.read_csv(str(file)).df(),
    "fsbench load_file": load_file,
}


def write_table(file: Path, gigabytes: float) -> None:
    """48 columns of numbers with 1% gaps, two of categories and a label. One block of rows repeats."""
    rng, rows = np.random.default_rng(0), 20_000
    block = (
        pd.DataFrame(rng.normal(size=(rows, 48)).round(6)).mask(rng.random((rows, 48)) < 0.01).add_prefix("x")
    )
    for name, levels in (("colour", 5), ("town", 200), ("label", 3)):
        block[name] = rng.choice([f"{name}_{n}" for n in range(levels)], rows)
    header, body = block.to_csv(index=False).encode().split(b"\n", 1)
    with file.open("wb") as stream:
        stream.write(header + b"\n")
        while stream.tell() < gigabytes * 1e9:
            stream.write(body)


def main(gigabytes: float) -> None:
    with TemporaryDirectory() as folder:
        file = Path(folder, "table.csv")
        write_table(file, gigabytes)
        print(f"{file.stat().st_size / 1e9:.2f} GB")
        for name, read in READERS.items():
            cpu, wall = time.process_time(), time.perf_counter()
            read(file)
            print(
                f"{name:18} {time.process_time() - cpu:6.1f} s CPU {time.perf_counter() - wall:6.1f} s wall"
            )


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 1.0)
