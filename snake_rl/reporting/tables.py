"""Curves and final scores, as CSV."""

import csv
import io
import math
from collections.abc import Iterable, Sequence

from snake_rl.reporting.figures import Chart
from snake_rl.reporting.groups import Section


def curves_table(drawn: Sequence[tuple[Section, list[Chart]]]) -> bytes:
    rows = [
        (section.title, group.label, chart.metric, chart.axis, *point)
        for section, own in drawn
        for chart in own
        for group, x, found in chart.lines
        for point in zip(x, found.centre, found.low, found.high, found.runs, strict=True)
    ]
    return _encoded([("env", "group", "metric", "axis", "x", "iqm", "low", "high", "runs"), *rows])


def scores_table(sections: Sequence[Section]) -> bytes:
    metrics = list(dict.fromkeys(name for section in sections for name in section.metrics))
    header = ("env", "group", "run", "seed", "status", "env_steps", "seconds", *metrics)
    rows = [
        (
            *(section.title, group.label, run.name, run.settings.get("seed"), run.status),
            *(run.last("env_steps"), run.last("seconds"), *map(run.final, metrics)),
        )
        for section in sections
        for group in section.groups
        for run in group.runs
    ]
    return _encoded([header, *rows])


def _encoded(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode(errors="replace")


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.12g}"
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value
