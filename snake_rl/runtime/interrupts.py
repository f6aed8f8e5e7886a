"""Ctrl-C and SIGTERM, as a request to stop at the next point where the run can be saved."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_PATIENCE = 2.0  # seconds, after which a second signal stops the run without saving


class Interrupts:
    def __init__(self) -> None:
        self.requested = False
        self._first = 0.0

    def listen(self) -> None:
        """Call again after `ray.init`, which puts in a SIGTERM handler of its own."""
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                signal.signal(number, self._handle)

    def check(self) -> None:
        if self.requested:
            raise KeyboardInterrupt

    def _handle(self, number: int, frame: object) -> None:
        # One key press can arrive twice, from the terminal and from a launcher that passes it on.
        if not self.requested:
            self.requested, self._first = True, time.monotonic()
        elif time.monotonic() - self._first > _PATIENCE:
            raise KeyboardInterrupt


@contextmanager
def deferred_interrupts() -> Iterator[Interrupts]:
    usual = {number: signal.getsignal(number) for number in _SIGNALS}
    interrupts = Interrupts()
    interrupts.listen()
    try:
        yield interrupts
    finally:
        if threading.current_thread() is threading.main_thread():
            for number, handler in usual.items():
                signal.signal(number, handler or signal.SIG_DFL)
