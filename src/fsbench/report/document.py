"""What a report is made of. All text is plain; each output format escapes it in its own way."""

from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure


@dataclass
class Table:
    name: str
    caption: str
    cells: pd.DataFrame
    """Strings, under plain column names. The index is not shown."""
    text_columns: int = 1
    """How many columns, from the left, hold words rather than numbers."""
    folded: bool = False


@dataclass
class Chart:
    name: str
    caption: str
    figure: Figure


@dataclass
class Heading:
    text: str


Block = str | Heading | Table | Chart


@dataclass
class Section:
    title: str
    findings: list[str] = field(default_factory=list)
    """Sentences for the opening answer."""
    blocks: list[Block] = field(default_factory=list)


@dataclass
class Part:
    """The sections on one set of runs that can be compared with each other."""

    title: str
    scope: str
    sections: list[Section]


@dataclass
class Report:
    title: str
    summary: str
    parts: list[Part]
    notes: Section

    @property
    def answer(self) -> list[str]:
        sentences = []
        for number, part in enumerate(self.parts, 1):
            if len(self.parts) > 1:
                sentences.append(f"Part {number}: {part.title}.")
            sentences += [finding for section in part.sections for finding in section.findings]
        return sentences + self.notes.findings


def labelled(cells: pd.DataFrame, *names: str) -> pd.DataFrame:
    """`cells` with its index moved into leading columns called `names`."""
    return cells.rename_axis(columns=None).reset_index(names=list(names), allow_duplicates=True)
