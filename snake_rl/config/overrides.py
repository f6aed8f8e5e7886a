"""The `setting=value` arguments of a command line."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

from snake_rl.config import registry
from snake_rl.config.plain import dotted
from snake_rl.errors import InputError

# These are taken as typed: Hydra's grammar has uses for spaces, brackets and commas.
PATHS = ("run_dir", "resume", "init_from", "upload_to", "opponent", "algo.demonstrations")


@dataclass(frozen=True)
class Overrides:
    paths: dict[str, str | None]
    others: list[Override]


def read_overrides(arguments: Sequence[str]) -> Overrides:
    """Each must give one value."""
    overrides = Overrides({}, [])
    for argument in arguments:
        key, equals, text = argument.partition("=")
        if key in PATHS and equals:
            overrides.paths[key] = _path(key, text)
        elif (override := parse(argument)).is_sweep_override():
            raise InputError(
                f"{argument}: give one value, or add -m to run each. "
                "A list needs brackets, as in [64,64]."
            )
        else:
            overrides.others.append(override)
    return overrides


def parse(argument: str) -> Override:
    if argument.startswith("env.kwargs."):  # they are the environment's, so any name will do
        argument = f"++{argument}"
    if argument.partition("=")[2] == "None":  # as wandb's agent writes it
        argument = argument.removesuffix("None") + "null"
    try:
        override = OverridesParser.create().parse_override(argument)
    except HydraException:
        raise InputError(
            f"cannot read {argument!r}. Write setting=value, as in stop.seconds=60; put text "
            "with special characters in inner quotes, as in \"wandb.group='a (b)'\"."
        ) from None
    if override.is_delete():
        raise InputError(f"{argument}: settings cannot be removed, only changed.")
    return override


def written(key: str, value: Any) -> str:
    """The argument that gives a setting this plain value."""
    return f"{key}={value}" if key in PATHS and value is not None else f"{key}={_literal(value)}"


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_literal, value))}]"
    if isinstance(value, str):
        bare = value.isidentifier() and value.lower() not in ("null", "none", "true", "false")
        return value if bare else QuotedString(value, Quote.single).with_quotes()
    return json.dumps(value)


def assign(values: dict[str, Any], changes: dict[str, Any]) -> None:
    known = dotted(values)
    for key, value in changes.items():
        if key not in known:
            raise registry.unknown_setting(key, known)
        *groups, name = key.split(".")
        reduce(getitem, groups, values)[name] = value


def _path(key: str, text: str) -> str | None:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1]
    if not text.strip():
        raise InputError(f"{key}= needs a path.")
    return None if text in ("null", "None") else os.path.expanduser(text)  # noqa: PTH111
