"""Results go to a local file first, and from there to the store, so that none is lost to a dead server."""

import json
import sys
import threading
import uuid
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from fsbench.errors import InputError
from fsbench.record import Record

from .store import Store

RETRY_SECONDS = 3


class Outbox:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.error: InputError | None = None
        self._closing = False
        self._wake, self._stop = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._deliver_until_stopped, daemon=True)

    def put(self, record: Record) -> None:
        draft = self.store.state / f"{record.time_ms}-{uuid.uuid4().hex}.draft"
        draft.write_text(json.dumps(asdict(record), default=str))
        draft.replace(draft.with_suffix(".json"))
        self._wake.set()

    def waiting(self) -> list[Path]:
        return sorted(path for path in self.store.state.iterdir() if path.suffix in (".json", ".begun"))

    def deliver(self) -> None:
        """Store what is waiting, from this command or an earlier one. On a fault, set ``error`` and stop."""
        self.error = None
        with FileLock(self.store.state / "outbox.lock"):
            for path in self.waiting():
                if self._stop.is_set():
                    return
                try:
                    begun = path.replace(path.with_suffix(".begun"))
                    self.store.write(Record(**json.loads(begun.read_text())), maybe_begun=path == begun)
                except InputError as error:
                    self.error = error
                    return
                begun.unlink()

    def start(self) -> None:
        """Deliver in the background, so that workers never wait for the store."""
        # By default, MLflow's writes would keep the GIL from the workers' threads for 5 ms at a time.
        sys.setswitchinterval(0.0005)
        self._thread.start()

    def stop(self, patience: float | None = None) -> None:
        """Deliver the rest, for at most ``patience`` seconds."""
        self._closing = True
        self._wake.set()
        self._thread.join(patience)
        self._stop.set()
        self._thread.join(1)

    def _deliver_until_stopped(self) -> None:
        while True:
            self._wake.wait(RETRY_SECONDS if self.error else None)
            self._wake.clear()
            last = self._closing
            self.deliver()
            if last:
                return
