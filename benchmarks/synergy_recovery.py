"""Reproduce the figures in docs/synergy.md. Times are CPU seconds on one thread.

python benchmarks/synergy_recovery.py toolkit [--published FOLDER] [--noise 0.2]
python benchmarks/synergy_recovery.py outside
python benchmarks/synergy_recovery.py noise
python benchmarks/synergy_recovery.py scale
"""

import argparse
import resource
import time
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_friedman1
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from fsbench import datasets, selectors
from fsbench.evaluation.metrics import recovery

FAST = ["Synergy", "ReliefF", "JMI", "CMIM", "MRMR", "CFS", "MutualInfo", "Gini", "Entropy", "RFS"]
WRAPPERS = ["SFS", "SBS"]
WRAPPER_CELLS = 10_000  # the wrappers run on tables up to this size
MONK_LEVELS = (3, 3, 2, 3, 4, 2)


def select(name, X, y, k, robust):
    """Return the picks and the time they took. Numbers are standardised, as in a sweep."""
    X = X if isinstance(X, pd.DataFrame) else scale(X)
    start = time.process_time()
    return getattr(selectors, name)(k, robust=robust).fit(X, y).order_, time.process_time() - start


def toolkit(options):
    records = []
    for seed in range(5) if options.published else range(100, 110):
        if options.published:
            suite = datasets.load_synthselect(options.published, seed=seed)
        else:
            suite = datasets.synthetic_suite(seed=seed)
        for dataset in suite:
            y = datasets.shift_labels(pd.factorize(dataset.y, sort=True)[0], options.noise, seed)
            order, seconds = select("Synergy", dataset.X.to_numpy(), y, dataset.n_relevant, options.robust)
            records.append((dataset.name, recovery(order, dataset.truth)["recovery"], seconds))
    table = pd.DataFrame(records, columns=["dataset", "recovery", "seconds"])
    print(table.groupby("dataset").agg({"recovery": "mean", "seconds": "max"}).round(2))
    print(f"Mean recovery: {table.recovery.mean():.3f}")


# Each problem returns X, y, the columns that count, and how many to select.


