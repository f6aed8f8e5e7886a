"""Curves, drawn with Matplotlib."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from snake_rl.arrays import Array
from snake_rl.reporting.curves import Estimate, curve
from snake_rl.reporting.groups import GREY, Group, Section
from snake_rl.reporting.histories import AXES

_AXIS_TITLES = {"env_steps": "Steps", "seconds": "Seconds of training"}
_SIZE = (5.0, 3.2)  # inches
_STYLE: Any = {
    "axes.edgecolor": "#8a919c",
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": "#e8eaee",
    "pdf.fonttype": 42,  # which publishers ask for
    "svg.hashsalt": "snake-rl",
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Chart:
    metric: str
    title: str
    axis: str
    lines: list[tuple[Group, Array, Estimate]]


def charts(section: Section) -> list[Chart]:
    return [
        Chart(metric, title, axis, [(g, *curve(g.runs, metric, axis)) for g in section.groups])
        for metric, title in section.metrics.items()
        for axis in AXES
    ]


@matplotlib.rc_context(_STYLE)
def lone_chart(chart: Chart) -> bytes:
    """As SVG, with no legend."""
    figure = Figure(_SIZE)
    figure.subplots_adjust(0.14, 0.15, 0.97, 0.96)
    _draw(figure.add_subplot(), chart)
    return _encoded(figure, "svg")


@matplotlib.rc_context(_STYLE)
def whole_figure(drawn: Sequence[tuple[Section, list[Chart]]], kind: str) -> bytes:
    """Every chart. `kind` is png, svg or pdf."""
    named = [[g for g in section.groups if g.colour != GREY] for section, _ in drawn]
    columns = [max(1, 100 // max(len(g.label) + 14 for g in groups)) for groups in named]
    heights = [
        _SIZE[1] * len(section.metrics) + 0.5 + 0.25 * (len(groups) // across)
        for (section, _), groups, across in zip(drawn, named, columns, strict=True)
    ]
    figure = Figure((len(AXES) * _SIZE[0], sum(heights)), layout="constrained")
    parts = figure.subfigures(len(drawn), squeeze=False, height_ratios=heights).flat
    for part, (section, own), groups, across in zip(parts, drawn, named, columns, strict=True):
        grid = part.subplots(len(section.metrics), len(AXES), squeeze=False, sharey="row")
        for axes, chart in zip(grid.flat, own, strict=True):
            _draw(axes, chart)
        part.suptitle(section.title)
        part.legend(
            [Line2D([], [], color=group.colour) for group in groups],
            [f"{group.label} (n={len(group.runs)})" for group in groups],
            loc="outside lower center",
            ncols=across,
            frameon=False,
        )
    return _encoded(figure, kind)


def _draw(axes: Axes, chart: Chart) -> None:
    for group, x, found in reversed(chart.lines):
        axes.fill_between(x, found.low, found.high, color=group.colour, alpha=0.18, linewidth=0)
        axes.plot(x, found.centre, color=group.colour, marker="o" if len(x) == 1 else "")
    axes.set(xlabel=_AXIS_TITLES[chart.axis], ylabel=chart.title)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if chart.axis == "env_steps":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    if chart.metric == "win_rate":
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def _encoded(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=200, metadata={"Date": None} if kind == "svg" else None)
    return file.getvalue()
