"""The worker's side of the time limit. The parent does the stopping."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from numba.core import event

from fsbench.evaluation.timing import COMPILING

from .worker import Alarm, Send


@contextmanager
def deadline(send: Send, seconds: float | None) -> Iterator[None]:
    if seconds is None:
        yield
        return
    countdown = _Countdown(send, seconds)
    countdown.on_end()
    with event.install_listener(COMPILING, countdown):
        yield
    countdown.on_start()


class _Countdown(event.Listener):
    """Stands still while numba compiles, which is not the selector's time. Compilations nest."""

    def __init__(self, send: Send, seconds: float) -> None:
        self.send, self.left, self.pauses, self.since = send, seconds, 1, 0.0

    def on_start(self, _: event.Event | None = None) -> None:
        self.pauses += 1
        if self.pauses == 1:
            self.left -= monotonic() - self.since
            self.send(Alarm(None))

    def on_end(self, _: event.Event | None = None) -> None:
        self.pauses -= 1
        if self.pauses == 0:
            self.since = monotonic()
            self.send(Alarm(self.left))
