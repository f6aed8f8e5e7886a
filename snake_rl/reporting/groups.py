"""Runs that differ only by seed are a group, and the groups on one game are a section."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from snake_rl.config import registry
from snake_rl.config.plain import GROUPS
from snake_rl.reporting.curves import Estimate, estimate
from snake_rl.reporting.histories import History

# These do not bear on what a run learns, or how fast.
_INCIDENTAL = ("seed", "run_dir", "resume", "upload_to", "wandb", "report", "checkpoint", "faults")
_TELLING = ("algo", "model", "env", "workers")  # the first choices for a label
# Okabe and Ito's colours for colour-blind readers, without their yellow, and one of Tol's.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#000000")
GREY = "#c3c8d0"


@dataclass
class Group:
    runs: list[History]
    settings: dict[str, str]
    label: str = ""
    colour: str = GREY

    @property
    def counted(self) -> list[History]:
        """For final scores: the runs that finished, unless none did."""
        return [run for run in self.runs if run.status == "finished"] or self.runs

    def final(self, read: Callable[[History], float]) -> Estimate:
        return estimate(np.array([[read(run)] for run in self.counted]))

    def score(self, metric: str = "skill") -> Estimate:
        return self.final(lambda run: run.final(metric))


@dataclass(frozen=True)
class Section:
    title: str
    groups: list[Group]  # the best first
    differing: list[str]  # settings
    metrics: dict[str, str]  # to draw, with their titles


def sections(histories: Sequence[History], metrics: Sequence[str]) -> list[Section]:
    names = {group: registry.targets(group) for group in GROUPS}
    shown = [(history, _shown(history.settings, names)) for history in histories]
    groups = [
        Group([history for history, _ in same], same[0][1])
        for same in _split(shown, lambda each: frozenset(each[1].items()))
    ]
    return [_section(same, metrics) for same in _split(groups, _game)]


def _game(group: Group) -> str:
    return group.settings.get("env.id") or group.settings.get("env", "?")


def _section(groups: list[Group], metrics: Sequence[str]) -> Section:
    keys = dict.fromkeys(key for group in groups for key in group.settings)
    differing = [key for key in keys if len({group.settings.get(key) for group in groups}) > 1]
    differing.sort(key=lambda key: any(key not in group.settings for group in groups))
    differing.sort(key=lambda key: _TELLING.index(key) if key in _TELLING else len(_TELLING))
    _label(groups, differing)
    for group in groups:  # scores on two boards must never look comparable
        own = (f"{key}={group.settings.get(key)}" for key in differing if key.startswith("env."))
        group.label = " ".join([group.label, *(each for each in own if each not in group.label)])
    ranked = sorted(groups, key=lambda group: -np.nan_to_num(group.score().centre[0], nan=-np.inf))
    for group, colour in zip(
        groups if len(groups) <= len(_COLOURS) else ranked, _COLOURS, strict=False
    ):
        group.colour = colour
    runs = [run for group in groups for run in group.runs]
    on_ladder = any(run.has("ladder_score") and not run.settings.get("opponent") for run in runs)
    drawn = {"skill": "Ladder level" if on_ladder else "Mean score"}
    if not on_ladder and any(np.nansum(run.columns["win_rate"]) for run in runs):
        drawn["win_rate"] = "Win rate"
    if metrics:
        drawn = {name: drawn.get(name, name) for name in metrics}
    return Section(_game(groups[0]), ranked, differing, drawn)


def _label(groups: list[Group], keys: list[str], words: tuple[str, ...] = ()) -> None:
    """With only the settings that it takes to tell the groups apart."""
    if len(groups) == 1:
        groups[0].label = " ".join(words) or groups[0].settings.get("algo", "?")
        return
    key, *rest = keys
    parts = _split(groups, lambda group: group.settings.get(key))
    for part in parts:
        value = part[0].settings.get(key)
        telling = len(parts) > 1 and value is not None
        _label(
            part,
            rest,
            (*words, str(value) if key == "algo" else f"{key}={value}") if telling else words,
        )


def _shown(settings: dict[str, Any], names: dict[str, dict[str, str]]) -> dict[str, str]:
    shown = {}
    for key, value in settings.items():
        if (group := key.removesuffix("._target_")) in GROUPS:
            shown[group] = names[group].get(str(value), str(value))
        elif key.partition(".")[0] not in _INCIDENTAL:
            shown[key] = _text(value)
    return shown


def _text(value: Any) -> str:
    if isinstance(value, float) and float(short := f"{value:g}") == value:
        return short
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _split[T](items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    parts = defaultdict(list)
    for item in items:
        parts[key(item)].append(item)
    return list(parts.values())
