"""A config as plain data, which is how it is composed, stored and shown."""

import sys
from typing import Any

from snake_rl.config import registry
from snake_rl.config.schema import Config
from snake_rl.config.trust import trusted
from snake_rl.errors import InputError
from snake_rl.games.game import Environment
from snake_rl.settings import Settings

GROUPS = ("algo", "env", "model")


def require_settings(values: Any) -> dict[str, Any]:
    if not isinstance(values, dict):
        raise InputError("it holds no settings.")
    return values


def from_plain(values: Any, typed: bool = False) -> Config:
    values = require_settings(values)
    groups = {group: registry.build(group, values.get(group), typed) for group in GROUPS}
    return registry.checked(Config, values | groups)


def to_plain(config: Config) -> dict[str, Any]:
    groups = {
        group: {
            "_target_": _target(group, getattr(config, group)),
            **getattr(config, group).model_dump(),
        }
        for group in GROUPS
    }
    return groups | config.model_dump(exclude=set(GROUPS))


def choice(config: Config, group: str) -> str:
    """The name that selects this config's algorithm, game or model."""
    return name_of(group, getattr(config, group))


def name_of(group: str, settings: Settings) -> str:
    return registry.targets(group).get(_target(group, settings), type(settings).__name__)


def differences(env: Environment, settings: dict[str, Any]) -> list[str]:
    """The keys of those settings that would make the same moves another game."""
    own = env.model_dump()
    return [k for k, v in settings.items() if own.get(k) != v and k not in env.reward_settings]


def dotted(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Each setting under the key that a command line gives it."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        name = f"{prefix}{key}"
        flat |= dotted(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def _target(group: str, settings: Settings) -> str:
    """As its file gives it: a user's package may offer a class under a shorter name."""
    kind = type(settings)
    for target in [*registry.targets(group), *sorted(trusted())]:
        module, _, name = target.replace(":", ".").rpartition(".")
        if getattr(sys.modules.get(module), name, None) is kind:
            return target
    return f"{kind.__module__}.{kind.__qualname__}"
