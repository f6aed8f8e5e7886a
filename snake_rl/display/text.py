"""Figures and results as plain text."""

import os
import shlex
import shutil
import sys
from datetime import timedelta
from pathlib import Path
from typing import Any

from snake_rl.runs.run import Run


def count(number: float) -> str:
    for size, suffix in ((1e9, "B"), (1e6, "M")):
        if number >= size:
            return f"{number / size:.{1 if number >= 10 * size else 2}f}{suffix}"
    return f"{number / 1e3:.0f}k" if number >= 1e4 else f"{number:.0f}"


def clock(seconds: float) -> str:
    return str(timedelta(seconds=round(min(seconds, 1e9)))).removeprefix("0:")


def score(line: dict[str, Any]) -> str:
    if "ladder_score" in line:
        return f"scores {line['ladder_score']:.0%} against mcts:{line['ladder_playouts']}"
    if "mean_score" not in line:
        return "no episode has ended yet"
    wins = f", wins {line['win_rate']:.0%}" if line["win_rate"] else ""  # some games have none
    return f"score {line['mean_score']:.1f}{wins}"


def seconds_left(line: dict[str, Any]) -> float:
    """0 until there is any progress to judge by."""
    return float(line["progress"] and line["seconds"] * (1 - line["progress"]) / line["progress"])


def progress_line(line: dict[str, Any]) -> str:
    lag = f", lag {line['mean_lag']:.1f}" if "mean_lag" in line else ""
    return (
        f"{line['progress']:4.0%}  {count(line['env_steps'])} steps in {clock(line['seconds'])}, "
        f"{clock(seconds_left(line))} left | {score(line)} | "
        f"{count(line['steps_per_second'])} steps/s{lag}"
    )


def command(module: str, *arguments: object) -> str:
    """One of ours, to paste into the user's shell, as short as can be."""
    path = Path(sys.executable)
    # `uv run` puts the environment on the PATH for this process alone.
    if shutil.which("python") == sys.executable and "UV" not in os.environ:
        path = Path("python")
    elif Path.cwd() in path.parents[1:]:
        path = path.relative_to(Path.cwd())
    return shlex.join(map(str, [path, "-m", f"snake_rl.{module}", *arguments]))


def closing_lines(run: Run, summary: dict[str, Any], playable: bool) -> str:
    steps = summary["env_steps"]
    lines = [
        f"{summary['status'].capitalize()} after {count(steps)} steps in "
        f"{clock(summary['seconds'])} ({count(summary['steps_per_second'])} steps/s); "
        f"{score(summary)}.",
        f"The run is in {run.path}",
    ]
    if run.checkpoints:
        lines.append(f"Evaluate it: {command('evaluate', run.path)}")
        if playable:
            lines.append(f"Watch, play: {command('play', run.path)}")
    resume = command("launch", f"resume={run.path}")
    if run.baseline:
        return "\n".join(lines)
    if summary["status"] == "finished":
        return "\n".join([*lines, f"Train on:    {resume} stop.steps={2 * steps}"])
    return "\n".join([*lines, f"Resume it:   {resume}"])
