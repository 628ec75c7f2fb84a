"""Finding the table on a sheet of cells: title rows above it, the row of names, totals below it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

import numpy as np
import pandas as pd

from fsbench.datasets.checks import format_names
from fsbench.datasets.cleaning.cleaner import unique_names
from fsbench.datasets.cleaning.numerals import is_number
from fsbench.datasets.cleaning.roles import LIKELY_TARGET_NAME
from fsbench.datasets.cleaning.values import MISSING_AMONG_NUMBERS
from fsbench.datasets.table import RawTable
from fsbench.errors import InputError

HEAD_ROWS = 200
_MISSING = frozenset(MISSING_AMONG_NUMBERS)
TOTAL = re.compile(r"\s*((grand )?totals?|sum)\s*:?\s*", re.IGNORECASE)
# Below its names, Orange writes a row of types (or of levels, with spaces between) and a row of roles.
ORANGE_TYPE = re.compile(r"|[cdst]|continuous|numeric|discrete|categorical|string|text|time|.+ .+")
ORANGE_DISCRETE = re.compile(r"d|discrete|categorical|.+ .+")
ORANGE_ROLES = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=.*) ?)*")

Rows = list[list[str]]


@dataclass(frozen=True)
class Reading:
    """How a file is written. None means: as the file suggests.

    Attributes
    ----------
    header, skip, delimiter, quote, decimal, encoding, sheet, transpose
        As for ``load_file``.
    levels : tuple of str
        Columns, as the user typed them, that may hold levels. There "1.10" must not become 1.1.
    verbatim : bool
        Whether to keep cells such as "NA", since a column may have them as a level.
    one_column : bool
        Whether a single column is a table too, as in a file of labels.
    has_target : bool
        Whether the user said where the target is.
    """

    header: bool | None = None
    skip: int | None = None
    delimiter: str | None = None
    quote: str = '"'
    decimal: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    transpose: bool = False
    levels: tuple[str, ...] = ()
    verbatim: bool = False
    one_column: bool = False
    has_target: bool = False


@dataclass(frozen=True)
class Layout:
    """Where the table is. Positions count the file's rows from 0.

    Attributes
    ----------
    header : int or None
        The row of names.
    start : int
        The first row of data.
    numeric : frozenset of int
        The columns that start with mostly numbers.
    notes : tuple of str
    declared : tuple of (str, str)
        Each column's type and roles, in a table from Orange.
    """

    header: int | None
    start: int
    numeric: frozenset[int]
    notes: tuple[str, ...]
    declared: tuple[tuple[str, str], ...] = ()


def find_layout(head: Rows, reading: Reading) -> Layout:
    """Judge a file by its first rows.

    Parameters
    ----------
    head : list of lists of str
        Without padding.
    reading : Reading

    Returns
    -------
    Layout
    """
    lines = [line for line, row in enumerate(head) if any(row) and line >= (reading.skip or 0)]
    if not lines:
        raise InputError("it is empty. Export the table again.")
    if reading.skip is None:
        usual = median(_filled(head[line]) for line in lines[len(lines) // 2 :])
        top = next(n for n, line in enumerate(lines) if not _is_title(head[line], usual))
        skipped, lines = lines[:top], lines[top:]
    else:
        skipped = []
    if len(lines) < 2:
        raise InputError("it has no rows of data. Export the table again.")

    rows = [head[line] for line in lines]
    width = max(map(len, rows))
    columns = [
        list(column) for column in zip(*(row + [""] * (width - len(row)) for row in rows), strict=True)
    ]
    numeric = frozenset(j for j, column in enumerate(columns) if _mostly_numbers(column[1:]))
    wordy = min(_wordy_rows(columns, numeric), 1 if reading.transpose else len(rows))
    declared = () if reading.header is False else _orange_declarations(head[lines[0] : lines[0] + 3])
    notes = []
    header: int | None
    if declared:
        header, start = lines[0], lines[0] + 3
    elif wordy > 1 and reading.header is not False:
        # Group names above the names, or units below them, repeat themselves or have empty cells.
        variety = [len(set(row) - {""}) for row in rows[:wordy]]
        top = 0 if reading.skip is not None else variety.index(max(variety))
        # A row of classes is no row of units: the table is on its side, which is for cleaning to say.
        for n, (cell, *_) in enumerate(rows[:wordy]):
            if n > top and (LIKELY_TARGET_NAME.fullmatch(cell) or cell in reading.levels):
                wordy = min(wordy, n)
        header, start = lines[top], lines[wordy]
        skipped += [line for line in lines[:wordy] if line != header]
    elif _starts_with_names(columns, numeric) if reading.header is None else reading.header:
        header, start = lines[0], lines[1]
        if reading.header is None and any(map(is_number, rows[0])):
            notes.append("Took the first row for column names, though it holds numbers (see dataset.header).")
    else:
        header, start = None, lines[0]
        if reading.header is None:
            notes.append("Took the first row for data, and numbered the columns from 0 (see dataset.header).")
    if skipped:
        texts = (" ".join(filter(None, head[line]))[:40] for line in skipped)
        notes.append(
            f"Skipped {len(skipped)} row(s) above the data (see dataset.skip): {format_names(texts, 3)}."
        )
    return Layout(header, start, numeric, tuple(notes), declared)


def column_names(positions: Iterable[int], header: list[str] | None) -> list[str]:
    """Name columns as pandas would.

    Parameters
    ----------
    positions : iterable of int
    header : list of str or None

    Returns
    -------
    list of str
    """
    written = dict(enumerate(header or []))
    return unique_names(str(j) if header is None else written.get(j) or f"Unnamed: {j}" for j in positions)


def to_table(body: pd.DataFrame, header: list[str] | None, layout: Layout) -> RawTable:
    """Name the columns, and leave out empty rows, columns with neither name nor value, totals and footnotes.

    Parameters
    ----------
    body : pandas.DataFrame
        The cells from ``layout.start`` on, in columns 0, 1, ...
    header : list of str or None
    layout : Layout

    Returns
    -------
    RawTable
    """
    written = dict(enumerate(header or []))
    kept = [j for j in body.columns if written.get(j, "").strip() or body[j].first_valid_index() is not None]
    names = dict(zip(kept, column_names(kept, header), strict=True))
    frame, trimmed = _trim_rows(body[kept].set_axis(list(names.values()), axis="columns"))
    declared = [
        (names[j], kind, roles.split()) for j, (kind, roles) in enumerate(layout.declared) if j in names
    ]
    return RawTable(
        frame,
        layout.notes + trimmed,
        target=next((name for name, _, roles in declared if {"class", "c"} & {*roles}), None),
        ignored=tuple(name for name, _, roles in declared if any("=" not in role for role in roles)),
        categories=tuple(name for name, kind, _ in declared if ORANGE_DISCRETE.fullmatch(kind)),
        header=header and [written.get(j, "") for j in kept],
    )


def _trim_rows(frame: pd.DataFrame) -> tuple[pd.DataFrame, tuple[str, ...]]:
    if frame.shape[1] != 1 and len(blank := _blank_rows(frame)):  # in a file of labels they are unknown ones
        frame = frame.drop(index=frame.index[blank])
    notes: tuple[str, ...] = ()
    while len(frame) > 1 and (text := _footer(frame)):
        frame, notes = frame.iloc[:-1], (f"Left out a row at the end, which reads {text[:40]!r}.", *notes)
    return frame, notes


def _blank_rows(frame: pd.DataFrame) -> np.ndarray:
    blank = np.arange(len(frame))
    for _, column in frame.items():
        cells = column.iloc[blank] if len(blank) < len(frame) else column
        blank = blank[(cells.isna() | (cells == "")).to_numpy()]
        if not len(blank):
            break
    return blank


def _footer(frame: pd.DataFrame) -> str | None:
    """The words by which the last row is known for totals, or for a footnote."""
    row = frame.iloc[-1].dropna()
    footnote = frame.shape[1] > 2 and row.index.equals(frame.columns[:1])
    for name, cell in row.items():
        telling = isinstance(cell, str) and (TOTAL.fullmatch(cell) or (footnote and _is_word(cell.strip())))
        if telling and (frame[name] == cell).sum() == 1:
            return cell.strip()
    return None


def _orange_declarations(rows: Rows) -> tuple[tuple[str, str], ...]:
    if len(rows) < 3 or len(rows[1]) != len(rows[0]):
        return ()
    kinds, roles = rows[1], rows[2] + [""] * (len(rows[1]) - len(rows[2]))
    fitting = all(map(ORANGE_TYPE.fullmatch, kinds)) and all(map(ORANGE_ROLES.fullmatch, roles))
    # Rows of data may hold nothing but single letters too.
    telling = "class" in roles or ("" in roles and all(kind.isalpha() for kind in kinds))
    return tuple(zip(kinds, roles, strict=False)) if fitting and telling else ()


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _is_title(row: list[str], usual: float) -> bool:
    """Few cells, and words first. A row of data with many gaps seldom ends so early."""
    cells = [j for j, cell in enumerate(row) if cell]
    return len(cells) <= usual / 2 and cells[-1] - cells[0] < usual / 2 + 1 and not is_number(row[cells[0]])


def _is_word(cell: str) -> bool:
    return cell not in _MISSING and not is_number(cell)


def _mostly_numbers(column: list[str]) -> bool:
    cells = [cell for cell in column[:30] if cell not in _MISSING]
    return sum(map(is_number, cells)) > len(cells) / 2


def _wordy_rows(columns: list[list[str]], numeric: frozenset[int]) -> int:
    """How many rows at the top hold words, and no number, where the numbers belong."""
    for position, row in enumerate(zip(*(columns[j] for j in numeric), strict=True)):
        if any(map(is_number, row)) or not any(map(_is_word, row)):
            return position if len(numeric) > 1 else min(position, 1)
    return 0


def _starts_with_names(columns: list[list[str]], numeric: frozenset[int]) -> bool:
    """Each column votes on whether its first cell is like the cells below it."""
    votes: Counter[str] = Counter()
    numbers = []
    for j, (first, *below) in enumerate(columns):
        if j in numeric and is_number(first):
            numbers.append(first)
        elif j in numeric:
            votes["word over numbers"] += _is_word(first)
        elif first and len(set(below)) <= len(below) / 2:
            votes["known level" if first in below else "new level"] += 1
    unlike = votes["word over numbers"] + votes["new level"]
    counting = len(numbers) > 2 and numbers == [str(n) for n in range(len(numbers))]  # a frame without names
    if unlike > votes["known level"] + len(numbers) or counting:
        return True
    if unlike == 0:
        return not numbers and not votes["known level"]
    if not votes["word over numbers"] and votes["known level"] > unlike:
        return False
    scale = pd.to_numeric(pd.Series(numbers, dtype="str").str.replace(",", "."), errors="coerce")
    ordered = scale.is_unique and (scale.is_monotonic_increasing or scale.is_monotonic_decreasing)
    if not votes["known level"] and ordered and (votes["word over numbers"] or len(scale) > 4):
        return True  # years or wavelengths
    raise InputError(
        f"its first row ({format_names((c[0] for c in columns), 6)}) could be column names or data. "
        "Set dataset.header=true or dataset.header=false."
    )
