"""Where run folders go. A Ray job's working folder is a cache, which Ray deletes."""

from pathlib import Path

from snake_rl.errors import InputError


def is_uri(text: str) -> bool:
    return "://" in text


def lasting(path: str | Path) -> Path:
    """The same path, unless it is relative and this is such a job: it is then in `~/snake-rl`."""
    path = Path(path)
    if "runtime_resources" not in path.resolve().parts:
        return path
    if path.is_absolute():
        raise InputError(f"{path} is in Ray's cache, which is deleted. Use another folder.")
    return Path.home() / "snake-rl" / path
