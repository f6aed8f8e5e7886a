"""A config as plain data, which is how it is composed, stored and shown."""

from typing import Any

from snake_rl.config import registry
from snake_rl.config.schema import Config
from snake_rl.errors import InputError

GROUPS = ("algo", "env", "model")


def from_plain(values: Any) -> Config:
    if not isinstance(values, dict):
        raise InputError("it holds no settings.")
    groups = {group: registry.build(group, values.get(group)) for group in GROUPS}
    return registry.checked(Config, values | groups)


def to_plain(config: Config) -> dict[str, Any]:
    groups = {
        group: {"_target_": _target(config, group), **getattr(config, group).model_dump()}
        for group in GROUPS
    }
    return groups | config.model_dump(exclude=set(GROUPS))


def choice(config: Config, group: str) -> str:
    """The name that selects this config's algorithm, game or model."""
    return registry.targets(group)[_target(config, group)]


def dotted(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Each setting under the key that a command line gives it."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        name = f"{prefix}{key}"
        flat |= dotted(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def _target(config: Config, group: str) -> str:
    kind = type(getattr(config, group))
    return f"{kind.__module__}.{kind.__qualname__}"
