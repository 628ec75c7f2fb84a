"""CSV and its relatives. DuckDB detects the delimiter, and pandas reads the cells in any encoding."""

import csv
import gzip
import re
import warnings
from itertools import islice
from pathlib import Path
from statistics import mode
from tempfile import TemporaryDirectory

import pandas as pd

from fsbench.datasets.cleaning.cells import GAPS
from fsbench.datasets.cleaning.columns import WITH_COMMAS
from fsbench.datasets.cleaning.numerals import decimal_mark
from fsbench.datasets.files.layout import HEAD_ROWS, Layout, Rows, find_layout, name_columns, trim_rows
from fsbench.datasets.files.reading import Reading, Table
from fsbench.errors import InputError

MIN_HEAD_ROWS = 20
HEAD_CHARACTERS = 200_000
SNIFFED_CHARACTERS = 20_000


def read_delimited(file: Path, reading: Reading) -> Table:
    lines = _first_lines(file, reading)
    delimiter = reading.delimiter or _detect_delimiter(lines[reading.skip or 0 :], reading.quote)
    head = _split(lines, delimiter, reading.quote)
    layout = find_layout(head, reading)
    names = _names(lines, head, layout, delimiter, reading.quote)
    rows = head[layout.start :]
    decimal = reading.decimal or decimal_mark(
        [row[j] for row in rows if j < len(row)] for j in layout.numeric
    )

    width = max(len(names or ()), *map(len, rows))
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
            names=range(width),
            keep_default_na=False,
            na_values=[""] if reading.verbatim else GAPS,
        )
    _refuse_long_rows(body, len(names) if names else mode(len(row) for row in rows if any(row)))
    frame, trimmed = trim_rows(name_columns(body, names))
    if frame.shape[1] < 2:
        raise InputError(
            "it has a single column. Name what separates its cells, as in dataset.delimiter=space."
        )
    commas = (f"{WITH_COMMAS}.",) if decimal == "," and not reading.decimal else ()
    return Table(frame, layout.notes + trimmed + commas, decimal)


def _first_lines(file: Path, reading: Reading) -> list[str]:
    opener = gzip.open if file.suffix.lower() == ".gz" else open
    with opener(file, "rt", encoding=reading.encoding) as stream:
        lines = list(islice(stream, (reading.skip or 0) + MIN_HEAD_ROWS))
        lines += stream.readlines(HEAD_CHARACTERS)[: HEAD_ROWS - MIN_HEAD_ROWS]  # fewer rows of a wide table
    lines = [line.removeprefix("\ufeff") for line in lines]
    if lines and "\0" in lines[0]:
        raise UnicodeError("NUL characters")
    return lines


def _detect_delimiter(lines: list[str], quote: str) -> str:
    import duckdb

    filled = [line for line in lines if line.strip()]
    lower_half = filled[len(filled) // 2 :]  # clear of any title
    with TemporaryDirectory() as folder, duckdb.connect(config={"threads": 1}) as database:
        sample = Path(folder, "sample.csv")
        sample.write_text("".join(lower_half)[:SNIFFED_CHARACTERS], encoding="utf-8")
        query = "SELECT Delimiter FROM sniff_csv(?, quote=?, comment='', all_varchar=true, null_padding=true)"
        try:
            [(delimiter,)] = database.execute(query, [str(sample), quote]).fetchall()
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


def _split(lines: list[str], delimiter: str, quote: str) -> Rows:
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    rows = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows]


def _names(lines: list[str], head: Rows, layout: Layout, delimiter: str, quote: str) -> list[str] | None:
    if layout.header is None:
        return None
    names = head[layout.header]
    # Padding stays in the names, as it does when users read the same file with pandas.
    padded = next(islice(csv.reader(lines, delimiter=delimiter, quotechar=quote), layout.header, None), [])
    if [name.strip() for name in padded] == names:
        names = padded
    rows = [row for row in head[layout.start :] if any(row)]
    has_row_names = all(len(row) == len(names) + 1 for row in rows) and any(row[-1] for row in rows)
    if has_row_names and len({row[0] for row in rows}) == len(rows):  # R writes no name above them
        return ["", *names]
    return names


def _refuse_long_rows(body: pd.DataFrame, width: int) -> None:
    extra = body.iloc[:, width:].notna().any(axis="columns")
    if extra.any():
        raise InputError(
            f"data row {extra.idxmax() + 1} has more cells than the table's {width} columns. Put quotes "
            "around cells that hold the delimiter, or name the right one with dataset.delimiter."
        )
