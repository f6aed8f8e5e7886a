"""A launch in other processes, to be watched and disturbed."""

import contextlib
import os
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Self

import psutil


def wait_until(condition: Callable[[], object], seconds: float = 180, every: float = 0.05) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(every)


class Launch:
    """`python -m snake_rl.COMMAND` in a process group of its own, as a shell would start it."""

    def __init__(
        self, *arguments: object, cwd: Path | None = None, command: str = "launch"
    ) -> None:
        self._mark = uuid.uuid4().hex
        self.process = subprocess.Popen(
            [sys.executable, "-m", f"snake_rl.{command}", *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"SNAKE_RL_TEST": self._mark, "SPT_NOENV": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                process.kill()
        self.process.communicate()

    def family(self, title: str = "") -> list[psutil.Process]:
        """Every live process that descends from this launch, orphans too, and has such a title."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, IndexError):
                ours = process.environ().get("SNAKE_RL_TEST") == self._mark
                if ours and process.cmdline()[0].startswith(title):
                    found.append(process)
        return found

    def read_until(self, text: str) -> str:
        assert self.process.stdout
        assert self.process.stderr
        for line in self.process.stdout:
            if text in line:
                return str(line)
        raise AssertionError(f"it ended before printing {text!r}: {self.process.stderr.read()}")

    def press_ctrl_c(self) -> None:
        os.killpg(self.process.pid, signal.SIGINT)

    def finish(self) -> int:
        self.output, self.errors = self.process.communicate(timeout=300)
        return self.process.returncode
