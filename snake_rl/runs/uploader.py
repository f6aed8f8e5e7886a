"""Keeping a run's mirror current, without holding up training."""

import io
import os
import secrets
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from typing import BinaryIO

from snake_rl.errors import TrainingError
from snake_rl.runs.mirror import OWNER, Mirror, in_order
from snake_rl.runs.run import CHECKPOINTS, Run


class Uploader:
    """With no mirror, it does nothing.

    A folder's lock cannot reach other machines. So each launch signs the mirror, and one that
    finds another's signature there stops.
    """

    def __init__(self, mirror: Mirror | None, run: Run) -> None:
        self._mirror, self._run = mirror, run
        self._signature = secrets.token_hex(8).encode()
        self._sent: dict[str, tuple[int, int]] = {}  # each file's size and time
        self._thread: threading.Thread | None = None
        self._problem: str | None = None  # with the latest upload
        self._untold = self._displaced = False
        if mirror:
            mirror.require_room_for(run)
            with mirror.checking():
                mirror.write(OWNER, io.BytesIO(self._signature))

    def request(self) -> None:
        """Start an upload, unless one is under way: the next checkpoint's will then catch up."""
        if self._mirror and not (self._thread and self._thread.is_alive()):
            self._start(self._mirror, [])

    def catch_up(self, wandb: bool = False) -> None:
        if self._mirror:
            self._wait()
            offline = self._run.path.glob("wandb/offline-run-*/*.wandb") if wandb else ()
            self._start(self._mirror, [p.relative_to(self._run.path).as_posix() for p in offline])
            self._wait()

    def finish(self, quietly: bool = False) -> None:
        self.catch_up(wandb=True)
        if self._problem and not quietly:
            raise TrainingError(f"{self._problem} The whole run is in {self._run.path}.")

    def news(self) -> list[str]:
        if self._displaced:
            raise TrainingError(self._problem)
        untold, self._untold = self._untold, False
        return [f"Warning: {self._problem} Training goes on."] if untold and self._problem else []

    def _wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _start(self, mirror: Mirror, extra: list[str]) -> None:
        """The files are opened now, so that pruning cannot take them from under the upload."""
        folder, stack = self._run.path, ExitStack()
        paths = [*folder.glob("*"), *folder.glob(f"{CHECKPOINTS}/*")]
        names = in_order([path.relative_to(folder).as_posix() for path in paths]) + extra
        files = {name: stack.enter_context((folder / name).open("rb")) for name in names}

        def upload() -> None:
            with stack:
                try:
                    self._upload(mirror, files, bool(extra))
                except OSError as error:
                    self._problem = f"cannot upload to {mirror.uri}: {str(error).rstrip('.')}."
                    self._untold = True

        self._thread = threading.Thread(target=upload, daemon=True)
        self._thread.start()

    def _upload(self, mirror: Mirror, files: Mapping[str, BinaryIO], wandb: bool) -> None:
        there = mirror.names()
        if OWNER in there and mirror.read(OWNER) != self._signature:
            self._problem, self._displaced = f"a later launch has taken over {mirror.uri}.", True
            return
        for name, file in files.items():
            stamp = _stamp(os.fstat(file.fileno()))
            if name not in there or self._sent.get(name) != stamp:
                mirror.write(name, file)
                self._sent[name] = stamp
        superseded = [name for name in there if wandb and name.startswith("wandb/offline-run-")]
        for name in set(in_order(there) + superseded).difference(files):
            mirror.delete(name)
        self._problem = None


def _stamp(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns
