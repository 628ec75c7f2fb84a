"""What commands print."""

import textwrap

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from tqdm import tqdm

# Users' names and paths are printed as they are, and commands stay on one line so that they can be pasted.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(*lines: str, style: str | None = None) -> None:
    """Print lines, above the progress bar if there is one.

    Parameters
    ----------
    *lines : str
    style : str, optional
        A colour. Failures are red by default.
    """
    with tqdm.external_write_mode():
        for line in lines:
            console.print(line, style=style or ("red" if line.startswith("FAILED") else None))


def print_table(frame: pd.DataFrame) -> None:
    """Print a table, with numbers aligned to the right and long headings wrapped.

    Parameters
    ----------
    frame : DataFrame
    """
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    cells = frame.map(
        lambda value: "" if pd.isna(value) else f"{value:.4g}" if isinstance(value, float) else str(value)
    )
    for name, column in cells.items():
        heading = textwrap.fill(str(name), max([8, *column.str.len()]), break_long_words=False)
        table.add_column(heading, justify="right" if column.str.match(r"[-+]?\d|$").all() else "left")
    for row in cells.itertuples(index=False):
        table.add_row(*row)
    # A table wider than the terminal runs over its edge rather than losing digits.
    Console(markup=False, highlight=False, emoji=False, width=10_000).print(table)
