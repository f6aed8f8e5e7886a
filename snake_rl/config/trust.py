"""The code that this user has asked for by name, and that a stored config may therefore import.

A run folder may come from a stranger, and importing a module runs it.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path


def trusted_file() -> Path:
    return user_config_path("snake-rl") / "trusted.txt"


def trusted() -> set[str]:
    file = trusted_file()
    return set(file.read_text("utf-8-sig").split()) if file.exists() else set()


def remember(names: Iterable[str]) -> None:
    if new := sorted(set(names) - trusted()):
        with suppress(OSError):  # a read-only home: loading the run later says what to add
            trusted_file().parent.mkdir(parents=True, exist_ok=True)
            with trusted_file().open("a", encoding="utf-8") as file:
                file.write("".join(f"\n{name}" for name in new) + "\n")
