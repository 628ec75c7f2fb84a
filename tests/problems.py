"""Small problems, and the plain way to score a classifier on them."""

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from fsbench.datasets import Dataset
from fsbench.evaluation.problem import Problem
from fsbench.evaluation.summary import FoldResult, summarise


def make_problem(X, y, folds=5, preprocess="scaled", *, split="auto", scorers=None, **fields):
    X = X if issparse(X) else pd.DataFrame(X).rename(columns=str)
    task = "regression" if np.asarray(y).dtype.kind == "f" else "classification"
    dataset = Dataset("table", X, pd.Series(y, name="y"), task=task, **fields)
    return Problem(dataset, preprocess, folds, 0, split=split, scorers=scorers)


def summary_of(problem, classifier, columns=None):
    columns = tuple(range(problem.dataset.X.shape[1]) if columns is None else columns)
    fits = [problem.fold(index).measure(classifier, columns) for index in range(problem.n_folds)]
    fits = [fit._replace(train_time_s=1, predict_time_s=1) for fit in fits]
    return summarise(problem, [FoldResult("here", columns, 1, fit) for fit in fits])


def fold_rows(problem):
    return [problem.folds.rows(index, len(problem.task.y)) for index in range(problem.n_folds)]
