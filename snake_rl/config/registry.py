"""The algorithms, games and models that exist: one YAML file each, in a folder of `conf/`."""

import difflib
import pkgutil
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from snake_rl.algorithms.algorithm import Algorithm
from snake_rl.config.folders import CONF, files, names
from snake_rl.config.trust import trusted, trusted_file
from snake_rl.errors import InputError
from snake_rl.games.game import Environment, Game
from snake_rl.networks.models import Model
from snake_rl.settings import Settings

_BASES: dict[str, type[Settings]] = {"algo": Algorithm, "env": Environment, "model": Model}


def defaults(group: str, name: str, within: tuple[str, ...] = ()) -> dict[str, Any]:
    if name not in (known := files(group)):
        raise InputError(f"{group}={name}: use one of {', '.join(sorted(known))}.")
    if name in within:
        raise InputError(f"{known[name]} is among its own defaults.")
    values = dict(_read(known[name]))
    for base in values.pop("defaults", []):
        if isinstance(base, str) and base in known:
            values = defaults(group, base, (*within, name)) | values
    return values


def _read(path: Path) -> dict[str, Any]:
    try:
        values = _parsed(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} holds no settings.")
    return values


_parsed = cache(partial(yaml.load, Loader=yaml.CSafeLoader))


def make_game(name: str, **settings: Any) -> Game:
    game = build("env", defaults("env", name) | settings)
    if not isinstance(game, Game):
        raise InputError(f"{name} is not a Game.")
    return game


def targets(group: str, folder: Path | None = None) -> dict[str, str]:
    """The name that goes with each `_target_`: of the file that has it. A preset extends one."""
    found: dict[str, str] = {}
    for name, path in sorted(files(group).items(), key=lambda each: CONF in each[1].parents):
        with suppress(InputError):  # it is reported when it is chosen
            if folder in (None, path.parent.parent) and "_target_" in (values := _read(path)):
                found[str(values["_target_"])] = name
    return found


def imports(group: str, values: dict[str, Any]) -> list[str]:
    """The names of the code, other than ours, that building these settings imports."""
    target, named = values["_target_"], values.get("id")
    others = [] if target in targets(group, CONF) else [target]
    return [*others, named] if isinstance(named, str) and ":" in named else others


def build(group: str, values: Any, typed: bool = False) -> Any:
    """The settings of a group, in the class that `_target_` names. Unless the user `typed` them,
    they may come from a stranger's run folder, and import only what the user has named before."""
    target = values.get("_target_") if isinstance(values, dict) else None
    if not isinstance(target, str) or target not in targets(group).keys() | trusted():
        raise InputError(
            f"{group}._target_={target} is not one of {', '.join(names(group))}. If you trust "
            f"that code, give it a file in conf/{group}/, or add its name to {trusted_file()}."
        )
    for name in () if typed else set(imports(group, values)) - {target} - trusted():
        raise InputError(
            f"{group}.id={name} would import a module. If you trust that code, add the id to "
            f"{trusted_file()}."
        )
    try:
        kind = pkgutil.resolve_name(target)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot import {group}._target_={target}: {error}.") from None
    if not (isinstance(kind, type) and issubclass(kind, _BASES[group])):
        raise InputError(f"{target} is not a subclass of {_BASES[group].__name__}.")
    if missing := sorted(kind.__abstractmethods__):
        raise InputError(f"{target} lacks {', '.join(missing)}.")
    return checked(kind, {k: v for k, v in values.items() if k != "_target_"}, f"{group}.")


def checked[S: Settings](kind: type[S], values: dict[str, Any], prefix: str = "") -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
    reason = problem["msg"].removeprefix("Value error, ").replace("Input", "it")
    if not problem["loc"]:
        raise InputError(f"{reason.rstrip('.')}.")
    # Follow the location through nested settings; what is left of it names a list item or a union.
    owner: type[Settings] = kind
    name, *rest = map(str, problem["loc"])
    while (field := owner.model_fields.get(name)) and rest and _is_settings(field.annotation):
        owner, prefix, name = field.annotation, f"{prefix}{name}.", rest.pop(0)  # type: ignore[assignment]
    if field is None:
        raise unknown_setting(prefix + name, (prefix + known for known in owner.model_fields))
    if problem["type"] == "missing":
        raise InputError(f"{prefix}{name} is missing.")
    advice = f"use {field.description}" if field.description else reason[0].lower() + reason[1:]
    raise InputError(f"{prefix}{name}={problem['input']}: {advice}.")


def unknown_setting(key: str, known: Iterable[str]) -> InputError:
    known = list(known)
    close = [name for name in known if name.rpartition(".")[2] == key.lower().rpartition(".")[2]]
    close = difflib.get_close_matches(key.lower(), close or known, n=1, cutoff=0 if close else 0.7)
    hint = f"Did you mean {close[0]}?" if close else "See --help for the settings."
    return InputError(f"{key} is not a setting. {hint}")


def _is_settings(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Settings)
