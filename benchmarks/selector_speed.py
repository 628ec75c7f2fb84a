"""Time every selector beside its fastest peer, on the same inputs and threads, and print Markdown.

Install the peers first, with benchmarks/peers/setup.sh.
"""

import argparse
import os
import platform
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple
from unittest.mock import Mock

import inputs
import numpy as np
from joblib import cpu_count
from peers.timing import CLOCKS, mean_seconds
from threadpoolctl import threadpool_limits

from fsbench import selectors

HERE = Path(__file__).parent
LARGE = 10**6  # cells from which a filter's ratio counts; below, fixed costs decide it


class Method(NamedTuple):
    peer: str
    target: int
    wrapper: bool = False
    cap: float = 60  # seconds after which the peer is stopped
    inputs: tuple[str, ...] = ()  # the default ones, if the peer would need minutes for each of the others


SMALL = "breast_cancer", "small"
METHODS = {
    "MRMR": Method("praznik", 5),
    "JMI": Method("praznik", 5),
    "CMIM": Method("praznik", 3),
    "MutualInfo": Method("praznik", 2),
    "SymmetricalUncertainty": Method("praznik", 2),
    "Gini": Method("praznik", 2),
    "CFS": Method("fast-select", 15),
    "ReliefF": Method("fast-select", 3),
    "SPEC": Method("scikit-feature", 15, cap=6, inputs=(*SMALL, "wide", "many-class", "binary-valued")),
    "RFS": Method("scikit-feature", 100, cap=30, inputs=(*SMALL, "many-class")),
    "SFS": Method("scikit-learn", 4, wrapper=True),
    "SBS": Method("scikit-learn", 4, wrapper=True),
    "Genetic": Method("sklearn-genetic-opt", 4, wrapper=True),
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


class CountedGenetic(selectors.Genetic):
    """Counts the subsets that the search tries, since no two genetic searches try the same number."""

    def _scorer(self, table):
        scorer = super()._scorer(table)
        self.scores = scorer.scores = Mock(wraps=scorer.scores)
        return scorer

    def n_evaluations(self):
        return sum(len(call.args[0]) for call in self.scores.call_args_list)


def time_ours(name, data, threads, clock):
    if name == "Genetic":
        selector = CountedGenetic(data.k, population_size=20, n_generations=2)
    else:
        selector = getattr(selectors, name)("auto" if name == "CFS" else data.k)
    if "n_jobs" in selector.get_params():
        selector.set_params(n_jobs=threads)

    def fit(X=data.X, y=data.y):
        selector.fit(X, y)
        return selector.n_evaluations() if name == "Genetic" else 1

    with threadpool_limits(threads):
        fit(np.random.default_rng(0).normal(size=(30, 6)), np.arange(30) % 2)  # compiles, or loads the cache
        return mean_seconds(fit, clock)


def compare(name, data, threads, peer, options):
    ours = time_ours(name, data, threads, options.clock)
    cap = options.cap or METHODS[name].cap
    with tempfile.NamedTemporaryFile() as file:
        np.vstack([data.X.T, data.y]).tofile(file.name)
        seconds = peer.time(name, file.name, len(data.X), data.k, threads, cap, options.clock)
    return Timing(ours, seconds or cap, capped=seconds is None)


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


def read_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--methods",
        nargs="+",
        choices=METHODS,
        default=list(METHODS),
        metavar="NAME",
        help=", ".join(METHODS),
    )
    add("--threads", nargs="+", type=int, default=sorted({1, cpu_count()}), help="default: 1 and all cores")
    add("--data", type=Path, help="a folder of Parquet files whose last column is the class")
    add("--files", type=int, default=2, help="how many of its files to use, largest first (default: 2)")
    add("--inputs", nargs="+", metavar="NAME", help="use only these inputs, such as tall or digits")
    add("--cap", type=float, help="seconds after which a peer is stopped (default: by method)")
    add("--clock", choices=CLOCKS, default="wall", help="cpu suits one thread on a busy machine")
    python, rscript = HERE / ".peers/python/bin/python", HERE / ".peers/R/bin/Rscript"
    add("--python", type=Path, default=os.getenv("FSBENCH_PEER_PYTHON", python), help="has the Python peers")
    add("--rscript", type=Path, default=os.getenv("FSBENCH_PEER_RSCRIPT", rscript), help="has praznik")
    return parser.parse_args()


def main():
    options = read_options()
    files = inputs.largest_files(options.data, options.files) if options.data else []
    tables = {False: inputs.for_filters() + files, True: inputs.for_wrappers()}
    os.environ["OMP_NUM_THREADS"] = str(max(options.threads))  # praznik takes no more threads than this
    python = Peer(options.python, HERE / "peers/python_peers.py")
    praznik = Peer(options.rscript, HERE / "peers/praznik.R")
    threads = [f"{count} thread{'s' * (count > 1)}" for count in options.threads]
    print(f"{platform.platform()}, {cpu_count()} cores. Mean {options.clock} time of a warm fit, k = m^0.7.")
    print("CFS finds its own k. Genetic is timed per evaluation. > marks a peer stopped at its time cap.")

    summary = []
    with ExitStack() as stack:
        stack.callback(python.close)
        stack.callback(praznik.close)
        for name in options.methods:
            method = METHODS[name]
            peer = praznik if method.peer == "praznik" else python
            if not peer.command[0].exists():
                print(f"\n{name} is left out: {method.peer} is not installed. Run benchmarks/peers/setup.sh.")
                continue
            rows, counted, wanted = [], [], options.inputs or method.inputs
            for data in tables[method.wrapper]:
                if not wanted or data.name in wanted:
                    timings = [compare(name, data, count, peer, options) for count in options.threads]
                    rows.append([data, *(cell for timing in timings for cell in cells(timing))])
                    if method.wrapper or data.X.size >= LARGE:
                        counted.append(timings)
            header = [cell for label in threads for cell in (f"Ours, {label}, ms", "Peer, ms", "Ratio")]
            print_table(f"{name} against {method.peer}", ["Input", *header], rows)
            ratios = [ratio([timings[i] for timings in counted]) for i in range(len(threads))]
            summary.append([name, method.peer, f"{method.target}×", *ratios])
    title = "Geometric mean of the ratios (for filters, over inputs of a million cells or more)"
    print_table(title, ["Selector", "Peer", "Target", *threads], summary)


if __name__ == "__main__":
    main()
