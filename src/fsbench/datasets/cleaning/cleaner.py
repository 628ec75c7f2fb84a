"""The transformer that decides once how to read each column, and reads all later rows the same way."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from fsbench.datasets.checks import format_names
from fsbench.datasets.cleaning.numerals import table_decimal_mark
from fsbench.datasets.cleaning.parsers import NUMERIC, Categories, Notation, Numbers, Parser, choose_parser
from fsbench.datasets.dataset import Dataset
from fsbench.errors import InputError

HEAD_ROWS = 200


class Cleaner(TransformerMixin, BaseEstimator):
    """Turn the columns of a raw table into floats and categories.

    ``fit`` decides each column's kind, decimal mark, date format and levels. ``transform`` only applies
    those decisions, so a row gives the same result alone as in any batch.

    Parameters
    ----------
    columns : sequence of str, optional
        The columns to return. By default all.
    categories : collection of str
        Columns whose every value is a level, even a number or "NA".
    numbers : collection of str
        Columns that hold numbers, whatever they look like.
    missing : sequence
        Further marks for a missing value, such as -999.
    decimal : {".", ","}, optional
        The decimal mark, where a column leaves it open.
    date_format : str, optional
        Such as ``"%d/%m/%Y"``.

    Attributes
    ----------
    parsers_ : dict
        For each column, the ``Numbers``, ``Dates`` or ``Categories`` that reads it.
    remarks_ : dict
        Each assumption that was made, and the columns that it is about.
    positions_ : dict
        Where each column is in an array, which has no names.
    width_ : int
        The number of columns of such an array.

    Examples
    --------
    >>> cleaner = Cleaner().fit({"price": ["1.234,50", "980,00"], "day": ["31/01/1970", "01/02/1970"]})
    >>> cleaner.transform({"price": ["1.234"], "day": ["02/01/1970"]}).to_dict("list")
    {'price': [1234.0], 'day': [1.0]}
    """

    def __init__(
        self,
        columns: Sequence[str] | None = None,
        *,
        categories: Collection[str] = (),
        numbers: Collection[str] = (),
        missing: Sequence = (),
        decimal: str | None = None,
        date_format: str | None = None,
    ) -> None:
        self.columns = columns
        self.categories = categories
        self.numbers = numbers
        self.missing = missing
        self.decimal = decimal
        self.date_format = date_format

    def fit(self, X: Any, y: Any = None) -> "Cleaner":
        """Decide how to read each column.

        Parameters
        ----------
        X : table
            A pandas, Polars or Arrow table, a dict of columns, or an array.
        y : ignored

        Returns
        -------
        Cleaner
        """
        table = as_frame(X)
        self.width_ = table.shape[1]
        self.positions_ = {name: position for position, name in enumerate(table.columns.tolist())}
        table = table if self.columns is None else _take(table, self.columns)
        notation = table_notation(table, self.missing, self.decimal, self.date_format)
        self.parsers_: dict[str, Parser] = dict.fromkeys(table.columns.tolist(), Numbers(notation))
        self.remarks_: dict[str, list[str]] = defaultdict(list)
        for name in table.columns[~_is_numeric(table) | table.columns.isin(self.categories)]:
            with column_errors(name):
                if name in self.categories:
                    self.parsers_[name] = Categories.of(table[name], notation)
                    continue
                self.parsers_[name], remark = choose_parser(table[name], notation, name in self.numbers)
            if remark:
                self.remarks_[remark].append(name)
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """Read rows as the training table was read.

        Parameters
        ----------
        X : table
            Other columns are ignored, and a level that training never saw becomes a missing value.

        Returns
        -------
        pandas.DataFrame
        """
        names = list(self.parsers_)
        table = _take(self._named(X), names)
        # Columns that are numbers already pass as one block, which matters in a wide table.
        plain = _is_numeric(table) & np.array(
            [isinstance(each, Numbers) for each in self.parsers_.values()], bool
        )
        block = table.loc[:, plain].to_numpy(dtype=float, na_value=np.nan)
        block = Numbers(Notation(tuple(map(str, self.missing)))).without_marks(block)
        numbers = pd.DataFrame(block, table.index, table.columns[plain], copy=False)
        others = {}
        for name in table.columns[~plain]:
            with column_errors(name):
                others[name] = self.parsers_[name].parse(table[name])
        return pd.concat([numbers, pd.DataFrame(others, table.index)], axis=1)[names] if others else numbers

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns that ``transform`` returns.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        numpy.ndarray of str
        """
        return np.array(list(self.parsers_), dtype=object)

    def _named(self, X: Any) -> pd.DataFrame:
        if not (sparse.issparse(X) or (isinstance(X, np.ndarray) and X.shape[1:] == (self.width_,))):
            return as_frame(X)
        if X.shape[1] != self.width_:
            raise InputError(f"X has {X.shape[1]:,} columns, and the training table had {self.width_:,}.")
        positions = [self.positions_[name] for name in self.parsers_]
        chosen = X.tocsr()[:, positions].toarray() if sparse.issparse(X) else X[:, positions]
        return pd.DataFrame(chosen, columns=list(self.parsers_))


