"""Time every selector beside its fastest peer, on the same inputs and threads, and print Markdown.

Install the peers first, with benchmarks/peers/setup.sh. On a busy machine, compare CPU time on one thread:

    python benchmarks/selector_speed.py --methods MRMR --inputs 2600x500x2 madelon.parquet --clock cpu
"""

import argparse
import ast
import os
import platform
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import inputs
import numpy as np
from joblib import cpu_count
from peers.timing import CLOCKS, mean_seconds
from scipy.sparse import issparse
from sklearn.feature_selection import mutual_info_classif
from threadpoolctl import threadpool_limits

from fsbench import selectors

HERE = Path(__file__).parent
LARGE = 10**6  # cells from which a filter's ratio counts; below, fixed costs decide it
PEER_COLUMNS = 300  # of a sparse matrix; the peer works column by column, so its time is scaled up from these


class Method(NamedTuple):
    peer: str
    target: int
    tables: Callable = inputs.for_filters
    cap: float = 60  # seconds after which the peer is stopped
    only: tuple[str, ...] = ()  # the default inputs, if the peer would need minutes for each of the others


SMALL = "breast_cancer", "small"
METHODS = {
    "MRMR": Method("praznik", 8),
    "JMI": Method("praznik", 10),
    "CMIM": Method("praznik", 6),
    "JMIM": Method("praznik", 5),
    "DISR": Method("praznik", 5),
    "MutualInfo": Method("praznik", 2),
    "SymmetricalUncertainty": Method("praznik", 2),
    "Gini": Method("praznik", 2),
    "CFS": Method("fast-select", 50),
    "ReliefF": Method("fast-select", 4),
    "MultiSURF": Method("fast-select", 3),
    "SPEC": Method("scikit-feature", 15, cap=20, only=(*SMALL, "wide", "many-class", "binary-valued")),
    "RFS": Method("scikit-feature", 100, cap=30, only=(*SMALL, "many-class")),
    "SFS": Method("scikit-learn", 10, inputs.for_wrappers),
    "SBS": Method("scikit-learn", 10, inputs.for_wrappers),
    "Genetic": Method("sklearn-genetic-opt", 10, inputs.for_wrappers),
    "sparse-MutualInfo": Method("mutual_info_classif", 500, inputs.for_sparse),
    "sparse-MRMR": Method("mutual_info_classif", 30, inputs.for_sparse),
}


class Timing(NamedTuple):
    ours: float
    peer: float
    capped: bool


class Peer:
    """A process that answers each line of job fields with the seconds that the job took."""

    def __init__(self, *command):
        self.command, self.process = command, None

    def time(self, *job):
        """Return None if the job ran into its cap."""
        if self.process is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.process = subprocess.Popen(self.command, text=True, **pipes)
        print(*job, sep="\t", file=self.process.stdin, flush=True)
        if answer := self.process.stdout.readline():
            return float(answer)
        if -self.process.wait() not in (signal.SIGALRM, signal.SIGPROF):
            sys.exit(f"The peer of {job[0]} failed; its error is above.")
        self.close()
        return None

    def close(self):
        if self.process is not None:
            self.process.communicate()
        self.process = None


def time_ours(name, data, threads, options):
    selector = getattr(selectors, name.removeprefix("sparse-"))("auto" if name == "CFS" else data.k)
    settings = {"n_jobs": threads, "population_size": 20, "n_generations": 2, **dict(options.set)}
    selector.set_params(**{key: settings[key] for key in settings.keys() & selector.get_params().keys()})

    def fit():
        """No two genetic searches try the same number of subsets, so they are timed per subset."""
        return getattr(selector.fit(data.X, data.y), "n_evaluations_", 1)

    with threadpool_limits(threads):
        fit()  # compiles, or loads the cache
        return mean_seconds(fit, options.clock)


def time_peer(name, data, threads, peer, options):
    """Return None if the peer was stopped."""
    if issparse(data.X):
        n_columns = data.X.shape[1]
        some = data.X[:, np.random.default_rng(0).permutation(n_columns)[:PEER_COLUMNS]]
        return n_columns * mean_seconds(lambda: len(mutual_info_classif(some, data.y)), options.clock)
    with tempfile.NamedTemporaryFile() as file:
        np.vstack([data.X.T, data.y]).tofile(file.name)
        cap = options.cap or METHODS[name].cap
        return peer.time(name, file.name, len(data.X), data.k, threads, cap, options.clock)


