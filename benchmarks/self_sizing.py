"""Selectors that size themselves, beside their peers: true and false columns found, and CPU seconds.

    python benchmarks/self_sizing.py 300 100 --tasks classification --seeds 1 --peers FOLDER
    python benchmarks/self_sizing.py 300 100 --seeds 50 [--shuffled]

The two numbers are rows and columns. FOLDER is the one that peers/setup.sh fills. The peers are slow, so
their answers are kept in --cache. Set OMP_NUM_THREADS=1.
"""

import argparse
import json
import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from fsbench import selectors

N_RELEVANT = 10
NOISES = ("independent", "blocks", "heavy tails", "categories")
TASKS = ("classification", "regression")
OURS = {
    "Consensus": selectors.Consensus("auto", fdr=0.1),
    "Boruta": selectors.Boruta(),
    "Boruta-published": selectors.Boruta(robust=False),
}

# Each peer reads the table named by its argument, and prints its CPU seconds and then its picks.
PYTHON_PEER = """
import sys, time, numpy as np, pandas as pd, {module}
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
X = pd.read_csv(sys.argv[1]).replace("level", "", regex=True).to_numpy(float)
X, y = X[:, :-1], X[:, -1]
kind = RandomForestClassifier if len(set(y)) == 2 else RandomForestRegressor
forest = kind(max_depth=5, max_features="sqrt")
np.random.seed(0)
start = time.process_time()
picks = {call}
print(time.process_time() - start, *picks)
"""
BORUTA_PY = "np.flatnonzero(boruta.BorutaPy(forest, n_estimators='auto', random_state=0).fit(X, y).support_)"
IPSS = "ipss.ipss(X, y, selector='gb', target_fdr=0.1)['selected_features']"
R_BORUTA = """
X <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE); y <- X$y; X$y <- NULL
if (length(unique(y)) == 2) y <- factor(y)
set.seed(0)
spent <- system.time(found <- Boruta::Boruta(X, y, num.threads = 1))
cat(spent[[1]] + spent[[2]], which(found$finalDecision == 'Confirmed') - 1)
"""
PEERS = {
    "ipss": ("python/bin/python", "-c", PYTHON_PEER.format(module="ipss", call=IPSS)),
    "BorutaPy": ("python/bin/python", "-c", PYTHON_PEER.format(module="boruta", call=BORUTA_PY)),
    "Boruta-R": ("R/bin/Rscript", "-e", R_BORUTA.strip().replace("\n", "; ")),
}


def design(n_rows, n_columns, noise, task, seed):
    """Return X, y and the ten columns that y depends on: five lines, a product, a fold, a sine and a step."""
    rng = np.random.default_rng([seed, NOISES.index(noise), TASKS.index(task)])
    X = rng.normal(size=(n_rows, n_columns))
    if noise == "blocks":  # correlation 0.7 within a block, and each relevant column is in one
        n_blocks = n_columns // 10
        X = (
            np.sqrt(0.3) * X
            + np.sqrt(0.7) * rng.normal(size=(n_rows, n_blocks))[:, np.arange(n_columns) % n_blocks]
        )
    x = X.T
    signal = (
        [1, 0.8, 0.6, 0.5, 0.4] @ x[:5]
        + x[5] * x[6]
        + 1.3 * abs(x[7])
        + np.sin(2 * x[8])
        + 1.4 * (x[9] > 0.5)
    )
    y = signal + (
        rng.standard_t(3, n_rows) / np.sqrt(3) if noise == "heavy tails" else rng.normal(size=n_rows)
    )
    frame = pd.DataFrame(X)
    for column in range(N_RELEVANT, n_columns):
        if noise == "heavy tails":
            frame[column] = np.exp(2 * x[column]) if column % 2 else rng.standard_cauchy(n_rows)
        elif noise == "categories" and column % 2:
            shares = rng.dirichlet(np.ones(rng.choice([2, 3, 5, 10, 50])))
            frame[column] = pd.Categorical(
                np.char.add("level", rng.choice(len(shares), n_rows, p=shares).astype(str))
            )
    shuffle = rng.permutation(n_columns)
    y = y if task == "regression" else (y > np.median(y)).astype(int)
    return frame[shuffle].add_prefix("x"), y, np.flatnonzero(shuffle < N_RELEVANT)


def ask_peer(name, X, y, folder):
    program, *arguments = PEERS[name]
    with tempfile.TemporaryDirectory() as scratch:
        X.assign(y=y).to_csv(path := Path(scratch, "table.csv"), index=False)
        seconds, *picks = subprocess.check_output([folder / program, *arguments, path], text=True).split()
    return list(map(int, picks)), float(seconds)


def ask(name, X, y, key, options):
    """Return a selector's picks, and the CPU seconds that they took."""
    if name in OURS:
        start = time.process_time()
        return OURS[name].fit(X, y).order_, time.process_time() - start
    if not (file := options.cache / f"{'_'.join(map(str, key))}.json").exists():
        options.cache.mkdir(exist_ok=True)
        file.write_text(json.dumps(ask_peer(name, X, y, options.peers)))
    return json.loads(file.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("rows", type=int)
    add("columns", type=int)
    add("--noises", nargs="+", choices=NOISES, default=NOISES)
    add("--tasks", nargs="+", choices=TASKS, default=TASKS)
    add("--seeds", type=int, default=25)
    add("--shuffled", action="store_true", help="shuffle the target, so that every pick is false")
    add("--only", nargs="+", choices=[*OURS, *PEERS])
    add("--peers", type=Path)
    add("--cache", type=Path, default=Path("self_sizing.cache"))
    options = parser.parse_args()
    names = options.only or [*OURS, *(PEERS if options.peers else ())]
    for name in OURS.keys() & names:  # loads the compiled code
        OURS[name].fit(*design(60, 20, "independent", "classification", 0)[:2])

    records = []
    for noise, task, seed in product(options.noises, options.tasks, range(options.seeds)):
        settings = options.rows, options.columns, noise, task, seed
        X, y, relevant = design(*settings)
        if options.shuffled:
            y, relevant, settings = np.random.default_rng(seed).permutation(y), [], (*settings, "shuffled")
        for name in names:
            picks, seconds = ask(name, X, y, (name, *settings), options)
            false = np.isin(picks, relevant, invert=True).sum()
            records.append(
                (name, noise, task, len(picks) - false, false, false / max(len(picks), 1), seconds)
            )
    runs = pd.DataFrame(records, columns=["selector", "noise", "task", "true", "false", "fdr", "seconds"])
    for keys in ["noise", "task", "selector"], ["selector"]:
        groups = runs.groupby(keys, sort=False)
        print(groups.mean(numeric_only=True).assign(fdr_error=groups.fdr.sem()).round(3).to_string(), "\n")


if __name__ == "__main__":
    main()
