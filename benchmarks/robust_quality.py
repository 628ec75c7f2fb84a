"""Compare each selector's robust default with its published definition, by downstream error on real tables.

    python benchmarks/robust_quality.py DATA_FOLDER MRMR ReliefF

The tables are the Parquet files (target last) and LIBSVM files under the folder. Each is cut down at random,
split into three folds and standardised. Three sizes are judged by a linear model and by boosted trees, on
1 - ROC AUC, log loss or RMSE. Errors are cached by subset, so a second run costs only the selection.
"""

import argparse
import ast
import json
import sqlite3
import warnings
from functools import cache
from math import ceil
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import rankdata, wilcoxon
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import KFold, StratifiedKFold

from fsbench import selectors
from fsbench.selectors.inputs import read_table

N_FOLDS = 3
BOOSTING = {"learning_rate": 0.25, "num_leaves": 8, "max_bin": 31, "min_data_in_leaf": 5, "lambda_l2": 1}


def read(path, max_rows, max_columns, rng):
    if path.suffix == ".parquet":
        frame = pd.read_parquet(path)
        X, y = frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy()
    else:
        X, y = load_svmlight_file(path)
    task = "regression" if path.parent.name == "regression" else "classification"
    table, rows = read_table(X, y, task=task), rng.permutation(len(y))[:max_rows]
    if not table.regression:
        rows = rows[np.bincount(table.y[rows], minlength=table.n_classes)[table.y[rows]] >= N_FOLDS]
    # Columns that are nearly all zeros would crowd out the others of a sparse table.
    usable = np.flatnonzero((table.X[rows] != 0).sum(axis=0) >= 5)
    table = table.take(np.sort(rng.permutation(usable)[:max_columns])).dense().filled()
    y = table.y[rows] if table.regression else np.unique(table.y[rows], return_inverse=True)[1]
    return table.X[rows].astype(float), y, table.categorical, task


class Fold:
    """One split of one table, on which any subset can be judged."""

    def __init__(self, key, X, y, categorical, task, train, test):
        spread = X[train].std(axis=0)
        self.X = np.where(categorical, X, (X - X[train].mean(axis=0)) / np.where(spread > 0, spread, 1))
        self.key, self.y, self.categorical, self.task = key, y, categorical, task
        self.train, self.test, m = train, test, X.shape[1]
        self.sizes = sorted({ceil(m * i / 6 if m <= 100 else m ** (i / 6)) for i in (1, 2, 3)})

    def select(self, selector):
        X = self.X[self.train]
        if self.categorical.any():
            X = pd.DataFrame(X).astype(dict.fromkeys(np.flatnonzero(self.categorical), "category"))
        found = selector.set_params(task=self.task).search(X, self.y[self.train], self.sizes)
        return sorted((sorted(selection.order.tolist()) for selection in found), key=len)

    def errors(self, columns, store):
        key = json.dumps([self.key, columns])
        if not (row := store.execute("select linear, trees from errors where key = ?", [key]).fetchone()):
            row = self._error(self._linear(columns)), self._error(self._trees(columns))
            store.execute("insert or ignore into errors values (?, ?, ?)", [key, *row])
        return row

    def _linear(self, columns):
        """Ridge regression, or its counterpart for classes: LDA with the same shrinkage."""
        blocks = [
            self.X[:, [j]] == np.unique(self.X[self.train, j]) if self.categorical[j] else self.X[:, [j]]
            for j in columns
        ]
        values = np.hstack(blocks, dtype=float)
        values -= values[self.train].mean(axis=0)
        X, y, ridge = values[self.train], self.y[self.train], 10 * np.eye(values.shape[1])
        if self.task == "regression":
            return values[self.test] @ np.linalg.solve(X.T @ X + ridge, X.T @ y) + y.mean()
        means = np.array([X[y == label].mean(axis=0) for label in range(y.max() + 1)])
        weights = np.linalg.solve((X - means[y]).T @ (X - means[y]) + ridge, means.T) * len(y)
        offsets = np.log(np.bincount(y)) - np.diag(means @ weights) / 2
        return softmax(values[self.test] @ weights + offsets, axis=1)

    def _trees(self, columns):
        goal = {"objective": "regression" if self.task == "regression" else "binary"}
        if self.task != "regression" and self.y.max() > 1:
            goal = {"objective": "multiclass", "num_class": self.y.max() + 1}
        X, categories = self.X[:, columns], np.flatnonzero(self.categorical[columns]).tolist()
        rows = lightgbm.Dataset(X[self.train], self.y[self.train], categorical_feature=categories)
        quiet = {"verbose": -1, "num_threads": 1, "force_col_wise": True}
        model = lightgbm.train(BOOSTING | goal | quiet, rows, 20, keep_training_booster=True)
        return model.predict(X[self.test], num_threads=1)

    def _error(self, predicted):
        y = self.y[self.test]
        if self.task == "regression":
            return np.sqrt(np.mean((predicted - y) ** 2))
        if self.y.max() > 1:
            return -np.log(np.maximum(predicted[np.arange(len(y)), y], 1e-3)).mean()
        ranks = rankdata(predicted if predicted.ndim == 1 else predicted[:, 1])
        return 1 - (ranks[y == 1].mean() - (y.sum() + 1) / 2) / (len(y) - y.sum())