def compare(name, data, threads, peer, options):
    """The two sides take turns, so that both meet the same load, and the best round of each counts."""
    ours, theirs = [], []
    for _ in range(options.rounds):
        ours.append(time_ours(name, data, threads, options))
        theirs.append(time_peer(name, data, threads, peer, options))
        if theirs[-1] is None:
            return Timing(min(ours), options.cap or METHODS[name].cap, capped=True)
    return Timing(min(ours), min(theirs), capped=False)


def ratio(timings):
    if not timings:
        return "–"
    mean = geometric_mean(timing.peer / timing.ours for timing in timings)
    return f"{'> ' * any(timing.capped for timing in timings)}{mean:,.1f}×"


def cells(timing):
    peer = f"{'> ' * timing.capped}{1e3 * timing.peer:,.2f}"
    return [f"{1e3 * timing.ours:,.2f}", peer, ratio([timing])]


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for row in header, ["---"] * len(header), *rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def setting(text):
    name, value = text.split("=")
    return name, ast.literal_eval(value)


def read_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("--methods", nargs="+", choices=METHODS, default=list(METHODS), help="default: all")
    add("--inputs", nargs="+", type=inputs.named, help="files, or ROWSxCOLUMNSxCLASSES; default: by method")
    add("--set", nargs="+", type=setting, default=[], help="our selectors' options, such as robust=False")
    add("--clock", choices=CLOCKS, default="wall", help="cpu suits one thread on a busy machine")
    add("--threads", nargs="+", type=int, help="default: 1, and by the wall clock also all cores")
    add("--rounds", type=int, default=1, help="turns that each side takes (default: 1)")
    add("--cap", type=float, help="seconds after which a peer is stopped (default: by method)")
    python, rscript = HERE / ".peers/python/bin/python", HERE / ".peers/R/bin/Rscript"
    add("--python", type=Path, default=os.getenv("FSBENCH_PEER_PYTHON", python), help="has the Python peers")
    add("--rscript", type=Path, default=os.getenv("FSBENCH_PEER_RSCRIPT", rscript), help="has praznik")
    options = parser.parse_args()
    options.threads = options.threads or sorted({1, cpu_count() if options.clock == "wall" else 1})
    return options


@cache
def default_inputs(tables):
    return tables()


def inputs_of(method, given):
    if given:
        return [data for data in given if issparse(data.X) == (method.tables is inputs.for_sparse)]
    return [data for data in default_inputs(method.tables) if not method.only or data.name in method.only]


def main():
    options = read_options()
    os.environ["OMP_NUM_THREADS"] = str(max(options.threads))  # praznik takes no more threads than this
    python = Peer(options.python, HERE / "peers/python_peers.py")
    praznik = Peer(options.rscript, HERE / "peers/praznik.R")
    threads = [f"{count} thread{'s' * (count > 1)}" for count in options.threads]
    print(f"{platform.platform()}, {cpu_count()} cores. Mean {options.clock} time of a warm fit.")
    print(f"k = m^0.7, or {inputs.SPARSE_PICKS} of a sparse matrix; CFS finds its own k.")
    print("Genetic is timed per evaluation. > marks a peer stopped at its time cap.")

    summary = []
    with ExitStack() as stack:
        stack.callback(python.close)
        stack.callback(praznik.close)
        for name in options.methods:
            method = METHODS[name]
            peer = praznik if method.peer == "praznik" else python
            if method.tables is not inputs.for_sparse and not peer.command[0].exists():
                print(f"\n{name} is left out: {method.peer} is not installed. Run benchmarks/peers/setup.sh.")
                continue
            rows, counted = [], []
            for data in inputs_of(method, options.inputs):
                timings = [compare(name, data, count, peer, options) for count in options.threads]
                rows.append([data, *(cell for timing in timings for cell in cells(timing))])
                if method.tables is not inputs.for_filters or data.X.size >= LARGE:
                    counted.append(timings)
            header = [cell for label in threads for cell in (f"Ours, {label}, ms", "Peer, ms", "Ratio")]
            print_table(f"{name} against {method.peer}", ["Input", *header], rows)
            ratios = [ratio([timings[i] for timings in counted]) for i in range(len(threads))]
            summary.append([name, method.peer, f"{method.target}×", *ratios])
    title = "Geometric mean of the ratios (for filters, over inputs of a million cells or more)"
    print_table(title, ["Selector", "Peer", "Target", *threads], summary)


if __name__ == "__main__":
    main()
