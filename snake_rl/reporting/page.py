"""The report as one HTML file, with no script and nothing to fetch."""

import base64
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import jinja2
import numpy as np

from snake_rl.display.text import clock, count
from snake_rl.errors import InputError
from snake_rl.evaluation.clips import glimpse
from snake_rl.reporting.curves import Estimate
from snake_rl.reporting.figures import Chart, lone_chart
from snake_rl.reporting.groups import Section
from snake_rl.runs.run import open_checkpoint
from snake_rl.version import code_version

_MOST_REPLAYS = 3  # of a section


def page(drawn: Sequence[tuple[Section, list[Chart]]]) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "svg": lambda chart: _embedded(lone_chart(chart), "svg+xml"),
        "replays": lambda section: list(_replays(section)),
        "number": _number,
        "interval": _interval,
    }
    text = templates.get_template("report.html").render(
        drawn=drawn,
        runs=sum(len(group.runs) for section, _ in drawn for group in section.groups),
        version=code_version()["version"],
        steps=lambda run: run.last("env_steps"),
        seconds=lambda run: run.last("seconds"),
        speed=lambda run: run.speed,
    )
    return text.encode(errors="replace")


def _replays(section: Section) -> Iterator[tuple[str, str | None]]:
    """A caption and a picture, for the best run of each of the best groups."""
    for group in section.groups[:_MOST_REPLAYS]:
        if saved := [history for history in group.runs if history.run.checkpoints]:
            best = max(saved, key=lambda run: np.nan_to_num(run.final("skill"), nan=-np.inf))
            try:
                if gif := glimpse(open_checkpoint(best.run)):
                    yield best.name, _embedded(gif, "gif")
            except InputError as error:
                yield f"{best.name} has no replay: {error}", None


def _embedded(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _number(value: float, metric: str) -> str:
    if not math.isfinite(value):
        return "−"
    forms = {"win_rate": "{:.1%}".format, "seconds": clock, "count": count}
    return str(forms.get(metric, "{:.4g}".format)(value))


def _interval(found: Estimate, metric: str) -> str:
    low, high = (_number(end[0], metric) for end in (found.low, found.high))
    return f"{low} to {high}" if found.runs[0] > 1 else ""
