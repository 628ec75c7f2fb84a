"""CPU time to load a large CSV file and a wide Parquet file, against the bare readers.

python benchmarks/load_speed.py [GIGABYTES OF CSV]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd

from fsbench.datasets import load_file

CSV_READERS = {
    "pandas.read_csv": pd.read_csv,
    "duckdb.read_csv": lambda file: duckdb.read_csv(str(file)).df(),
    "fsbench load_file": load_file,
}
PARQUET_READERS = {"pandas.read_parquet": pd.read_parquet, "fsbench load_file": load_file}
WIDE = (100, 20_000)


def write_table(file: Path, gigabytes: float) -> None:
    """48 columns of numbers with 1% missing, two of categories and a label. One block of rows repeats."""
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


def race(file: Path, readers: dict) -> None:
    print(f"{file.name}, {file.stat().st_size / 1e9:.2f} GB")
    for name, read in readers.items():
        start = time.process_time()
        read(file)
        print(f"  {name:20} {time.process_time() - start:6.1f} s CPU")


def main(gigabytes: float) -> None:
    with TemporaryDirectory() as folder:
        write_table(tall := Path(folder, "tall.csv"), gigabytes)
        race(tall, CSV_READERS)
        genes = pd.DataFrame(np.random.default_rng(0).normal(size=WIDE)).add_prefix("gene")
        genes.assign(label=np.arange(len(genes)) % 2).to_parquet(wide := Path(folder, "wide.parquet"))
        race(wide, PARQUET_READERS)


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 0.5)
