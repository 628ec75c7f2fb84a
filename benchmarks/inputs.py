"""The tables that selectors are timed on, the dense ones standardised as in a default run."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import datasets
from sklearn.preprocessing import StandardScaler

SPARSE_PICKS = 200


class Input(NamedTuple):
    name: str
    X: np.ndarray | sparse.csr_array
    y: np.ndarray

    @property
    def k(self):
        return SPARSE_PICKS if sparse.issparse(self.X) else round(self.X.shape[1] ** 0.7)

    def __str__(self):
        return f"{self.name}, {len(self.y):,} × {self.X.shape[1]:,}, {self.y.max() + 1} classes"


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


def word_counts(n_rows=16_000, n_columns=60_000, n_classes=20):
    """80 words a row by Zipf's law, a fifth of them from a vocabulary that is shifted for each class."""
    rng = np.random.default_rng(0)
    y, rows = rng.integers(n_classes, size=n_rows), np.repeat(np.arange(n_rows), 80)
    words = (n_columns ** rng.random(len(rows))).astype(int) + 97 * y[rows] * (rng.random(len(rows)) < 0.2)
    X = sparse.csr_array((np.ones(len(rows)), (rows, words % n_columns)), shape=(n_rows, n_columns))
    return Input("word counts", X, y)


def named(name):
    """Generate a shape such as 2600x500x2, or read a LIBSVM file or a Parquet file that ends in the class."""
    path = Path(name)
    if not path.exists():
        return generated("generated", *map(int, name.split("x")))
    if path.suffix == ".parquet":
        frame = pd.read_parquet(path)
        return prepared(path.name, frame.iloc[:, :-1], frame.iloc[:, -1])
    X, y = datasets.load_svmlight_file(name)
    return Input(path.name, sparse.csr_array(X), np.unique(y, return_inverse=True)[1])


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


def for_sparse():
    return [word_counts()]
