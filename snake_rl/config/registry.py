"""The algorithms, games and models that exist: one YAML file each, in a folder of `conf/`."""

import difflib
import pkgutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from snake_rl.errors import InputError
from snake_rl.games.game import Game
from snake_rl.settings import Settings

_PACKAGE = Path(__file__).parent.parent
# A wheel has conf/ inside the package; a clone has it beside.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def names(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


def defaults(group: str, name: str) -> dict[str, Any]:
    if name not in (known := names(group)):
        raise InputError(f"{group}={name}: use one of {', '.join(known)}.")
    values = _read(group, name)
    for base in values.pop("defaults", []):
        if base in known:
            values = defaults(group, base) | values
    return values


def _read(group: str, name: str) -> dict[str, Any]:
    text = (CONF / group / f"{name}.yaml").read_bytes()
    values: dict[str, Any] = yaml.safe_load(text)
    return values


def make_game(name: str, **settings: Any) -> Game:
    game: Game = build("env", defaults("env", name) | settings)
    return game


@cache
def targets(group: str) -> dict[str, str]:
    """The name that goes with each `_target_`: of the file that has it. A preset extends one."""
    files = {name: _read(group, name) for name in names(group)}
    return {values["_target_"]: name for name, values in files.items() if "_target_" in values}


def build(group: str, values: Any) -> Any:
    """The settings of a group, in the class that `_target_` names. The values may come from a
    stranger's run folder, so only the classes named in `conf/` are ever imported."""
    target = values.get("_target_") if isinstance(values, dict) else None
    if not isinstance(target, str) or target not in targets(group):
        raise InputError(f"{group}._target_={target} is not one of {', '.join(names(group))}.")
    kind = pkgutil.resolve_name(target)
    return checked(kind, {k: v for k, v in values.items() if k != "_target_"}, f"{group}.")


def checked[S: Settings](kind: type[S], values: dict[str, Any], prefix: str = "") -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
    reason = problem["msg"].removeprefix("Value error, ").replace("Input", "it")
    if not problem["loc"]:
        raise InputError(f"{reason}.")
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
