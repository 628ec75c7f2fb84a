"""Formats whose columns have names and types: Parquet, Feather, Stata, SAS and SPSS."""

from pathlib import Path

import numpy as np
import pandas as pd

from fsbench.datasets.cleaning.frames import memory_table
from fsbench.datasets.files.layout import Reading
from fsbench.datasets.table import RawTable, refuse_cells

COLUMNS_AT_ONCE = 2000
CELLS_AT_ONCE = 2_000_000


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
    from pyarrow import parquet, types

    with parquet.ParquetFile(file) as source:
        schema, rows = source.schema_arrow, source.metadata.num_rows
        refuse_cells(rows, len(schema))
        if len(set(schema.names)) < len(schema):
            return memory_table(source.read())
        # Numbers go straight into one block, a few columns at a time. Read at once, they would be held
        # twice, and Arrow would take some 20 kB for each column however short.
        index = list(map(str, (schema.pandas_metadata or {}).get("index_columns", [])))
        fields = [field for field in schema if field.name not in index]
        wide = len(fields) > COLUMNS_AT_ONCE
        is_number = [
            types.is_floating(each.type) or (wide and types.is_integer(each.type)) for each in fields
        ]
        numeric = [field.name for field, chosen in zip(fields, is_number, strict=True) if chosen]
        others = [field.name for field, chosen in zip(fields, is_number, strict=True) if not chosen]
        block, step = np.empty((len(numeric), rows)), min(COLUMNS_AT_ONCE, CELLS_AT_ONCE // (rows + 1) + 1)
        for start in range(0, len(numeric), step):
            for position, column in enumerate(source.read(numeric[start : start + step]).columns, start):
                block[position] = column.to_numpy()
        rest = source.read(others, use_pandas_metadata=True).to_pandas()
    rest = rest.set_axis(others, axis="columns")
    numbers = pd.DataFrame(block.T, rest.index, numeric, copy=False)
    return memory_table(pd.concat([numbers, rest], axis="columns")[[field.name for field in fields]])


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
