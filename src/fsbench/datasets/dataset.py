"""The one type that every data source yields."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from fsbench.datasets.lineage import column_keys
from fsbench.errors import InputError
from fsbench.mapped import memory_mapped

IRRELEVANT = -1
DESCRIBED_CLASSES = 5

Task = Literal["classification", "regression"]
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table of features, and the target to predict from them.

    Attributes
    ----------
    name : str
        What runs and reports call it.
    X : pandas.DataFrame or scipy.sparse.csr_array
        The features. A DataFrame has unique string names, and columns of float64 (NaN where a value is
        missing) or of dtype ``category``. A sparse array holds float64.
    y : pandas.Series
        The class of each row as the source spells it, or a float for regression. None is missing, and
        its name is the target's.
    groups : numpy.ndarray or None
        The subject of each row, if a subject's rows must stay on one side of every split.
    truth : numpy.ndarray or None
        For each column, which relevant feature (0, 1, ...) it is or copies, or ``IRRELEVANT``.
    settings : mapping
        Plain values that say how it was made (a path, a generator's counts, never the seed). Logged as
        ``dataset.*`` parameters.
    notes : tuple of str
        Sentences on what was left out or assumed while reading it.
    task : {"classification", "regression"}
    time : numpy.ndarray or None
        A number for each row that grows with time, if folds must go forward in time.
    groups_column, time_column : str or None
        The columns that ``groups`` and ``time`` came from. Neither is a feature.
    inferred : tuple of str
        Which of ``"groups"`` and ``"time"`` were detected rather than asked for.
    lineage : tuple of str
        Keys. Datasets that share one are the same data, and so one block in a statistical test.
    sparse_names : sequence of str or None
        The names of a sparse ``X``'s columns. Read them through ``feature_names``.
    left_out : mapping
        For each column that cleaning left out, "identifier" or "no values".
    cleaner : Cleaner or None
        What read the columns, if they needed cleaning. Use it through ``fitted_cleaner``.

    Examples
    --------
    >>> from fsbench.datasets import wine
    >>> wine().describe()
    "178 rows, 13 features; the target 'target' has 3 classes: class_1 (71), class_0 (59), class_2 (48)"
    """

    name: str
    X: Any
    y: pd.Series
    groups: np.ndarray | None = None
    truth: np.ndarray | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    task: Task = "classification"
    time: np.ndarray | None = None
    groups_column: str | None = None
    time_column: str | None = None
    inferred: tuple[str, ...] = ()
    lineage: tuple[str, ...] = field(default=(), repr=False)
    sparse_names: Sequence[str] | None = field(default=None, repr=False)
    left_out: Mapping[str, str] = field(default_factory=dict)
    cleaner: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not self.lineage:  # set here, so that a copy with other columns inherits it
            object.__setattr__(self, "lineage", column_keys(self.X, self.y))

    @property
    def is_sparse(self) -> bool:
        """Whether ``X`` is a sparse array."""
        return sparse.issparse(self.X)

    @cached_property
    def feature_names(self) -> list[str]:
        """The names of the columns of ``X``."""
        if not self.is_sparse:
            return self.X.columns.tolist()
        return list(self.sparse_names or map(str, range(self.X.shape[1])))

    @cached_property
    def categorical(self) -> np.ndarray:
        """For each column of ``X``, whether it holds categories."""
        if self.is_sparse:
            return np.zeros(self.X.shape[1], dtype=bool)
        return np.array([isinstance(dtype, pd.CategoricalDtype) for dtype in self.X.dtypes], dtype=bool)

    @property
    def n_relevant(self) -> int | None:
        """The number of relevant features, or None without a ground truth."""
        return None if self.truth is None else int(self.truth.max()) + 1

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that results depend on, and so not of the name, the path or the reading options."""
        kinds = ("category" if is_category else "float64" for is_category in self.categorical)
        digest = hashlib.sha256(repr(list(zip(self.feature_names, kinds, strict=True))).encode())
        parts = [self.y, pd.Series(self.groups), pd.Series(self.truth)]
        if self.is_sparse:
            parts += [pd.Series(part) for part in (self.X.data, self.X.indices, self.X.indptr)]
        else:
            parts.insert(0, self.X)
        if self.time is not None:
            parts += [pd.Series(["time"]), pd.Series(self.time)]
        if self.task != "classification":
            parts.append(pd.Series([self.task]))
        for part in parts:
            digest.update(pd.util.hash_pandas_object(part, index=False).to_numpy().tobytes())
        return digest.hexdigest()[:16]

    def describe(self) -> str:
        """Say how the table was read.

        Returns
        -------
        str
            Its rows and features, the target by name, and its classes or its range.
        """
        rows, columns = self.X.shape
        kinds = f" ({self.categorical.sum():,} categorical)" if self.categorical.any() else ""
        if self.is_sparse:
            kinds = f" (sparse, {100 * self.X.nnz / (rows * columns):.2g}% non-zero)"
        if self.task == "regression":
            target = f"is a number from {self.y.min():,.7g} to {self.y.max():,.7g} (regression)"
        else:
            sizes = self.y.value_counts()
            shown = [f"{label} ({size:,})" for label, size in sizes.head(DESCRIBED_CLASSES).items()]
            more = f" and {len(sizes) - len(shown):,} more" if len(sizes) > len(shown) else ""
            target = f"has {len(sizes):,} classes: {', '.join(shown)}{more}"
        features = "feature" if columns == 1 else "features"
        return f"{rows:,} rows, {columns:,} {features}{kinds}; the target {self.y.name!r} {target}"

    def memory_mapped(self) -> "Dataset":
        """Move a large ``X`` to a mapped file, which takes memory only in use, and which workers share.

        Returns
        -------
        Dataset
        """
        return self if (X := memory_mapped(self.X)) is self.X else replace(self, X=X)

    def take_columns(self, positions: np.ndarray) -> "Dataset":
        """Keep some of the columns.

        Parameters
        ----------
        positions : numpy.ndarray of int
            The columns, in their new order.

        Returns
        -------
        Dataset
        """
        truth = None if self.truth is None else self.truth[positions]
        if not self.is_sparse:
            return replace(self, X=self.X.iloc[:, positions], truth=truth)
        names = [self.feature_names[position] for position in positions]
        return replace(self, X=self.X[:, positions].sorted_indices(), truth=truth, sparse_names=names)


@dataclass(frozen=True)
class Unavailable:
    """A member of a suite that could not be loaded. The other members still run.

    Attributes
    ----------
    name : str
    reason : str
        The message of the error.
    """

    name: str
    reason: str


def load_each(members: Mapping[str, T], load: Callable[[T], Dataset]) -> list[Dataset | Unavailable]:
    """Load the members of a suite. One that fails is reported in its place, unless all do.

    Parameters
    ----------
    members : mapping
        From each member's name to the argument of ``load``.
    load : callable

    Returns
    -------
    list of Dataset or Unavailable
    """
    results: list[Dataset | Unavailable] = []
    for name, member in members.items():
        try:
            results.append(load(member).memory_mapped())
        except InputError as error:
            results.append(Unavailable(name, str(error)))
    reasons = [result.reason for result in results if isinstance(result, Unavailable)]
    if len(reasons) == len(results):
        raise InputError("\n".join(["No dataset could be loaded.", *list(dict.fromkeys(reasons))[:5]]))
    return results
