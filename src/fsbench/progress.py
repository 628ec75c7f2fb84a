"""A progress bar that suits a terminal, a notebook and a log file."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

LOG_INTERVAL = 60  # seconds between updates where nobody is watching


@contextmanager
def progress_bar(label: str, *, shown: bool = True) -> Iterator[Callable[[float], None]]:
    """Show a bar on standard error.

    Parameters
    ----------
    label : str
    shown : bool

    Yields
    ------
    callable
        Takes the share that is done.
    """
    is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    with tqdm(
        desc=label,
        total=1,
        bar_format="{l_bar}{bar:30}| {elapsed}",
        mininterval=0.2 if is_watched else LOG_INTERVAL,
        maxinterval=LOG_INTERVAL,
        miniters=0,
        disable=not shown,
    ) as bar:

        def show(share: float) -> None:
            bar.update(share - bar.n)

        yield show
