"""A report as files: the page, the figures, the LaTeX tables and the CSV."""

import base64
import io
import json
import textwrap
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fsbench.analysis.runs import FOLD_COLUMNS
from fsbench.report.document import Chart, Report, Table
from fsbench.spreadsheet import without_formulas

# pandas escapes TeX's special characters. These it leaves print wrongly, or after \\ act as its options.
_TEX = str.maketrans(
    {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}", "\n": " "}
    | {"−": "$-$", "±": r"$\pm$", "×": r"$\times$", "∞": r"$\infty$", "²": "$^2$", "–": "--"}
)
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # the same runs give the same bytes


def files(report: Report, runs: pd.DataFrame) -> dict[str, bytes]:
    """Every file of the report, by its path within the folder."""
    several = len(report.parts) > 1
    sections = [("", report.notes)] + [
        (f"part{number}-" if several else "", section)
        for number, part in enumerate(report.parts, 1)
        for section in part.sections
    ]
    written = {"results.csv": _csv(runs).encode()}
    for prefix, section in sections:
        for block in section.blocks:
            if isinstance(block, Table):
                block.name = f"tables/{prefix}{block.name}"
                written[f"{block.name}.tex"] = _latex(block).encode()
            elif isinstance(block, Chart):
                block.name = f"figures/{prefix}{block.name}"
                written |= {f"{block.name}.{kind}": _image(block.figure, kind) for kind in _UNDATED}
    return {"index.html": _page(report, written).encode(), **written}


def _page(report: Report, written: dict[str, bytes]) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["kind"] = lambda block: type(block).__name__
    pages.filters["embedded"] = lambda name: base64.b64encode(written[name]).decode()
    return pages.get_template("page.html.j2").render(report=report)


def _image(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, metadata=_UNDATED[kind])
    figure.set_layout_engine(None)  # laid out once is enough, and it is half the cost of saving
    return buffer.getvalue()


def _latex(table: Table) -> str:
    def finish(text: object) -> str:
        return str(text).translate(_TEX)

    style = table.cells.reset_index(drop=True).style.hide(axis="index")
    style = style.format(finish, escape="latex").format_index(finish, escape="latex", axis="columns")
    alignment = ("l" * table.text_columns).ljust(table.cells.shape[1], "r")
    caption = textwrap.fill(table.caption, 100, initial_indent="% ", subsequent_indent="% ")
    return f"{caption}\n{style.to_latex(column_format=alignment, hrules=True)}"


def _csv(runs: pd.DataFrame) -> str:
    table = runs.copy()
    for column in table.columns.intersection(FOLD_COLUMNS):
        table[column] = table[column].map(lambda v: json.dumps(list(map(float, v))) if np.ndim(v) else v)
    return without_formulas(table).to_csv(index=False, lineterminator="\r\n")
