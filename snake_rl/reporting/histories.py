"""Finding runs, and reading what a report needs of each."""

import codecs
import io
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from snake_rl.arrays import Array
from snake_rl.errors import InputError
from snake_rl.runs.run import CONFIG, IDENTITY, METRICS, SUMMARY, Run
from snake_rl.runs.skill import SOURCES, skill

AXES = ("env_steps", "seconds")
_MOST_RUNS = 10_000


@dataclass(frozen=True)
class History:
    run: Run
    name: str
    settings: dict[str, Any]
    status: str
    columns: dict[str, Array]  # a value for each line of metrics; NaN where it has none

    def has(self, metric: str) -> bool:
        return bool(np.isfinite(self.columns[metric]).any())

    def last(self, metric: str) -> float:
        known = self.columns[metric][np.isfinite(self.columns[metric])]
        return float(known[-1]) if len(known) else np.nan

    def final(self, metric: str) -> float:
        """The mean over the last fiftieth of its lines, since one line can be noisy."""
        known = self.columns[metric][np.isfinite(self.columns[metric])]
        return float(known[-max(1, len(known) // 50) :].mean()) if len(known) else np.nan

    @property
    def speed(self) -> float:
        return self.last("env_steps") / (self.last("seconds") or np.nan)


def read_histories(places: Iterable[Path], metrics: Sequence[str]) -> list[History]:
    """Each of `places` is a run folder, or has some below it."""
    paths: dict[Path, None] = {}
    for place in places:
        if not (found := list(_runs_in(place := place.expanduser()))):
            problem = "holds no run" if place.exists() else "does not exist"
            raise InputError(f"{place} {problem}.")
        paths |= dict.fromkeys(found)
    if len(paths) > _MOST_RUNS:
        raise InputError(f"there are {len(paths):,} runs, and the limit is {_MOST_RUNS:,}.")
    root = os.path.commonpath([path.parent for path in paths])
    return [_read(Run(path), path.relative_to(root).as_posix(), metrics) for path in paths]


def _runs_in(place: Path) -> Iterator[Path]:
    for folder, inner, files in os.walk(place):
        inner[:] = [] if IDENTITY in files else sorted(inner)
        if {IDENTITY, CONFIG} <= set(files):
            yield Path(folder).resolve()
        for name in inner:  # a folder of links to chosen runs
            if (link := Path(folder, name)).is_symlink() and (link / IDENTITY).exists():
                yield link.resolve()


def _read(run: Run, name: str, metrics: Sequence[str]) -> History:
    settings = run.settings
    if baseline := run.baseline:
        own = {f"rllib.{key}": value for key, value in baseline["settings"].items()}
        settings = {key: value for key, value in settings.items() if key not in baseline["unused"]}
        settings |= own | {"algo._target_": "{library} {algo}".format(**baseline)}
    columns = _columns(run, [*AXES, *SOURCES, "win_rate", *metrics])
    # Against itself, an agent's score says nothing of its strength.
    on_ladder = np.isfinite(columns["ladder_score"]).any() and not settings.get("opponent")
    columns["skill"] = skill(columns) if on_ladder else columns["mean_score"]
    return History(run, name, settings, _status(run, columns["seconds"]), columns)


def _columns(run: Run, names: list[str]) -> dict[str, Array]:
    file = run.path / METRICS
    schema = pa.schema(dict.fromkeys(names, pa.float64()))
    options = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore")
    try:
        text = file.read_bytes().removeprefix(codecs.BOM_UTF8) if file.exists() else b""
        whole = text[: text.rfind(b"\n") + 1]
        if _is_json(text[len(whole) :]):  # and not half a line, as a kill leaves
            whole = text
        table = pyarrow.json.read_json(io.BytesIO(whole or b"\n"), parse_options=options)
    except (OSError, pa.ArrowInvalid) as error:
        _ = run.metrics  # names the line, if one is damaged
        raise InputError(f"cannot read {file}: {error}") from None
    return {name: table[name].to_numpy() for name in schema.names}


def _is_json(text: bytes) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _status(run: Run, seconds: Array) -> str:
    """A summary that later lines follow is from an earlier launch."""
    try:
        summary = run.summary if (run.path / SUMMARY).exists() else None
        current = summary and summary["seconds"] >= seconds.max(initial=0)
        return str(summary["status"]) if summary and current else "unfinished"
    except OSError, ValueError, KeyError, TypeError:
        raise InputError(f"{run.path / SUMMARY} is damaged.") from None
