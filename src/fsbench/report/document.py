"""What a page is made of. All text is plain; each output format escapes it in its own way."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

MOST_COLUMNS = 10  # of numbers, side by side


@dataclass
class Table:
    """A table.

    Attributes
    ----------
    name : str
        The stem of its file.
    caption : str
        Whole sentences.
    cells : DataFrame
        Strings, under plain column names. The index is not shown.
    text_columns : int
        How many columns, from the left, hold words rather than numbers.
    folded : bool
        Whether only the caption shows until it is clicked.
    bold : ndarray of bool, optional
        Marks cells to stand out.
    has_summary : bool
        Whether the last row sums up the others.
    """

    name: str
    caption: str
    cells: pd.DataFrame
    text_columns: int = 1
    folded: bool = False
    bold: np.ndarray | None = None
    has_summary: bool = False

    def pieces(self) -> Iterator[tuple[list[str], list[list[tuple[str, bool]]]]]:
        """The header and the rows of (text, is bold), in several pieces if too wide for one."""
        cells = self.cells.fillna("").astype(str).to_numpy()
        bold = np.zeros(cells.shape, bool) if self.bold is None else self.bold
        numbers = np.arange(self.text_columns, cells.shape[1])
        for some in np.array_split(numbers, ceil(len(numbers) / MOST_COLUMNS) or 1):
            columns = [*range(self.text_columns), *some]
            rows = zip(cells[:, columns], bold[:, columns], strict=True)
            yield list(map(str, self.cells.columns[columns])), [list(zip(*row, strict=True)) for row in rows]


@dataclass
class Chart:
    """A figure.

    Attributes
    ----------
    name : str
        The stem of its files.
    caption : str
        Whole sentences.
    draw : callable
        Makes the figure at a width in inches: `style.WIDTH`, and `style.COLUMN` for phones and columns.
    small : bool
        Whether one column's width is the only one.
    """

    name: str
    caption: str
    draw: Callable[[float], Figure]
    small: bool = False


@dataclass
class Heading:
    """A heading within a section.

    Attributes
    ----------
    text : str
        The heading.
    """

    text: str


@dataclass
class Drawer:
    """Blocks that show when their title is clicked.

    Attributes
    ----------
    title : str
        Always shown.
    blocks : list
        What it holds.
    is_open : bool
        Whether they show from the start.
    """

    title: str
    blocks: list["Block"]
    is_open: bool = False


Block = str | Heading | Table | Chart | Drawer


@dataclass
class Section:
    """One question and its evidence.

    Attributes
    ----------
    title : str
        Its heading.
    blocks : list
        Paragraphs as strings, headings, tables, charts and drawers.
    findings : list of str
        Single sentences that come before the blocks, the most important first.
    opening : int
        How many of the findings deserve a place in the page's answer.
    starts_part : bool
        Whether it introduces the sections after it, which are on other runs.
    """

    title: str
    blocks: list[Block] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    opening: int = 1
    starts_part: bool = False


@dataclass
class Page:
    """A whole page.

    Attributes
    ----------
    title, subtitle : str
        At the top.
    answer : list of str
        The opening sentences. One that is also a section's finding links to that section.
    sections : list of Section
        The evidence.
    """

    title: str
    subtitle: str
    answer: list[str]
    sections: list[Section]


def exhibits(items: Iterable[Section | Block]) -> Iterator[Table | Chart]:
    """The tables and charts in `items`, however deep.

    Parameters
    ----------
    items : Iterable[Section or Block]

    Yields
    ------
    Table or Chart
    """
    for item in items:
        if isinstance(item, Section | Drawer):
            yield from exhibits(item.blocks)
        elif isinstance(item, Table | Chart):
            yield item
