"""A run's progress: a live dashboard on a terminal, and plain lines anywhere else."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.live import Live

from snake_rl.config.plain import choice
from snake_rl.config.schema import Config
from snake_rl.display.dashboard import dashboard
from snake_rl.display.text import closing_lines, progress_line
from snake_rl.runs.run import Run
from snake_rl.runs.skill import skill

_LINE_EVERY = 5.0  # seconds


class Display:
    def __init__(self, title: str, run: Run, console: Console, live: Live | None) -> None:
        self._title, self._run, self._console, self._live = title, run, console, live
        self._scores = [value for row in run.metrics if (value := skill(row)) is not None]
        self._printed = -math.inf
        self._say(f"Starting {title} in {run.path}")

    def started(self, runtime: str, wandb: str) -> None:
        self._say(f"Training with {runtime}. wandb: {wandb}. Ctrl-C saves and stops.")

    def tell(self, news: list[str]) -> None:
        for text in news:
            self._say(text)

    def update(self, line: dict[str, Any]) -> None:
        if self._live:
            self._scores += [] if (value := skill(line)) is None else [value]
            self._live.update(dashboard(self._title, line, self._scores, self._console.width))
            self._live.start()
        elif line["seconds"] - self._printed >= _LINE_EVERY or line["progress"] >= 1:
            self._printed = line["seconds"]
            self._say(progress_line(line))

    def ended(self, summary: dict[str, Any], playable: bool) -> None:
        if self._live:
            self._live.stop()
        self._say(closing_lines(self._run, summary, playable))

    def _say(self, text: str) -> None:
        self._console.out(text, highlight=False)


@contextmanager
def open_display(config: Config, run: Run, quiet: bool = False) -> Iterator[Display]:
    console = Console(quiet=quiet)
    algo = "{library} {algo}".format(**run.baseline) if run.baseline else choice(config, "algo")
    title = f"{algo} on {choice(config, 'env')}"
    animated = not quiet and console.is_terminal and not console.is_dumb_terminal
    live = Live(console=console, refresh_per_second=2) if animated else None
    try:
        yield Display(title, run, console, live)
    finally:
        if live:
            live.stop()
