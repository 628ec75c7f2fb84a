"""What a sweep needs of the store: the cells that it already has, and somewhere to put the rest."""

import re
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import Self

from filelock import FileLock, Timeout

from fsbench.errors import InputError
from fsbench.record import Record, library_versions, now_ms

from .layout import CURRENT, RECOMPUTED, USED_BY, Run
from .outbox import Outbox
from .privacy import without_secrets
from .store import Store

PAUSE_SECONDS = 0.5  # between deliveries, so that quick cells share a transaction
RETRY_SECONDS = 3
INTERRUPT_SECONDS = 2  # given to storing finished cells after Ctrl-C


def sweep_label(name: str) -> str:
    """Spell a study's name as the names of its sweeps begin.

    Parameters
    ----------
    name : str

    Returns
    -------
    str

    Examples
    --------
    >>> sweep_label("icml-2027")
    'icml_2027'
    """
    return re.sub(r"\W", "_", name, flags=re.ASCII)[:100]


def find_stored(store: Store, cache_keys: Collection[str]) -> dict[str, Record]:
    """Look up finished cells, changing nothing.

    Parameters
    ----------
    store : Store
    cache_keys : collection of str

    Returns
    -------
    dict of str to Record
        Those that the store has, by cache key, without their ``details``.
    """
    return {record.cache_key: record for record in store.records(reusable_runs(store.find(cache_keys)))}


def reusable_runs(runs: Iterable[Run]) -> list[Run]:
    """Choose one finished run for each cache key that has any.

    Parameters
    ----------
    runs : iterable of Run

    Returns
    -------
    list of Run
    """
    finished = [run for run in runs if run.status == "FINISHED" and RECOMPUTED not in run.tags]
    finished.sort(key=lambda run: (not run.superseded, run.last_used))
    return list({run.cache_key: run for run in finished}.values())


class Sweep:
    """A context in which one grid's results are reused and stored.

    On entry it waits for any other process that runs the same sweep, and stores what earlier commands left.
    On exit it stores the rest.

    Parameters
    ----------
    store : Store
    name : str
        Letters, digits, ``_`` and ``-``. The same for the same grid, so that a resumed sweep stays one sweep.
    say : callable, default=print
        Prints a line.
    background : bool, default=True
        Whether to store results as they come, in a thread. Otherwise they wait on disk until the exit, and
        nothing disturbs fits that are timed in this process.

    Raises
    ------
    InputError
        On entry or exit, if the store fails. The message says where the results are kept.
    """

    def __init__(
        self, store: Store, name: str, say: Callable[[str], object] = print, *, background: bool = True
    ) -> None:
        self.store, self.name, self._say, self._background = store, name, say, background
        self._outbox = Outbox(store, say)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._deliver_until_closed, daemon=True)

    def __enter__(self) -> Self:
        lock = FileLock(self.store.state / f"{self.name}.lock")
        with ExitStack() as stack:
            try:
                lock.acquire(blocking=False)
            except Timeout:
                self._say("The same sweep is running in another process. Waiting for it.")
                lock.acquire()
            stack.callback(lock.release)
            self._draft = self.store.state / f"{self.name}.draft"
            self._draft.unlink(missing_ok=True)
            self._outbox.deliver()
            self._require_delivered()
            self._thread.start()
            self._held = stack.pop_all()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._held:
            self._closing.set()
            try:
                self._thread.join(INTERRUPT_SECONDS if error_type else None)
            finally:
                self._outbox.cancelled.set()
        if not error_type:
            self._require_delivered()

    def reuse(self, cache_keys: Collection[str]) -> dict[str, Record]:
        """Look up finished cells, which join this sweep and become current.

        Parameters
        ----------
        cache_keys : collection of str

        Returns
        -------
        dict of str to Record
            As from ``find_stored``.
        """
        runs = reusable_runs(self.store.find(cache_keys))
        records = self.store.records(runs)
        # A superseded run is the current one again when an edit has been undone.
        tags = {USED_BY + self.name: str(now_ms()), CURRENT: "true"}
        with self._outbox.lock:
            self.store.tag([(run, tags) for run in runs if run.superseded or self.name not in run.sweeps])
        return {record.cache_key: record for record in records}

    def put(self, record: Record) -> None:
        """Keep a result. Once this returns, it outlives the process.

        Parameters
        ----------
        record : Record
            The versions of the libraries are added to its ``details``, and secrets are taken out.
        """
        tags = record.tags | {"sweep": self.name, USED_BY + self.name: str(now_ms())}
        details = {"versions": library_versions()} | record.details
        self._outbox.put(without_secrets(replace(record, tags=tags, details=details)), self._draft)

    def _deliver_until_closed(self) -> None:
        closing = False
        while not closing:
            pause = RETRY_SECONDS if self._outbox.error else PAUSE_SECONDS
            closing = self._closing.wait(pause if self._background else None)
            self._outbox.deliver()

    def _require_delivered(self) -> None:
        if self._outbox.error:
            raise InputError(
                f"{self._outbox.error}\n{len(self._outbox.waiting()):,} results are safe in "
                f"{self.store.state}. The same command stores them once it works again."
            )
