"""Results go to a local file first, and from there to the store, so that none is lost to a dead server."""

import json
import threading
import uuid
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from fsbench.errors import InputError
from fsbench.record import Record

from .layout import from_json
from .store import RecordRefused, Store

BATCH = 100
MAX_BATCH_BYTES = 20_000_000


class Outbox:
    """The results that wait for one experiment, from this command or an earlier one.

    Parameters
    ----------
    store : Store
    say : callable, default=print
        Is told of each file that is set aside.

    Attributes
    ----------
    error : InputError or None
        Why the last delivery stopped early.
    cancelled : threading.Event
        Set it to end a delivery in another thread.
    lock : filelock.FileLock
        Held by whoever writes cells to the store.
    """

    def __init__(self, store: Store, say: Callable[[str], object] = print) -> None:
        self._store, self._say = store, say
        self.error: InputError | None = None
        self.cancelled = threading.Event()
        self.lock = FileLock(store.state / "outbox.lock")

    def put(self, record: Record, draft: Path) -> None:
        """Add a record.

        Parameters
        ----------
        record : Record
        draft : pathlib.Path
            Where to write it until it is whole. Nobody else may use that path meanwhile.
        """
        draft.write_text(json.dumps(vars(record), default=_plain))
        draft.replace(self._store.state / f"{record.time_ms}-{uuid.uuid4().hex}.json")

    def waiting(self) -> list[Path]:
        """List the files that are not yet stored.

        Returns
        -------
        list of pathlib.Path
            The oldest first.
        """
        # Format 1 renamed a file to .begun while storing it.
        return sorted(path for path in self._store.state.iterdir() if path.suffix in (".json", ".begun"))

    def deliver(self) -> None:
        """Store what is waiting. If the store fails, set ``error`` and stop."""
        self.error = None
        try:
            with self._store.location.named_in_errors(), self.lock:
                waiting = self.waiting()
                while waiting and not self.cancelled.is_set():
                    batch: dict[Path, Record] = {}
                    size = 0
                    while waiting and len(batch) < BATCH and size < MAX_BATCH_BYTES:
                        size += (path := waiting.pop(0)).stat().st_size
                        if record := self._read(path):
                            batch[path] = record
                    self._write(batch)
        except InputError as error:
            self.error = error

    def _read(self, path: Path) -> Record | None:
        try:
            return from_json(json.loads(path.read_bytes()))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            self._set_aside(path, f"it is empty or damaged ({error})")
            return None

    def _write(self, batch: dict[Path, Record]) -> None:
        try:
            self._store.write_all(list(batch.values()))
        except RecordRefused as error:
            for path, record in batch.items():
                if len(batch) > 1:
                    self._write({path: record})
                else:
                    self._set_aside(path, f"the store refuses '{record.name}' ({error})")
        else:
            for path in batch:
                path.unlink()

    def _set_aside(self, path: Path, reason: str) -> None:
        folder = path.parent / "set-aside"
        folder.mkdir(exist_ok=True)
        self._say(f"A result was set aside as {path.replace(folder / path.name)}: {reason}.")


def _plain(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)