def corral(rng, rows):
    """A0·A1 or B0·B1, a decoy that equals the class on three rows in four, and 95 random bits."""
    X = rng.integers(2, size=(rows, 100))
    X[:, :4] = np.tile(list(product([0, 1], repeat=4)), (rows // 16, 1))
    y = X[:, 0] & X[:, 1] | X[:, 2] & X[:, 3]
    X[:, 4] = y ^ (rng.permutation(rows) < rows // 4)
    return X, y, range(4), 4


def monk(rng, number):
    """The three rules, on as many of the 432 robots as the original training sets, with 44 more columns."""
    rows, relevant = {1: (124, [0, 1, 4]), 2: (169, range(6)), 3: (122, [1, 3, 4])}[number]
    robots = rng.permutation(list(product(*map(range, MONK_LEVELS))))[:rows]
    a = robots.T
    y = {
        1: (a[0] == a[1]) | (a[4] == 0),
        2: (a == 0).sum(axis=0) == 2,
        3: ((a[4] == 2) & (a[3] == 0) | (a[4] != 3) & (a[1] != 2)) ^ (rng.permutation(rows) < 0.05 * rows),
    }[number]
    X = np.hstack([robots, rng.integers(rng.choice(MONK_LEVELS, 44), size=(rows, 44))])
    return pd.DataFrame(X).astype("category"), y, relevant, len(relevant)


def multiplexer(rng):
    """Two address bits say which of four data bits is the class."""
    X = rng.integers(2, size=(200, 50))
    return X, X[np.arange(200), 2 + 2 * X[:, 0] + X[:, 1]], range(6), 6


def checkerboard(rng, rows, columns, dimensions, squares):
    X = rng.random((rows, columns))
    return X, (X[:, :dimensions] * squares).astype(int).sum(axis=1) % 2, range(dimensions), dimensions


def madelon(rng, rows, columns, mixtures):
    """32 clusters on the corners of a 5-cube, classed at random. Any five axes or mixtures span it."""
    X, corner = make_classification(
        rows,
        columns,
        n_informative=5,
        n_redundant=mixtures,
        n_classes=32,  # asked for two, scikit-learn would split the 32 corners along one axis
        n_clusters_per_class=1,
        class_sep=2,
        shuffle=False,
        random_state=rng.integers(2**31),
    )
    return X, rng.permutation(32)[corner] % 2, range(5 + mixtures), 5


def friedman(rng):
    """Friedman's first regression problem, cut at its median."""
    X, y = make_friedman1(200, 50, noise=1, random_state=rng.integers(2**31))
    return X, y > np.median(y), range(5), 5


PROBLEMS = {
    "CorrAL-100, 32 rows": partial(corral, rows=32),
    "CorrAL-100, 96 rows": partial(corral, rows=96),
    "MONK-1": partial(monk, number=1),
    "MONK-2": partial(monk, number=2),
    "MONK-3": partial(monk, number=3),
    "Multiplexer": multiplexer,
    "Checkerboard 4×4": partial(checkerboard, rows=400, columns=25, dimensions=2, squares=4),
    "Checkerboard 8×8": partial(checkerboard, rows=1000, columns=100, dimensions=2, squares=8),
    "Checkerboard 3×3×3": partial(checkerboard, rows=1000, columns=50, dimensions=3, squares=3),
    "Madelon, no mixtures": partial(madelon, rows=400, columns=25, mixtures=0),
    "Madelon": partial(madelon, rows=2000, columns=500, mixtures=15),
    "Friedman": friedman,
}


def outside(options):
    records = []
    for (problem, draw), seed in product(PROBLEMS.items(), range(5, 10)):
        rng = np.random.default_rng(seed)
        X, y, relevant, k = draw(rng)
        shuffle = rng.permutation(X.shape[1])
        X = X.take(shuffle, axis=1)
        for name in options.selectors:
            if name in FAST or X.size <= WRAPPER_CELLS:
                order = select(name, X, y, k, options.robust)[0]
                records.append((problem, name, np.isin(shuffle[order], relevant).mean()))
    table = pd.DataFrame(records, columns=["problem", "selector", "recovery"])
    print(table.pivot_table("recovery", "problem", "selector", sort=False).round(2).to_string())


def on_noise(options):
    """Count the columns that "auto" selects where the target is unrelated to all of them."""
    columns = {
        "normal": lambda rng, shape: rng.normal(size=shape),
        "bits": lambda rng, shape: rng.integers(2, size=shape),
    }
    for kind, shape, n_classes in product(columns, [(60, 20), (150, 8), (300, 40)], [2, 5]):
        sizes = []
        for rng in map(np.random.default_rng, range(100, 110)):
            X, y = columns[kind](rng, shape), rng.integers(n_classes, size=shape[0])
            sizes.append(len(select("Synergy", X, y, "auto", options.robust)[0]))
        print(f"{kind}, {shape[0]} × {shape[1]}, {n_classes} classes: {sizes}")


def at_scale(options):
    rng = np.random.default_rng(0)
    for rows, columns in (5000, 100), (10_000, 1000):
        X = rng.normal(size=(rows, columns))
        y = X[:, :3].prod(axis=1) + X[:, 3:20].sum(axis=1) / 10 > 0
        start = time.process_time()
        order = selectors.Synergy(round(columns**0.7), robust=options.robust).fit(X, y).order_
        seconds = time.process_time() - start
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{rows} × {columns}: {seconds:.1f} s, peak {megabytes:.0f} MB, first picks {order[:6]}")


if __name__ == "__main__":
    parts = {"toolkit": toolkit, "outside": outside, "noise": on_noise, "scale": at_scale}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--published", type=Path, help="toolkit: the folder of SynthSelect's files")
    parser.add_argument("--noise", type=float, default=0.0, help="toolkit: the share of shifted labels")
    parser.add_argument("--selectors", nargs="+", default=FAST + WRAPPERS, help="outside: which to run")
    parser.add_argument("--robust", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        select("Synergy", np.random.default_rng(0).random((50, 5)), np.arange(50) % 2, 1, True)  # warms up
        parts[arguments.part](arguments)
