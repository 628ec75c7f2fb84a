"""The readers of each kind of file, and their size limits."""

import csv
import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from fsbench.datasets.checks import MAX_CELLS, format_names
from fsbench.datasets.cleaning.cells import spell
from fsbench.datasets.cleaning.table import unique_names
from fsbench.datasets.files.delimited import read_delimited
from fsbench.datasets.files.layout import HEAD_ROWS, find_layout, name_columns, trim_rows
from fsbench.datasets.files.reading import Reading, Table
from fsbench.errors import InputError

# liac-arff rejects Weka's ranges and dates, and truncates a fraction in an INTEGER column.
_ATTRIBUTE = r"""(?i)^(\s*@attribute\s+(?:'.*'|".*"|[^\s'"]\S*)\s+)"""
_ARFF_TYPES = {
    re.compile(_ATTRIBUTE + r"(?:integer|real|numeric)\b[^'\"]*$"): r"\1NUMERIC",
    re.compile(_ATTRIBUTE + r"date\b.*$"): r"\1STRING",
}


def read_parquet(file: Path, reading: Reading) -> Table:
    from pyarrow import parquet

    metadata = parquet.read_metadata(file)
    _refuse_cells(metadata.num_rows, metadata.num_columns)
    frame = pd.read_parquet(file)
    index = [level for level in frame.index.names if level is not None and level not in frame]
    frame = (frame.reset_index(index) if index else frame).reset_index(drop=True)
    names = unique_names(map(str, frame.columns))
    return Table(frame.set_axis(names, axis="columns"), ignored=tuple(names[: len(index)]))


def read_arff(file: Path, reading: Reading) -> Table:
    import arff

    lines = file.read_text(encoding=reading.encoding).removeprefix("\ufeff").split("\n")
    declarations = [n for n, line in enumerate(lines) if line.lstrip().startswith("@")]
    _refuse_cells(len(lines) - len(declarations), len(declarations))  # a sparse file is small for its cells
    for n in declarations:
        lines[n] = re.sub(r"^\s*(@\w+)\s+", r"\1 ", lines[n])
        for pattern, plain in _ARFF_TYPES.items():
            lines[n] = pattern.sub(plain, lines[n])
    try:
        content = arff.load(iter(lines))
    except arff.ArffException as error:
        raise InputError(f"it is not valid ARFF. {str(error)[:300]}") from None
    kinds = dict(content["attributes"])
    frame = pd.DataFrame(content["data"], columns=list(kinds))
    return Table(frame.astype({name: "category" for name, kind in kinds.items() if isinstance(kind, list)}))


def read_workbook(file: Path, reading: Reading) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(file) as book:
            titles = book.sheet_names
            if reading.sheet is not None and reading.sheet not in titles:
                raise InputError(
                    f"it has no sheet {reading.sheet!r}. Set dataset.sheet to one of {format_names(titles)}."
                )
            wanted = [reading.sheet] if reading.sheet else titles
            sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in wanted)
            sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
            rows = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(
            f"it is not a readable workbook ({error}). Save it again, without a password."
        ) from None

    head = [[spell(cell).strip() for cell in row] for row in rows[: (reading.skip or 0) + HEAD_ROWS]]
    layout = find_layout(head, reading)
    names = None if layout.header is None else [spell(cell) for cell in rows[layout.header]]
    body = pd.DataFrame(rows[layout.start :], dtype=object)
    frame, trimmed = trim_rows(name_columns(body.mask(body == ""), names))
    notes = layout.notes + trimmed
    if reading.sheet is None and len(titles) > 1:
        notes = (
            f"Read the largest sheet, {sheet.name!r}, of {format_names(titles)} (see dataset.sheet).",
            *notes,
        )
    return Table(frame.infer_objects(), notes)


Reader = Callable[[Path, Reading], Table]
# Each limit, in GB, is about what fits into 16 GB of memory while it is being read.
FORMATS: dict[str, tuple[Reader, float]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".data", ".dat"), (read_delimited, 4)),
    **dict.fromkeys((".parquet", ".pq"), (read_parquet, 4)),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), (read_workbook, 0.2)),
    ".gz": (read_delimited, 1),
    ".arff": (read_arff, 0.5),
}
FOREIGN = re.compile(r"\.(jsonl?|zip|bz2|xz|pkl|pickle|np[yz]|mat|h5|feather|rds|sav)")


def read_table(file: Path, reading: Reading) -> Table:
    """Read a file by its suffix. One with an unknown suffix is taken for delimited text."""
    suffix = file.suffix.lower()
    reader, limit = FORMATS.get(suffix, FORMATS[".csv"])
    try:
        gigabytes = file.stat().st_size / 1e9
        if FOREIGN.fullmatch(suffix):
            raise InputError(f"{suffix} files are not read. Save the table as CSV, Parquet, ARFF or xlsx.")
        if gigabytes == 0:
            raise InputError("it is empty. Export the table again.")
        if gigabytes > limit:
            raise InputError(f"its {gigabytes:.2f} GB are past the limit of {limit} GB. Save fewer rows.")
        return reader(file, reading)
    except InputError as error:
        problem = str(error)
    except UnicodeError:
        problem = (
            f"it is not {reading.encoding} text. Name its encoding: dataset.encoding=cp1252 for CSV from "
            "Excel on Windows, dataset.encoding=utf-16 for its Unicode text."
        )
    except (pd.errors.ParserError, csv.Error) as error:
        detail = str(error).split("C error: ")[-1].strip()
        problem = f"{detail}. Check the quotes and the number of cells there, or set dataset.delimiter."
    except (OSError, EOFError, ValueError) as error:
        problem = (
            f"{getattr(error, 'strerror', None) or str(error).rstrip('.')}. Check dataset.path and the file."
        )
    raise InputError(f"Cannot read {file}: {problem}")


def _refuse_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"its {rows:,} rows of {columns:,} columns are past the limit of {MAX_CELLS:,} cells. "
            "Save a sample of its rows."
        )
