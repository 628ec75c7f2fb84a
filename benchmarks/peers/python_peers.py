"""Time one Python peer for each line of input. Runs in the peers' own environment."""

import signal
import sys
import warnings

import numpy as np
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from timing import mean_seconds


def run(method, X, y, k, threads):
    """Return the units of work done: one fit, or a genetic search's evaluations."""
    if method == "CFS":
        from fast_select import CFS

        CFS(backend="cpu", n_jobs=threads).fit(X, y)
    elif method == "ReliefF":
        from fast_select import ReliefF

        ReliefF(k, n_neighbors=5, discrete_limit=0, backend="cpu", n_jobs=threads).fit(X, y)
    elif method == "MultiSURF":
        from fast_select import MultiSURF

        MultiSURF(k, discrete_limit=0, backend="cpu", n_jobs=threads).fit(X, y)
    elif method == "SPEC":
        from skfeature.function.similarity_based.SPEC import spec

        spec(X, style=0)
    elif method == "RFS":
        from skfeature.function.sparse_learning_based.RFS import rfs

        rfs(X, y, gamma=0.1)
    elif method == "Genetic":
        from sklearn_genetic import GAFeatureSelectionCV

        search = GAFeatureSelectionCV(
            SVC(), cv=5, population_size=20, generations=2, max_features=k, verbose=False, n_jobs=threads
        )
        return len(search.fit(X, y).fitness_cache)
    else:
        direction = {"SFS": "forward", "SBS": "backward"}[method]
        SequentialFeatureSelector(SVC(), n_features_to_select=k, direction=direction, n_jobs=threads).fit(
            X, y
        )
    return 1


def measure(method, path, n_rows, k, threads, cap, clock):
    table = np.fromfile(path).reshape(-1, int(n_rows)).T
    X, y, k, threads = np.ascontiguousarray(table[:, :-1]), table[:, -1].astype(int), int(k), int(threads)
    with threadpool_limits(threads):
        # Imports, compilation and the start of worker processes are not timed.
        run(method, np.random.default_rng(0).normal(size=(30, 6)), np.arange(30) % 2, 3, threads)
        # Only a signal stops a long LAPACK call. It ends this process, and the caller starts another.
        timer = {"wall": signal.ITIMER_REAL, "cpu": signal.ITIMER_PROF}[clock]
        signal.setitimer(timer, float(cap))
        seconds = mean_seconds(lambda: run(method, X, y, k, threads), clock)
        signal.setitimer(timer, 0)
    return seconds


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    answers, sys.stdout = sys.stdout, sys.stderr  # peers print
    for line in sys.stdin:
        print(measure(*line.rstrip("\n").split("\t")), file=answers, flush=True)
