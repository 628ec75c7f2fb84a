"""Print, as Markdown, the time and peak extra memory of selectors on very large tables."""

import argparse
import resource
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import psutil
from joblib import cpu_count
from peers.timing import CLOCKS
from threadpoolctl import threadpool_limits

from fsbench import selectors

K = 100
# Selector, rows, columns, and the extra bytes allowed: half the input for MRMR.
CASES = [
    ("MRMR", 1_000_000, 200, 800e6),
    ("MRMR", 200, 100_000, 80e6),
    ("ReliefF", 50_000, 100, 1e9),
    ("MultiSURF", 50_000, 100, 1e9),
    ("SPEC", 50_000, 100, 1e9),
    ("RFS", 50_000, 100, 1e9),
]


def measure(name, n_rows, n_columns, threads, clock):
    """Return seconds, and the process's peak resident bytes less those it held before the fit."""
    selector = getattr(selectors, name)(K)
    if "n_jobs" in selector.get_params():
        selector.set_params(n_jobs=threads)
    X = np.random.default_rng(0).standard_normal((n_rows, n_columns))
    y = np.digitize(X[:, :5].sum(axis=1), [-1, 1])
    with threadpool_limits(threads):
        selector.fit(X[:100, :10].copy(), y[:100])  # compiles, or loads the cache
        before, start = psutil.Process().memory_info().rss, CLOCKS[clock]()
        selector.fit(X, y)
        seconds = CLOCKS[clock]() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, peak - before


def main():
    names = list(dict.fromkeys(name for name, *_ in CASES))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=names, default=names)
    parser.add_argument("--threads", nargs="+", type=int, default=sorted({1, cpu_count()}))
    parser.add_argument("--clock", choices=CLOCKS, default="wall")
    options = parser.parse_args()

    print("| Selector | Input | Threads | Seconds | Speed-up | Extra MB | Limit, MB |\n" + "| --- " * 7 + "|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # a process's peak never falls
        for name, n_rows, n_columns, limit in CASES:
            times = []
            for threads in options.threads if name in options.methods else []:
                seconds, extra = fresh.submit(
                    measure, name, n_rows, n_columns, threads, options.clock
                ).result()
                times.append(seconds)
                print(
                    f"| {name} | {n_rows:,} × {n_columns:,} | {threads} | {seconds:.2f} "
                    f"| {times[0] / seconds:.1f}× | {extra / 1e6:,.0f} | {limit / 1e6:,.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
