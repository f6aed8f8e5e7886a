"""The files of `conf/`, ours and the user's."""

import os
from pathlib import Path

from snake_rl.errors import InputError

_PACKAGE = Path(__file__).parent.parent


def shipped(folder: str) -> Path:
    """A wheel has it inside the package; a clone has it beside."""
    return _PACKAGE / folder if (_PACKAGE / folder).is_dir() else _PACKAGE.parent / folder


CONF = shipped("conf")


def users_conf() -> Path | None:
    """The user's own folder of the same layout, if there is one."""
    if not (named := os.environ.get("SNAKE_RL_CONF")):
        folder = Path("conf").resolve()
        return folder if folder.is_dir() and folder != CONF.resolve() else None
    if not Path(named).is_dir():
        raise InputError(f"SNAKE_RL_CONF={named} is not a folder.")
    return Path(named).resolve()


def files(group: str) -> dict[str, Path]:
    """By name. One of ours comes before the user's, as it does in Hydra."""
    folders = [folder / group for folder in (users_conf(), CONF) if folder]
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.yaml"))}


def names(group: str) -> list[str]:
    return sorted(files(group))
