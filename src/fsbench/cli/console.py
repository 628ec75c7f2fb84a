"""What commands print."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

import pandas as pd
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

# Users' names and paths are printed as they are, and commands stay on one line so that they can be pasted.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_table(frame: pd.DataFrame) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    cells = frame.map(
        lambda value: "" if pd.isna(value) else f"{value:.4g}" if isinstance(value, float) else str(value)
    )
    for name, column in cells.items():
        table.add_column(str(name), justify="right" if column.str.match(r"[-+]?\d|$").all() else "left")
    for row in cells.itertuples(index=False):
        table.add_row(*row)
    # A table wider than the terminal runs over its edge rather than losing digits.
    Console(markup=False, highlight=False, emoji=False, width=10_000).print(table)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share done. A log file gets a line a minute instead of a bar."""
    columns = TextColumn(label), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, refresh_per_second=2, disable=not console.is_terminal
    ) as progress:
        bar, printed = progress.add_task(label, total=1), monotonic()

        def show(share: float) -> None:
            nonlocal printed
            progress.update(bar, completed=share)
            if progress.disable and monotonic() - printed > 60:
                console.print(f"{label}: {share:.0%}")
                printed = monotonic()

        yield show
