"""What every file reader takes and gives."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Reading:
    """The options of ``load_file`` that say how a file is written. None means: as the file suggests."""

    header: bool | None = None
    skip: int | None = None
    delimiter: str | None = None
    quote: str = '"'
    decimal: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    verbatim: bool = False  # keep cells such as "NA", since a column may have them as a level


@dataclass(frozen=True)
class Table:
    """A file's cells under unique column names, what was assumed, and its decimal mark if known.

    ``ignored`` are the columns that the source itself marks as no features.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    decimal: str | None = None
    ignored: tuple[str, ...] = ()
