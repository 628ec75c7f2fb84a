"""The arena's protocol at a fraction of its cost, for the ablation in docs/arena.md.

    python benchmarks/arena_trial.py DATA_FOLDER forest consensus no-ridge [--tables design] [--validity]

A name is one of conf/fs, or one of the ablations below. The tables are the Parquet files one level under
the folder, with the target last; those in a folder named regression have a numeric target. Each is cut down
to --max-rows. The judges are `classifier=linear` and a small LightGBM, or any others named by
--models. Selections and errors are kept in --cache by name, so delete it after changing a selector.
Set OMP_NUM_THREADS=1.
"""

import argparse
import shelve
import time
import warnings
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import lightgbm
import numpy as np
import pandas as pd
from arena_tables import SET_ASIDE

from fsbench.analysis import rate
from fsbench.datasets import from_frame
from fsbench.evaluation.metrics import METRICS, SENSITIVE_METRIC
from fsbench.evaluation.problem import Problem
from fsbench.evaluation.validity import with_noise_columns
from fsbench.experiment.settings import Subset
from fsbench.methods.method import build_method
from fsbench.methods.sections import builtin
from fsbench.selectors.consensus import elimination
from fsbench.selectors.consensus.elimination import Elimination

N_FOLDS = 3
ABLATIONS = {
    "no-trees": patch.object(Elimination, "_ask_trees", lambda self, live: (0 * live, 0, self.centred)),
    "no-ridge": patch.object(Elimination, "_ask_ridge", lambda self, live: 0 * live),
    "no-relevance": patch.object(elimination, "RELEVANCE_WEIGHT", 0),
    "no-scans": patch.object(Elimination, "_interactions", lambda self, *_: np.zeros(self.table.X.shape[1])),
    "no-copies": patch.object(Elimination, "_originals", lambda self: self.terms.columns),
    "one-round": patch.multiple(elimination, SLOW_DROP=0.999999, FAST_DROP=0.999999),
}


def read(path, max_rows):
    frame, task = (
        pd.read_parquet(path),
        "regression" if path.parent.name == "regression" else "classification",
    )
    frame = frame.sample(min(len(frame), max_rows), random_state=0)
    dataset = from_frame(frame.iloc[:, :-1], frame.iloc[:, -1], task=task, name=path.stem)
    return Problem(dataset, "scaled", N_FOLDS, seed=0, split="plain")


def built(group, name, problem, seed):
    return build_method(group, name, builtin(group, name), problem.dataset.task).make(seed)


def judge(name, problem, fold, columns):
    """Return the score of a subset, with larger being better."""
    if name == "lightgbm":
        kind = lightgbm.LGBMClassifier if problem.task.n_classes else lightgbm.LGBMRegressor
        leaves, rate, trees = (8, 0.25, 25) if problem.task.name == "multiclass" else (15, 0.15, 50)
        least = int(np.clip(len(fold.y_train) // 20, 3, 20))
        small = {"max_bin": 63, "reg_lambda": 1, "n_jobs": 1, "verbose": -1, "force_col_wise": True}
        model = kind(
            num_leaves=leaves, learning_rate=rate, n_estimators=trees, min_child_samples=least, **small
        )
    else:
        model = built("classifier", name, problem, seed=0)
    metric = SENSITIVE_METRIC[problem.task.name]
    return fold.measure(model, columns).scores[metric] * (1 if METRICS[metric].larger_is_better else -1)


def select(name, problem, index, X, fold, sizes):
    """Return the subset of each size, and the CPU seconds that they took."""
    selector = built("fs", "consensus" if name in ABLATIONS else name, problem, seed=index)
    start = time.process_time()
    with ABLATIONS.get(name, nullcontext()):
        found = {
            len(each.order): sorted(each.order.tolist()) for each in selector.search(X, fold.y_train, sizes)
        }
    return [found[size] for size in sizes], time.process_time() - start


def validity(name, problem, fold, sizes):
    padded, originals = with_noise_columns(fold.for_selector(), seed=0)
    return np.mean(
        [np.isin(each, originals).mean() for each in select(name, problem, 0, padded, fold, sizes)[0]]
    )


def play(path, options, cache):
    """Yield one record for each selector, fold, size and model."""

    def cached(compute, *key):
        if (key := repr((path.stem, options.max_rows, *key))) not in cache:
            cache[key] = compute()
        return cache[key]

    problem = read(path, options.max_rows)
    n_columns = problem.dataset.X.shape[1]
    sizes = [Subset(rule="arena", value=step).size(n_columns, None) for step in range(1, 6)]

    def records(name, index, fold):
        subsets, seconds, valid = [list(range(n_columns))] * len(sizes), np.nan, np.nan
        if name != "all":
            subsets, seconds = cached(
                lambda: select(name, problem, index, fold.for_selector(), fold, sizes), name, index
            )
            if options.validity and index == 0:
                valid = cached(lambda: validity(name, problem, fold, sizes), name, "validity")
        for step, columns in enumerate(subsets, 1):
            for model in options.models:
                score = cached(lambda: judge(model, problem, fold, columns), index, model, columns)  # noqa: B023
                yield path.stem, problem.task.name, index, step, model, name, score, seconds, valid

    for index in range(options.folds):
        fold = problem.fold(index)
        for name in options.names:
            yield from records(name, index, fold)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("data", type=Path)
    add(
        "names", nargs="+", help="the first is the one that leads are measured from; `all` keeps every column"
    )
    add("--tables", choices=["aside", "design"], default="aside")
    add("--models", nargs="+", default=["lightgbm", "linear"])
    add("--folds", type=int, default=N_FOLDS, help="how many of the three to use")
    add("--max-rows", type=int, default=2500)
    add("--validity", action="store_true", help="measured on the first fold")
    add("--cache", default="arena_trial.cache")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    paths = [
        p
        for p in sorted(options.data.glob("*/*.parquet"))
        if (p.stem in SET_ASIDE) == (options.tables == "aside")
    ]
    game = ["table", "task", "fold", "size", "model"]
    with shelve.open(options.cache) as cache:
        rows = [record for path in paths for record in play(path, options, cache)]
    runs = pd.DataFrame(rows, columns=[*game, "name", "score", "seconds", "validity"])

    scores, first = runs.pivot(index=game, columns="name", values="score").round(10), options.names[0]
    board = rate(scores, anchor=first) - 1000
    for axis in ("task", "model", "size"):
        for value, part in scores.groupby(axis):
            board[value] = rate(part, anchor=first, resamples=1).elo - 1000
    seconds = runs.pivot_table("seconds", "table", "name", "median")
    board = board.round().astype(int).assign(time=seconds.div(seconds[first], axis=0).median().round(2))
    print(f"Lead over {first} in Elo, and median time in units of its:")
    print(board.assign(validity=runs.groupby("name").validity.mean().round(3)).to_string())
    wins = (np.sign(scores[options.names[1]] - scores[first]) + 1) / 2
    by_table = wins.groupby(["table", "model"]).mean().unstack()
    print(
        f"\nShare of games that {options.names[1]} wins against {first}, a tie counting half, and its time:"
    )
    print(by_table.assign(time=seconds[options.names[1]] / seconds[first]).round(2).to_string())


if __name__ == "__main__":
    main()
