"""The tables that selectors are timed on, all standardised as in a default run."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.parquet
from sklearn import datasets
from sklearn.preprocessing import StandardScaler


class Input(NamedTuple):
    name: str
    X: np.ndarray
    y: np.ndarray

    @property
    def k(self):
        return round(self.X.shape[1] ** 0.7)

    def __str__(self):
        return f"{self.name}, {len(self.X):,} × {self.X.shape[1]:,}, {self.y.max() + 1} classes"


def prepared(name, X, y):
    X = np.ascontiguousarray(StandardScaler().fit_transform(np.asarray(X, dtype=float)))
    return Input(name, X, np.unique(y, return_inverse=True)[1])


def generated(name, n_rows, n_columns, n_classes, binary=False):
    """A tenth of the columns are informative, a tenth are mixtures of those, and the rest are noise."""
    tenth = max(n_columns // 10, 5)
    X, y = datasets.make_classification(
        n_rows, n_columns, n_informative=tenth, n_redundant=tenth, n_classes=n_classes, random_state=0
    )
    return prepared(name, X > 0 if binary else X, y)


def bundled(name):
    return prepared(name, *getattr(datasets, f"load_{name}")(return_X_y=True))


def largest_files(folder, count):
    """Read the Parquet files with the most cells. The class is the last column."""

    def cells(path):
        metadata = pyarrow.parquet.read_metadata(path)
        return metadata.num_rows * metadata.num_columns

    paths = sorted(Path(folder).glob("*.parquet"), key=cells, reverse=True)[:count]
    frames = {path.name: pd.read_parquet(path) for path in paths}
    return [prepared(name, frame.iloc[:, :-1], frame.iloc[:, -1]) for name, frame in frames.items()]


def for_filters():
    return [
        bundled("breast_cancer"),
        bundled("digits"),
        generated("small", 600, 60, 6),
        generated("tall", 10_000, 100, 3),
        generated("wide", 400, 2_500, 2),
        generated("many-class", 1_600, 625, 26),
        generated("binary-valued", 2_500, 400, 2, binary=True),
    ]


def for_wrappers():
    """Small tables, because the peers cross-validate an SVM thousands of times on any other."""
    return [bundled("wine"), generated("small", 200, 30, 2), generated("taller", 500, 16, 4)]
