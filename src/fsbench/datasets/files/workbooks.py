"""Excel and OpenDocument spreadsheets."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from fsbench.datasets.checks import format_names
from fsbench.datasets.cleaning.values import as_text
from fsbench.datasets.files.layout import HEAD_ROWS, Reading, find_layout, to_table
from fsbench.datasets.table import RawTable
from fsbench.errors import InputError


def read_workbook(file: Path, reading: Reading) -> RawTable:
    """Read the sheet that the user named, or else the largest visible one.

    Parameters
    ----------
    file : pathlib.Path
    reading : Reading

    Returns
    -------
    RawTable
    """
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with CalamineWorkbook.from_path(file) as book:
            titles = book.sheet_names
            if reading.sheet is not None and reading.sheet not in titles:
                raise InputError(
                    f"it has no sheet {reading.sheet!r}. Set dataset.sheet to one of {format_names(titles)}."
                )
            visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
            wanted = [reading.sheet] if reading.sheet else visible or titles
            sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in wanted)
            sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
            rows = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(
            f"it is not a readable workbook ({error}). Save it again, without a password."
        ) from None

    head = [[as_text(cell).strip() for cell in row] for row in rows[: (reading.skip or 0) + HEAD_ROWS]]
    layout = find_layout(head, reading)
    header = None if layout.header is None else [as_text(cell) for cell in rows[layout.header]]
    body = pd.DataFrame(rows[layout.start :], dtype=object)
    table = to_table(body.mask(body == ""), header, layout)
    chosen = f"Read the largest visible sheet, {sheet.name!r}, of {format_names(titles)} (see dataset.sheet)."
    notes = (chosen, *table.notes) if reading.sheet is None and len(titles) > 1 else table.notes
    return replace(table, frame=table.frame.infer_objects(), notes=notes)
