"""Runs one trial in a process of its own, and measures it from outside."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from experiments.benchmarks.trial import MARK

_MEMORY_EVERY = 5.0  # seconds: reading the PSS of 20 processes takes a core for a quarter of one


@dataclass(frozen=True)
class Result:
    options: dict[str, Any]
    lines: list[dict[str, Any]]
    start_up: float  # seconds from the command to the first step of training
    peak_memory: int  # bytes of PSS, summed over the processes

    @property
    def steps_per_second(self) -> float:
        return float(self.lines[-1]["env_steps"] / self.lines[-1]["seconds"])

    @property
    def best_score(self) -> float:
        return float(max(line.get("mean_score", 0) for line in self.lines))

    def seconds_to(self, score: float) -> float | None:
        reached = (line["seconds"] for line in self.lines if line.get("mean_score", 0) >= score)
        return next(reached, None)


def measure(contender: str, seconds: float, seed: int, options: dict[str, Any]) -> Result:
    argument = json.dumps({"seconds": seconds, "seed": seed, **options})
    command = [sys.executable, "-m", f"experiments.benchmarks.{contender}", argument]
    env = {name: value for name, value in os.environ.items() if name != "GOMP_SPINCOUNT"}  # ours
    lines: list[dict[str, Any]] = []
    memory, ended = [0], threading.Event()
    launched, start_up = time.monotonic(), 0.0
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            cwd=Path(__file__).parents[2],
            env=env,
        ) as process,
    ):
        watcher = threading.Thread(target=_watch, args=(process.pid, memory, ended), daemon=True)
        watcher.start()
        for text in process.stdout or ():
            if MARK in text:
                lines.append(json.JSONDecoder().raw_decode(text.partition(MARK)[2])[0])
                start_up = start_up or time.monotonic() - launched - lines[0]["seconds"]
        ended.set()
        if process.wait() or not lines:
            errors.seek(0)
            raise SystemExit(f"{contender} {options} failed:\n{errors.read()[-3000:]}")
    return Result(options, lines, start_up, max(memory))


def _watch(pid: int, memory: list[int], ended: threading.Event) -> None:
    while not ended.wait(_MEMORY_EVERY):
        with suppress(psutil.Error):
            root = psutil.Process(pid)
            family = [root, *root.children(recursive=True)]
            memory.append(sum(process.memory_full_info().pss for process in family))
