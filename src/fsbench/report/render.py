"""A page as files: HTML, figures, LaTeX tables and the CSV."""

import base64
import io
import json
import math
import re
import textwrap
from collections.abc import Iterable
from pathlib import Path

import jinja2
import matplotlib.style
import numpy as np
import pandas as pd

from fsbench.report import style
from fsbench.report.document import Chart, Page, Table, exhibits
from fsbench.spreadsheet import without_formulas

_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # the same runs give the same bytes
_TEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    # These print as other signs, or after \\ act as its options.
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"−": "$-$", "±": r"$\pm$", "×": r"$\times$", "∞": r"$\infty$", "²": "$^2$", "–": "--", "†": r"\dag{}"}
    | dict.fromkeys("\n\r", " ")
)
_TEX_TABLE = r"""\begingroup\setlength{\tabcolsep}{4pt}\sbox0{\begin{tabular}{%s}
%s
\bottomrule
\end{tabular}}%%
\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0\endgroup
"""
_NARROW = re.compile(r"[.,/()*fijlrt\u00a0]")
_LONGEST_TEX_CELL = 45  # characters; a column with more wraps


def html(page: Page) -> str:
    """Render a page as one file that needs no network.

    Parameters
    ----------
    page : Page
        Its charts need names that differ.

    Returns
    -------
    str
        The HTML.

    Examples
    --------
    >>> "<p>a &lt; b</p>" in html(Page("Title", "", ["a < b"], []))
    True
    """
    return _html(page, _images(page, ["svg"]), name_files=False)


def files(page: Page, runs: pd.DataFrame) -> dict[str, bytes]:
    """Every file of a report, by its path within the folder.

    Parameters
    ----------
    page : Page
    runs : DataFrame
        As the user gave them.

    Returns
    -------
    dict[str, bytes]
    """
    images = _images(page, _UNDATED)
    tables = [item for item in exhibits(page.sections) if isinstance(item, Table)]
    return {
        "index.html": _html(page, images, name_files=True).encode(),
        "results.csv": _csv(runs).encode(),
        **{f"figures/{name}": image for name, image in images.items()},
        **{f"tables/{table.name}.tex": _latex(table).encode() for table in tables},
    }


def _images(page: Page, kinds: Iterable[str]) -> dict[str, bytes]:
    images = {}
    with style.house_style():
        for chart in (item for item in exhibits(page.sections) if isinstance(item, Chart)):
            widths = {"": style.COLUMN} if chart.small else {"": style.WIDTH, "-column": style.COLUMN}
            for suffix, width in widths.items():
                figure = chart.draw(width)
                if engine := figure.get_layout_engine():  # left to savefig, each format would draw twice
                    engine.execute(figure)
                    figure.set_layout_engine(None)
                for kind in kinds:
                    buffer = io.BytesIO()
                    with matplotlib.style.context(style.PDF_FONT if kind == "pdf" else {}):
                        figure.savefig(buffer, format=kind, metadata=_UNDATED[kind])
                    images[f"{chart.name}{suffix}.{kind}"] = buffer.getvalue()
    return images


def _html(page: Page, images: dict[str, bytes], name_files: bool) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "kind": lambda block: type(block).__name__,
        "embedded": lambda name: "data:image/svg+xml;base64," + base64.b64encode(images[name]).decode(),
        "unbroken": _unbroken,
    }
    widths = {id(item): _least_width(item) for item in exhibits(page.sections) if isinstance(item, Table)}
    pages.filters["least_width"] = lambda table: widths[id(table)]
    anchors = {finding: n for n, section in enumerate(page.sections, 1) for finding in section.findings}
    return pages.get_template("page.html.j2").render(
        page=page, anchors=anchors, widths=sorted(set(widths.values())), name_files=name_files
    )


def _unbroken(number: str) -> str:
    """A cell of numbers may wrap only before "±" and after "to"."""
    return re.sub(r"(?<! to) (?!±)", "\u00a0", number)


def _least_width(table: Table) -> int:
    """About how many digits wide a table is when wrapped. In less room, the page stacks its cells."""

    def width(header: str, cells: list[str], is_text: bool) -> float:
        words = {word for cell in cells for word in (cell if is_text else _unbroken(cell)).split(" ")}
        longest = max(len(word) - len(_NARROW.findall(word)) / 2 for word in {*words, *header.split(), ""})
        prose = min(max(map(len, cells), default=0) / 3, 16)  # is no pleasure to read a word to a line
        return (max(longest, prose) if is_text else longest) + 1.2

    widest = max(
        sum(width(name, [row[i][0] for row in rows], i < table.text_columns) for i, name in enumerate(header))
        for header, rows in table.pieces()
    )
    return 2 * math.ceil(widest / 2)


def _latex(table: Table) -> str:
    caption = textwrap.fill(_tex(table.caption), 100, initial_indent="% ", subsequent_indent="% ")
    pieces = []
    for header, rows in table.pieces():
        lines = [" & ".join(_tex_cell(*cell) for cell in row) + r" \\" for row in rows]
        if table.has_summary:
            lines.insert(-1, r"\midrule")
        lines[:0] = [r"\toprule", " & ".join(map(_tex, header)) + r" \\", r"\midrule"]
        longest = [max((len(row[i][0]) for row in rows), default=0) for i in range(table.text_columns)]
        columns = "".join("l" if length <= _LONGEST_TEX_CELL else "p{18em}" for length in longest)
        pieces.append(_TEX_TABLE % (columns + "r" * (len(header) - table.text_columns), "\n".join(lines)))
    return f"{caption}\n" + "\\par\\medskip\n".join(pieces)


def _tex(text: str) -> str:
    return re.sub(r"\bm\\textasciicircum\{\}(\d(?:\.\d+)?)", r"$m^{\1}$", text.translate(_TEX))


def _tex_cell(text: str, is_bold: bool) -> str:
    value, sign, deviation = text.partition(" ± ")
    value = rf"\textbf{{{_tex(value)}}}" if is_bold else _tex(value)
    return value + (rf"{{\scriptsize$\,\pm\,${_tex(deviation)}}}" if sign else "")


def _csv(runs: pd.DataFrame) -> str:
    def text(value: object) -> object:
        is_list = isinstance(value, list | tuple | np.ndarray)
        return json.dumps(value, ensure_ascii=False, default=lambda part: part.tolist()) if is_list else value

    lists = {name: column.map(text) for name, column in runs.items() if column.dtype == object}
    return without_formulas(runs.assign(**lists)).to_csv(index=False, lineterminator="\r\n")
