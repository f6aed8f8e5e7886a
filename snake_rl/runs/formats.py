"""The format of run folders and checkpoints, and how older ones are brought up to it."""

from typing import Any

from snake_rl.errors import InputError

FORMAT_VERSION = 2


def require_known_format(version: object) -> int:
    if type(version) is not int or not 1 <= version <= FORMAT_VERSION:
        raise InputError(
            f"it has format version {version}, and this snake-rl reads up to {FORMAT_VERSION}. "
            "Upgrade."
        )
    return version


def upgraded_config(values: Any, version: int) -> Any:
    """Safe to apply twice: a resume rewrites `config.yaml` before the version beside it."""
    if version < 2 and isinstance(values, dict):
        values = {"ladder": {"share": 0.03, "games": 64}} | values
    return values
