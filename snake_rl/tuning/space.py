"""What a sweep searches: from Hydra's grammar, or from a file in wandb's format."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from hydra.core.override_parser.types import IntervalSweep, Override
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from snake_rl.config.overrides import PATHS, parse, written
from snake_rl.errors import InputError
from snake_rl.multirun import choices
from snake_rl.runs.files import text_of

# By setting. Choices are held as the text of an argument's value.
type Space = dict[str, BaseDistribution]


@dataclass
class Search:
    fixed: list[str] = field(default_factory=list)  # arguments that every trial has
    space: Space = field(default_factory=dict)
    metric: str | None = None
    minimise: bool = False

    def add(self, arguments: Sequence[str]) -> None:
        """A later word on a setting replaces an earlier one."""
        for argument in arguments:
            key = argument.partition("=")[0]
            self.space.pop(key, None)
            self.fixed = [each for each in self.fixed if each.partition("=")[0] != key]
            if key not in PATHS and (override := parse(argument)).is_interval_sweep():
                self.space[key] = _interval(override)
            elif len(values := choices(argument)) > 1:
                self.space[key] = CategoricalDistribution([v.partition("=")[2] for v in values])
            else:
                self.fixed += values


def _interval(override: Override) -> BaseDistribution:
    interval = override.value()
    assert isinstance(interval, IntervalSweep)
    whole = isinstance(interval.start, int) and isinstance(interval.end, int)
    return _between(
        override.key_or_group, interval.start, interval.end, "log" in interval.tags, whole
    )


def _between(key: str, low: Any, high: Any, log: bool, whole: bool) -> BaseDistribution:
    try:
        low, high = float(low), float(high)  # YAML 1.1 reads 1e-4 as text
    except TypeError, ValueError:
        raise InputError(f"{key} needs a number for each end of its range.") from None
    if not (0 if log else -math.inf) < low <= high < math.inf:
        raise InputError(f"{key}: {low:g} to {high:g} is not a{' positive' * log} rising range.")
    return IntDistribution(int(low), int(high), log) if whole else FloatDistribution(low, high, log)


def read_search(path: Path) -> Search:
    try:
        stored = yaml.safe_load(text_of(path, 10**6))
        search, metric = Search(), stored.get("metric") or {}
        search.add([part for part in map(str, stored.get("command") or []) if "=" in part])
        search.metric = metric.get("name")
        search.minimise = str(metric.get("goal", "maximize")).lower().startswith("min")
        for key, given in stored["parameters"].items():
            _add_parameter(search, key, given)
    except (InputError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {error}") from None
    except AttributeError, KeyError, TypeError:
        raise InputError(f"{path} needs `parameters`, as a wandb sweep file has them.") from None
    return search


def _add_parameter(search: Search, key: str, given: dict[str, Any]) -> None:
    if unknown := given.keys() - {"value", "values", "min", "max", "distribution"}:
        raise InputError(f"{key} has {min(unknown)}, which only wandb's own agent takes.")
    if "value" in given or "values" in given:
        values = given["values"] if "values" in given else [given["value"]]
        if not values or not isinstance(values, list):
            raise InputError(f"{key} needs a list of values.")
        search.add([f"{key}={','.join(written(key, each).partition('=')[2] for each in values)}"])
        return
    low, high = given.get("min"), given.get("max")
    whole = type(low) is type(high) is int
    kind = str(given.get("distribution", "int_uniform" if whole else "uniform")).lower()
    kinds = ("uniform", "int_uniform", "log_uniform_values", "q_log_uniform_values")
    if kind not in kinds:
        raise InputError(f"{key} has the distribution {kind}. Use one of {', '.join(kinds)}.")
    search.space[key] = _between(key, low, high, "log" in kind, kind in kinds[1::2])


def arguments_of(point: dict[str, Any]) -> list[str]:
    """Four digits are enough, and make a command that can be read."""
    return [
        f"{key}={value:.4g}" if isinstance(value, float) else f"{key}={value}"
        for key, value in point.items()
    ]


def corners(space: Space) -> list[dict[str, Any]]:
    """A few points that between them have the first choices, and both ends of every range."""
    values = {
        key: each.choices if isinstance(each, CategoricalDistribution) else (each.low, each.high)  # type: ignore[attr-defined]
        for key, each in space.items()
    }
    count = min(8, max(map(len, values.values())))
    return [{key: own[index % len(own)] for key, own in values.items()} for index in range(count)]


def place_in(distribution: BaseDistribution, value: Any) -> Any:
    """How a point holds this value of a setting, or None if it is out of range."""
    if isinstance(distribution, CategoricalDistribution):
        same = (text for text in distribution.choices if parse(f"x={text}").value() == value)
        return next(same, None)
    assert isinstance(distribution, FloatDistribution | IntDistribution)
    inside = isinstance(value, int | float) and distribution.low <= value <= distribution.high
    return value if inside else None
