"""Consensus on large tables, and on the synthetic toolkit. Times are CPU seconds; set OMP_NUM_THREADS=1.

python benchmarks/consensus_limits.py scale
python benchmarks/consensus_limits.py toolkit FOLDER_OF_THE_PUBLISHED_FILES
"""

import argparse
import time
from contextlib import nullcontext

import numpy as np
import pandas as pd
from arena_trial import ABLATIONS

from fsbench.datasets import load_synthselect
from fsbench.evaluation.metrics import recovery
from fsbench.selectors import Consensus

SHAPES = [(1_000, 200), (10_000, 200), (100_000, 200), (200, 500), (200, 5_000), (200, 50_000)]


def seconds(selector, n_rows, n_columns):
    X = np.random.default_rng(0).normal(size=(n_rows, n_columns + 1))
    y = X[:, :5] @ [2, 1, 1, 0.5, 0.5] + X[:, 5] * X[:, 6] + X[:, -1] > 0
    start = time.process_time()
    selector.fit(X[:, :-1], y)
    return round(time.process_time() - start, 2)


def scale():
    seconds(Consensus(), 200, 20)  # loads the compiled code
    for shape in SHAPES:
        print(shape, {size: seconds(Consensus(size), *shape) for size in (10, "auto")}, flush=True)


def toolkit(folder):
    records = []
    for name in "consensus", "no-scans", "no-copies":
        for seed in range(3):  # shuffles the columns
            for dataset in load_synthselect(folder, seed=seed):
                with ABLATIONS.get(name, nullcontext()):
                    order = Consensus(dataset.n_relevant, random_state=seed).fit(dataset.X, dataset.y).order_
                records.append((name, dataset.name, recovery(order, dataset.truth)["recovery"]))
    runs = pd.DataFrame(records, columns=["name", "dataset", "recovery"])
    print(runs.pivot_table("recovery", "dataset", "name", margins=True).iloc[:, :-1].round(2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["scale", "toolkit"])
    parser.add_argument("folder", nargs="?")
    options = parser.parse_args()
    scale() if options.job == "scale" else toolkit(options.folder)
