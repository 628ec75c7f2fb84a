"""A table as its source holds it, before cleaning."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd
from scipy.sparse import csr_array

from fsbench.datasets.checks import MAX_CELLS
from fsbench.errors import InputError


@dataclass(frozen=True, eq=False)
class RawTable:
    """What every reader returns.

    Attributes
    ----------
    frame : pandas.DataFrame
        The cells under unique column names. Its index counts the source's rows of data from 0.
    notes : tuple of str
        What was assumed while reading.
    decimal : {".", ",", None}
        The source's decimal mark.
    target : str or None
        The column that the source marks as its target.
    ignored : tuple of str
        Those that it marks as no features.
    categories : tuple of str
        Those that it marks as holding levels.
    header : list of str or None
        The row of names as it is written, with any repeats.
    sparse : scipy.sparse.csr_array or None
        The cells of a sparse source. ``frame`` then holds only the columns that are not kept there.
    sparse_names : list of str or None
        The names of all columns of a sparse source, which has an empty one for each in ``frame``.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    decimal: str | None = None
    target: str | None = None
    ignored: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    header: list[str] | None = None
    sparse: csr_array | None = None
    sparse_names: list[str] | None = None

    @property
    def columns(self) -> pd.Index:
        """The names of all columns."""
        return self.frame.columns if self.sparse is None else pd.Index(self.sparse_names)

    def with_columns(self, more: pd.DataFrame) -> "RawTable":
        """Add columns on the right. Rows match by position."""
        frame = pd.concat([self.frame, more.set_axis(self.frame.index)], axis="columns")
        if self.sparse is None:
            return replace(self, frame=frame)
        names = [*self.columns, *more.columns]
        parts = (self.sparse.data, self.sparse.indices, self.sparse.indptr)
        return replace(
            self, frame=frame, sparse=csr_array(parts, (len(frame), len(names))), sparse_names=names
        )

    def dense(self, names: Iterable[str]) -> pd.DataFrame:
        """These columns, wherever they are kept."""
        names = list(names)
        if self.sparse is None:
            return self.frame[names]
        absent = [name for name in names if name not in self.frame]
        refuse_cells(len(self.frame), len(absent))
        cells = self.sparse[:, self.columns.get_indexer(absent)].toarray()
        return pd.concat([self.frame, pd.DataFrame(cells, self.frame.index, absent)], axis="columns")[names]


def refuse_cells(rows: int, columns: int) -> None:
    """Refuse a dense table that is too large.

    Parameters
    ----------
    rows, columns : int
    """
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"its {rows:,} rows of {columns:,} columns are past the limit of {MAX_CELLS:,} cells. "
            "Save a sample of its rows."
        )
