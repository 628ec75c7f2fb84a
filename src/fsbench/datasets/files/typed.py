"""Formats whose columns have names and types: Parquet, Feather, Stata, SAS and SPSS."""

from pathlib import Path

import pandas as pd

from fsbench.datasets.cleaning.frames import memory_table
from fsbench.datasets.files.layout import Reading
from fsbench.datasets.table import RawTable, refuse_cells


def read_parquet(file: Path, reading: Reading) -> RawTable:
    """Read a Parquet file.

    Parameters
    ----------
    file : pathlib.Path
    reading : Reading

    Returns
    -------
    RawTable
    """
    from pyarrow import parquet

    with parquet.ParquetFile(file) as source:
        refuse_cells(source.metadata.num_rows, source.metadata.num_columns)
        return memory_table(source.read())


def read_feather(file: Path, reading: Reading) -> RawTable:
    """Read a Feather (Arrow IPC) file.

    Parameters
    ----------
    file : pathlib.Path
    reading : Reading

    Returns
    -------
    RawTable
    """
    return memory_table(pd.read_feather(file))


def read_statistical(file: Path, reading: Reading) -> RawTable:
    """Read a file of Stata, SAS or SPSS. Values that have labels become those labels.

    Parameters
    ----------
    file : pathlib.Path
    reading : Reading

    Returns
    -------
    RawTable
    """
    import pyreadstat

    suffix = file.suffix.lower()
    read = getattr(pyreadstat, {".xpt": "read_xport", ".zsav": "read_sav"}.get(suffix, f"read_{suffix[1:]}"))
    try:
        frame, about = read(file, **({} if reading.encoding == "utf-8" else {"encoding": reading.encoding}))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(str(error)) from None
    for name, labels in about.variable_value_labels.items():
        # Where only some values have labels, as 99 for "refused" among ages, cleaning asks about them.
        labelled = frame[name].astype(object).replace(labels)
        frame[name] = labelled.astype("category") if frame[name].dropna().isin(labels).all() else labelled
    return memory_table(frame)
