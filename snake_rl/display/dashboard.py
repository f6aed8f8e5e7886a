"""The dashboard, drawn from the latest line of metrics."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from snake_rl.display.text import clock, count, score, seconds_left

_BARS = "▁▂▃▄▅▆▇█"
_ACTIVITIES = {"learning": "green", "waiting": "yellow", "serving": "blue"}


def sparkline(values: Sequence[float], width: int) -> str:
    """The whole history, averaged down to at most `width` characters."""
    if not values:
        return ""
    means = np.array([part.mean() for part in np.array_split(values, min(width, len(values)))])
    low = min(0, means.min())
    levels = (means - low) / (means.max() - low or 1) * (len(_BARS) - 1)
    return "".join(_BARS[round(level)] for level in levels)


def dashboard(title: str, line: dict[str, Any], scores: Sequence[float], columns: int) -> Panel:
    width = max(10, min(columns - 14, 62))
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", width=8)
    table.add_column(width=width)
    table.add_row("progress", ProgressBar(total=1, completed=line["progress"], width=width))
    table.add_row(
        "",
        f"{line['progress']:.0%}, {count(line['env_steps'])} steps in {clock(line['seconds'])}, "
        f"[bold]{clock(seconds_left(line))} left",
    )
    table.add_row("trend", Text(sparkline(scores, width), "cyan"))
    table.add_row("", f"[bold]{score(line)}[/], {count(line['episodes'])} episodes")
    table.add_row("speed", f"[bold]{count(line['steps_per_second'])} steps/s")
    if "simulations_per_second" in line:
        simulations, calls = line["simulations_per_second"], line["network_calls_per_second"]
        table.add_row(
            "search", f"{count(simulations)} simulations/s, {count(calls)} network calls/s"
        )
    if "mean_lag" in line:  # another library does not tell
        _add_work(table, line, width)
    return Panel(table, title=Text(title), title_align="left", expand=False)


def _add_work(table: Table, line: dict[str, Any], width: int) -> None:
    spent, legend = Text(), Text()
    for activity, colour in _ACTIVITIES.items():
        share = line[f"time_{activity}"]
        spent.append("━" * int(share * width), colour)
        legend.append(f"{activity} {share:.0%}  ", colour)

    table.add_row("learner", spent)
    table.add_row("", legend)
    table.add_row(
        "workers",
        f"playing {line['time_playing']:.0%} of the time, "
        f"lag {line['mean_lag']:.1f} updates (at most {line['max_lag']})",
    )