def fitted_cleaner(dataset: Dataset, columns: Sequence[str] | None = None) -> Cleaner:
    """Get the transformer that reads new rows as a dataset's own were read.

    Parameters
    ----------
    dataset : Dataset
    columns : sequence of str, optional
        The features that it returns, in this order. By default all.

    Returns
    -------
    Cleaner

    Examples
    --------
    >>> from fsbench.datasets import from_frame
    >>> dataset = from_frame({"price": ["1.234,5", "9,5", "3,0", "7,5"], "n": [1, 5, 2, 5]}, [0, 1, 0, 1])
    >>> fitted_cleaner(dataset, ["price"]).transform({"price": ["1.234"]}).to_dict("list")
    {'price': [1234.0]}
    """
    names = dataset.feature_names if columns is None else list(columns)
    positions = {name: position for position, name in enumerate(dataset.feature_names)}
    known = dataset.cleaner.parsers_ if dataset.cleaner else {}
    cleaner = copy(dataset.cleaner or Cleaner()).set_params(columns=names)
    cleaner.width_, cleaner.positions_ = len(positions), {name: positions[name] for name in names}
    cleaner.parsers_, cleaner.remarks_ = {}, {}
    for name in names:  # one that was generated, not read, is clean already
        if name not in known and dataset.categorical[positions[name]]:
            cleaner.parsers_[name] = Categories(dataset.X[name].cat.categories, Notation())
        else:
            cleaner.parsers_[name] = known.get(name) or Numbers(Notation())
    return cleaner


def as_frame(X: Any) -> pd.DataFrame:
    """Convert any dense table.

    Parameters
    ----------
    X : table
        A pandas, Polars or Arrow table, a dict of columns, or an array.

    Returns
    -------
    pandas.DataFrame
        With unique string names.
    """
    try:
        table = X.to_pandas() if hasattr(X, "to_pandas") else pd.DataFrame(X, copy=False)
    except ValueError as error:
        raise InputError(f"X must be a table of rows and columns: {error}") from None
    return table.set_axis(unique_names(map(str, table.columns.tolist())), axis="columns")


def unique_names(names: Iterable[str]) -> list[str]:
    """Number repeated names as pandas does when it reads a file.

    Parameters
    ----------
    names : iterable of str

    Returns
    -------
    list of str

    Examples
    --------
    >>> unique_names("aba")
    ['a', 'b', 'a.1']
    """
    names = list(names)
    taken, repeats, unique = set(names), Counter[str](), {}
    for name in names:
        candidate = name
        while candidate in unique or (candidate != name and candidate in taken):
            repeats[name] += 1
            candidate = f"{name}.{repeats[name]}"
        unique[candidate] = True
    return list(unique)


def table_notation(
    table: pd.DataFrame, missing: Iterable, decimal: str | None, date_format: str | None
) -> Notation:
    """Complete what the user said of a table's notation.

    Parameters
    ----------
    table : pandas.DataFrame
        Its first rows tell the decimal mark.
    missing, decimal, date_format
        As for ``Cleaner``.

    Returns
    -------
    Notation
    """
    heads = (column.tolist() for _, column in table.loc[:, ~_is_numeric(table)].head(HEAD_ROWS).items())
    texts = ([cell.strip() for cell in head if isinstance(cell, str)] for head in heads)
    return Notation(tuple(map(str, missing)), decimal or table_decimal_mark(texts), date_format)


@contextmanager
def column_errors(name: object) -> Iterator[None]:
    """Begin the message of an InputError with the column that it is about.

    Parameters
    ----------
    name : object
    """
    try:
        yield
    except InputError as error:
        raise InputError(f"column {name!r} {error}") from None


def _is_numeric(table: pd.DataFrame) -> np.ndarray:
    return np.array([dtype.kind in NUMERIC for dtype in table.dtypes], dtype=bool)


def _take(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    positions = table.columns.get_indexer(names)
    if (positions < 0).any():
        raise InputError(f"The table lacks the column(s) {format_names(np.array(names)[positions < 0])}.")
    return table.iloc[:, positions]
