"""The Parquet file of a bundle: the table of runs, and the columns that turn its rows back into records."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import BaseModel, ConfigDict, Field, Json, TypeAdapter

from fsbench.record import NUMERIC_COLUMNS, TAG_COLUMNS, Record, Status, runs_table

from .layout import USED_BY, sweeps_of

GROUP_ROWS = 100
MAX_ROWS = 1_000_000
MAX_COLUMNS = 5000
MAX_GROUP_BYTES = 2**30  # that a row group may take in memory
MAX_BYTES = 2**35  # and all of them

# Keys and names go into searches and file names.
Key = Annotated[str, Field(pattern=r"^[0-9A-Za-z_-]{1,64}$")]
Name = Annotated[str, Field(pattern=r"^\w[\w-]{0,199}$")]
Printable = Annotated[str, Field(pattern=r"^[ -~]{1,100}$")]
_PARAMETER = re.compile(r"(dataset|fs|classifier|subset|preprocess|noise|seed|folds)(\.|$)")
_TEXTS = TypeAdapter(dict[str, str])
_NUMBERS = TypeAdapter(dict[str, float], config=ConfigDict(strict=True))
_LISTS = TypeAdapter(dict[str, list[float | None]], config=ConfigDict(strict=True))


class _Details(BaseModel):
    config: dict[str, Any] = {}
    fingerprint: str = ""
    versions: dict[Printable, Printable] = {}


class _Row(BaseModel):
    """The columns that every row has. The others are parameters, metrics, tags and values per fold."""

    model_config = ConfigDict(extra="allow", strict=True, hide_input_in_errors=True)

    dataset: str
    fs: str
    fingerprint: str
    status: Status
    time_ms: Annotated[int, Field(ge=0, lt=2**45)]
    selected: list[list[str]] = []
    name: str = Field(alias="run.name")
    cache_key: Key = Field(alias="run.cache_key")
    config_keys: list[Key] = Field(alias="run.config_keys", min_length=1, max_length=8)
    sweeps: list[Name] = Field(alias="run.sweeps", max_length=10_000)
    duration_ms: int = Field(alias="run.duration_ms", ge=0, lt=2**40)
    messages: Json[dict[str, Annotated[int, Field(ge=0, lt=2**40)]]] = Field(alias="run.warnings")
    details: Json[_Details] = Field(alias="run.details")


def to_parquet(records: Sequence[Record]) -> bytes:
    """Write cells' records as a Parquet file.

    Parameters
    ----------
    records : sequence of Record

    Returns
    -------
    bytes
    """
    own = {
        "run.name": [record.name for record in records],
        "run.cache_key": [record.cache_key for record in records],
        "run.config_keys": [record.config_keys for record in records],
        "run.sweeps": [list(sweeps_of(record.tags)) for record in records],
        "run.duration_ms": [record.duration_ms for record in records],
        "run.warnings": [json.dumps(record.warnings) for record in records],
        "run.details": [json.dumps(record.details) for record in records],
    }
    runs = runs_table(records).drop(columns=["run_id", "imported"]).assign(**own)
    file = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pandas(runs, preserve_index=False), file, GROUP_ROWS, compression="zstd")
    return file.getvalue().to_pybytes()


def from_parquet(path: Path) -> Iterator[list[Record]]:
    """Read the records back, trusting nothing in the file.

    Parameters
    ----------
    path : pathlib.Path

    Yields
    ------
    list of Record
        A few at a time.

    Raises
    ------
    ValueError
        If the file is not such a table, or is too large.
    """
    metadata = pq.read_metadata(path)
    if metadata.num_rows > MAX_ROWS or metadata.num_columns > MAX_COLUMNS:
        raise ValueError(f"it has more than {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns")
    # Text is read as a dictionary, so that a long value repeated many times is measured before it is copied.
    leaves = [metadata.schema.column(i).path for i in range(metadata.num_columns)]
    total = 0
    with pq.ParquetFile(path, read_dictionary=leaves, arrow_extensions_enabled=False) as file:
        for number in range(metadata.num_row_groups):
            chunks = [metadata.row_group(number).column(i) for i in range(metadata.num_columns)]
            size = sum(chunk.total_uncompressed_size + 8 * chunk.num_values for chunk in chunks)
            if size <= MAX_GROUP_BYTES:
                group = file.read_row_group(number)
                size += sum(_text_bytes(array) for column in group.columns for array in column.chunks)
            if size > MAX_GROUP_BYTES or (total := total + size) > MAX_BYTES:
                raise ValueError("it would take too much memory to unpack")
            for batch in group.to_batches(GROUP_ROWS):
                columns = [column.cast(_plain_type(column.type)) for column in batch.columns]
                yield [_to_record(row) for row in pa.record_batch(columns, batch.schema.names).to_pylist()]


def _text_bytes(array: pa.Array) -> int:
    if pa.types.is_list(array.type):
        return _text_bytes(array.flatten())
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices), min_count=0).as_py()
    if array.type not in (pa.float64(), pa.int64(), pa.null()):
        raise ValueError(f"it has a column of type {array.type}")
    return 0


def _plain_type(type_: pa.DataType) -> pa.DataType:
    if pa.types.is_list(type_):
        return pa.list_(_plain_type(type_.value_type))
    return type_.value_type if pa.types.is_dictionary(type_) else type_


def _to_record(fields: dict[str, Any]) -> Record:
    row = _Row.model_validate({name: value for name, value in fields.items() if value is not None})
    rest = dict(row.model_extra or {}) | {
        "dataset": row.dataset,
        "fs": row.fs,
        "fingerprint": row.fingerprint,
    }
    for derived in ("warnings", "run_id", "imported"):
        rest.pop(derived, None)
    numbers = _NUMBERS.validate_python({name: rest[name] for name in NUMERIC_COLUMNS if name in rest})
    rest |= {name: np.format_float_positional(value, trim="-") for name, value in numbers.items()}
    tags = {name: rest.pop(name) for name in TAG_COLUMNS if name in rest}
    params = {name: rest.pop(name) for name in list(rest) if _PARAMETER.match(name)}
    per_fold = _LISTS.validate_python(
        {name: rest.pop(name) for name in list(rest) if name.startswith("fold_")}
    )
    return Record(
        row.name,
        row.cache_key,
        tuple(row.config_keys),
        _TEXTS.validate_python(params),
        _NUMBERS.validate_python(rest),
        _TEXTS.validate_python(tags) | {USED_BY + sweep: "0" for sweep in row.sweeps},
        {
            name.removeprefix("fold_"): [math.nan if value is None else value for value in values]
            for name, values in per_fold.items()
        },
        row.selected,
        row.messages,
        row.details.model_dump(exclude_defaults=True),
        row.status,
        time_ms=row.time_ms,
        duration_ms=row.duration_ms,
    )
