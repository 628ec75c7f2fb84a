"""CSV and its relatives. DuckDB detects the delimiter, and pandas reads the cells in any encoding."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import mode

import pandas as pd

from fsbench.datasets.cleaning.numerals import is_number, respelled_numbers, table_decimal_mark
from fsbench.datasets.cleaning.parsers import WITH_COMMAS
from fsbench.datasets.cleaning.roles import find_column
from fsbench.datasets.cleaning.values import MISSING
from fsbench.datasets.files.layout import (
    HEAD_ROWS,
    ORANGE_DISCRETE,
    Layout,
    Reading,
    Rows,
    column_names,
    find_layout,
    to_table,
)
from fsbench.datasets.table import RawTable
from fsbench.errors import InputError
from fsbench.scratch import temporary_folder

MIN_HEAD_ROWS = 20
HEAD_CHARACTERS = 200_000
SNIFFED_CHARACTERS = 20_000


def read_delimited(file: Path, reading: Reading) -> RawTable:
    """Read CSV, TSV and the like.

    Parameters
    ----------
    file : pathlib.Path
    reading : Reading

    Returns
    -------
    RawTable
    """
    lines = _first_lines(file, reading)
    delimiter = reading.delimiter or _detect_delimiter(lines[reading.skip or 0 :], reading)
    head = list(_split(lines, delimiter, reading.quote))
    layout = find_layout(head, reading)
    header = _header(lines, head, layout, delimiter, reading.quote)
    rows = [row for row in head[layout.start :] if any(row)]
    if not rows:
        raise InputError("it has no rows of data. Export the table again.")
    width = len(header) if header else mode(map(len, rows))
    columns = [[row[j] for row in rows if j < len(row)] for j in range(width)]
    if reading.quote == '"' and not any('"' in line for line in lines):
        _refuse_single_quotes(columns)
    decimal = reading.decimal or table_decimal_mark(columns[j] for j in layout.numeric if j < width)
    as_text = _may_hold_levels(columns, header, layout, reading)

    # Text far down a column of numbers gives mixed types, which cleaning sorts out.
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        body = pd.read_csv(
            file,
            sep=r"\s+" if delimiter == " " else delimiter,
            quotechar=reading.quote,
            encoding=reading.encoding,
            decimal=decimal or ".",
            skiprows=layout.start,
            skipinitialspace=True,
            names=range(max(width, *map(len, rows))),
            dtype=dict.fromkeys(as_text, "str"),
            keep_default_na=False,
            na_values=[""] if reading.verbatim else MISSING,
            compression=None,
        )
    for j in as_text:
        body[j] = _numbers_if_lossless(body[j])
    _refuse_long_rows(body, width)
    table = to_table(body, header, layout)
    if table.frame.shape[1] < 2 and not reading.one_column:
        raise InputError(
            "it has a single column. Name what separates its cells, as in dataset.delimiter=space."
        )
    unfinished = table.frame.index[table.frame.iloc[:, -1].isna()]
    if len(unfinished):
        with file.open(encoding=reading.encoding) as stream:
            data = islice(_split(stream, delimiter, reading.quote), layout.start, None)
            _refuse_short_rows(data, set(unfinished), table.frame.shape[1])
    commas = (f"{WITH_COMMAS}.",) if decimal == "," and not reading.decimal else ()
    return replace(table, notes=table.notes + commas, decimal=decimal)


def _first_lines(file: Path, reading: Reading) -> list[str]:
    with file.open(encoding=reading.encoding) as stream:
        lines = list(islice(stream, (reading.skip or 0) + MIN_HEAD_ROWS))
        lines += stream.readlines(HEAD_CHARACTERS)[: HEAD_ROWS - MIN_HEAD_ROWS]  # fewer rows of a wide table
    lines = [line.removeprefix("\ufeff") for line in lines]
    if lines and "\0" in lines[0]:
        raise UnicodeError("NUL characters")
    return lines


def _detect_delimiter(lines: list[str], reading: Reading) -> str:
    import duckdb

    filled = [line for line in lines if line.strip()]
    lower_half = filled[len(filled) // 2 :]  # clear of any title
    marked = max(sum(mark in line for line in lower_half) for mark in ",;|\t")
    if marked <= len(lower_half) / 10:  # DuckDB does not try spaces
        widths = {len(row) for row in _split(lower_half, " ", reading.quote)}
        if reading.one_column or widths == {1}:
            return "\t"
        if len(widths) == 1:
            return " "
    with temporary_folder() as folder, duckdb.connect(config={"threads": 1}) as database:
        sample = Path(folder, "sample.csv")
        sample.write_text("".join(lower_half)[:SNIFFED_CHARACTERS], encoding="utf-8")
        query = "SELECT Delimiter FROM sniff_csv(?, quote=?, comment='', all_varchar=true, null_padding=true)"
        try:
            [(delimiter,)] = database.execute(query, [str(sample), reading.quote]).fetchall()
        except duckdb.Error:
            raise InputError(
                "its delimiter is unclear. Name it, as in dataset.delimiter=semicolon."
            ) from None
    # With a decimal comma in every cell, DuckDB takes "1,5;2,5" for three cells.
    rivals = [set(re.findall(r"\d,\d+ ?([;|\t])|([;|\t]) ?-?\d+,\d", line)) for line in lower_half]
    if delimiter == "," and rivals and all(rivals):
        rival = "".join(min(rivals[0]))
        if len({line.count(rival) for line in filled[1:] + filled[:1] if "," in line or rival in line}) == 1:
            return rival
    return delimiter


def _split(lines: Iterable[str], delimiter: str, quote: str) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    for row in csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True):
        yield list(map(str.strip, row))


def _header(lines: list[str], head: Rows, layout: Layout, delimiter: str, quote: str) -> list[str] | None:
    if layout.header is None:
        return None
    names = head[layout.header]
    # Padding stays in the names, as it does when users read the same file with pandas.
    padded = next(islice(csv.reader(lines, delimiter=delimiter, quotechar=quote), layout.header, None), [])
    if [name.strip() for name in padded] == names:
        names = padded
    rows = [row for row in head[layout.start :] if any(row)]
    if not (all(len(row) == len(names) + 1 for row in rows) and any(row[-1] for row in rows)):
        return names
    first = [row[0] for row in rows]
    # R writes no name above the names of the rows, and people write none above a class that comes first.
    row_names = len(set(first)) == len(first) and all(
        cell.isdecimal() or not is_number(cell) for cell in first
    )
    if row_names or (0 not in layout.numeric and len(names) in layout.numeric):
        return ["", *names]
    raise InputError(
        f"it has {len(names)} names for {len(names) + 1} columns. Add the one that is lacking, or number the "
        f"columns from 0 with dataset.header=false dataset.skip={layout.start}."
    )


def _may_hold_levels(columns: Rows, header: list[str] | None, layout: Layout, reading: Reading) -> list[int]:
    """The columns of numbers whose spelling may matter."""
    names = pd.Index(column_names(range(len(columns)), header))
    found = {j for j, (kind, _) in enumerate(layout.declared) if ORANGE_DISCRETE.fullmatch(kind)}
    for wanted in reading.levels:
        with suppress(InputError):  # it is reported once the table is read
            found.add(names.get_loc(find_column(names, "", wanted)))
    numeric = (j for j in layout.numeric if j < len(columns))
    return [j for j in numeric if j in found or respelled_numbers(set(columns[j]))]


def _numbers_if_lossless(texts: pd.Series) -> pd.Series:
    with suppress(ValueError):
        if (numbers := pd.to_numeric(texts)).nunique() == texts.nunique():
            return numbers
    return texts


def _refuse_single_quotes(columns: Rows) -> None:
    for cells in columns:
        if (filled := set(cells) - set(MISSING)) and all(re.fullmatch("'.*'", cell) for cell in filled):
            raise InputError(
                f"it has cells in single quotes, such as {min(filled)}. Set dataset.quote=single."
            )


def _refuse_long_rows(body: pd.DataFrame, width: int) -> None:
    extra = body.iloc[:, width:].notna().any(axis="columns")
    if extra.any():
        raise InputError(
            f"data row {extra.idxmax() + 1} has more cells than the table's {width} columns. Put quotes "
            "around cells that hold the delimiter, or name the right one with dataset.delimiter."
        )


def _refuse_short_rows(rows: Iterable[list[str]], suspects: set[int], width: int) -> None:
    """pandas fills a short row from the left without a word, whichever cell it lacks."""
    counted = (row for row in rows if len(row) > 1 or any(row))  # as pandas counts them
    for position, row in enumerate(islice(counted, max(suspects) + 1)):
        if position in suspects and 1 < len(row) < width:
            raise InputError(
                f"data row {position + 1} has only {len(row)} of {width} cells, so it is unclear which are "
                "missing. Add them, even if empty, or remove the row."
            )