@cache
def folds_of(path, max_rows, max_columns, seed):
    X, y, categorical, task = read(path, max_rows, max_columns, np.random.default_rng(seed))
    splitter = (KFold if task == "regression" else StratifiedKFold)(N_FOLDS, shuffle=True, random_state=seed)
    return [
        Fold([path.name, max_rows, max_columns, seed, i], X, y, categorical, task, *split)
        for i, split in enumerate(splitter.split(X, y))
    ]


def errors_of(selector, options):
    """Return for each table its task, and the errors by fold, size and model."""
    store = sqlite3.connect(options.cache, isolation_level=None, timeout=60)
    store.execute("pragma synchronous = off")
    store.execute("create table if not exists errors (key primary key, linear, trees)")
    errors = {}
    for path in sorted([*options.data.rglob("*.parquet"), *options.data.rglob("*.svmlight.gz")]):
        if path.parent.name != "tables":
            folds = folds_of(path, options.max_rows, options.max_columns, options.seed)
            found = [[fold.errors(columns, store) for columns in fold.select(selector)] for fold in folds]
            errors[path.name, folds[0].task] = np.array(found)
    store.close()
    return errors


def mean_ranks(ours, theirs):
    """Return for each table our mean rank of the two, from 1 (always better) to 2."""
    ranks = {key: 1.5 + np.sign((ours[key] - theirs[key]).round(12)).mean() / 2 for key in ours}
    return pd.Series(ranks)


def read_options(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("data", type=Path, help="tables in a subfolder named regression have a numeric target")
    add("names", nargs="*", help="classes in fsbench.selectors")
    add("--set", nargs="+", default=[], help="options for both sides, such as cv=2")
    add("--max-rows", type=int, default=1500)
    add("--max-columns", type=int, default=2000)
    add("--seed", type=int, default=0)
    add("--cache", type=Path, default=Path("robust_quality.db"))
    return parser.parse_args(arguments)


def main():
    options = read_options()
    settings = {name: ast.literal_eval(value) for name, value in (text.split("=") for text in options.set)}
    warnings.simplefilter("ignore")
    print("| Selector | Robust | Published | Robust: classes | Robust: regression | Better, worse | p |")
    print("| --- " * 7 + "|")
    for name in options.names:
        sides = (getattr(selectors, name)(robust=robust, **settings) for robust in (True, False))
        ranks = mean_ranks(*(errors_of(selector, options) for selector in sides))
        means = [ranks.mean(), 3 - ranks.mean(), *ranks.groupby(level=1).mean()]
        tables, p = f"{(ranks < 1.5).sum()}, {(ranks > 1.5).sum()}", wilcoxon(ranks - 1.5).pvalue
        print(
            "|", " | ".join([name, *(f"{mean:.3f}" for mean in means), tables, f"{p:.2g}"]), "|", flush=True
        )


if __name__ == "__main__":
    main()
