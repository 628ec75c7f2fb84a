"""Finding the table on a sheet of cells: title rows above it, the row of names, totals below it."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import median

import numpy as np
import pandas as pd

from fsbench.datasets.checks import format_names
from fsbench.datasets.cleaning.cells import GAPS_AMONG_NUMBERS
from fsbench.datasets.cleaning.numerals import is_number
from fsbench.datasets.cleaning.table import unique_names
from fsbench.datasets.files.reading import Reading
from fsbench.errors import InputError

HEAD_ROWS = 200
_GAPS = frozenset(GAPS_AMONG_NUMBERS)
TOTAL = re.compile(r"\s*((grand )?totals?|sum)\s*:?\s*", re.IGNORECASE)

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    """Positions count the file's rows from 0. ``numeric`` are the columns that start with mostly numbers."""

    header: int | None
    start: int
    numeric: frozenset[int]
    notes: tuple[str, ...]


def find_layout(head: Rows, reading: Reading) -> Layout:
    """Judge by the first rows of a file, given as stripped text."""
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
    wordy = _wordy_rows(columns, numeric)
    notes = []
    if wordy > 1 and reading.header is not False:
        # Group names above the names, or units below them, repeat themselves or leave gaps.
        variety = [len(set(row) - {""}) for row in rows[:wordy]]
        header: int | None = lines[0 if reading.skip is not None else variety.index(max(variety))]
        skipped += [line for line in lines[:wordy] if line != header]
        start = lines[wordy]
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
    return Layout(header, start, numeric, tuple(notes))


def name_columns(body: pd.DataFrame, names: list[str] | None) -> pd.DataFrame:
    """Name the columns as pandas would, and drop those that have neither a name nor a value."""
    titles = dict(enumerate(names or []))
    kept = [j for j in body.columns if titles.get(j, "").strip() or body[j].first_valid_index() is not None]
    labels = (str(j) if names is None else titles.get(j) or f"Unnamed: {j}" for j in kept)
    return body[kept].set_axis(unique_names(labels), axis="columns")


def trim_rows(frame: pd.DataFrame) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Drop empty rows and a last row of totals."""
    blank = np.arange(len(frame))
    for _, column in frame.items():
        cells = column.iloc[blank] if len(blank) < len(frame) else column
        blank = blank[(cells.isna() | (cells == "")).to_numpy()]
        if not len(blank):
            break
    else:
        frame = frame.drop(index=frame.index[blank])
    for name, cell in frame.iloc[-1].items() if len(frame) else ():
        if isinstance(cell, str) and TOTAL.fullmatch(cell) and (frame[name] == cell).sum() == 1:
            return frame.iloc[:-1], (f"Left out the last row, which reads {cell.strip()!r}.",)
    return frame, ()


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _is_title(row: list[str], usual: float) -> bool:
    """Few cells, and words first. A row of data with many gaps seldom ends so early."""
    cells = [j for j, cell in enumerate(row) if cell]
    return len(cells) <= usual / 2 and cells[-1] - cells[0] < usual / 2 + 1 and not is_number(row[cells[0]])


def _is_word(cell: str) -> bool:
    return cell not in _GAPS and not is_number(cell)


def _mostly_numbers(column: list[str]) -> bool:
    cells = [cell for cell in column[:30] if cell not in _GAPS]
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
