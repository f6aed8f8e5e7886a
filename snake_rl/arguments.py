"""What the entry points share."""

import argparse
import importlib.util
from typing import NoReturn

from snake_rl.errors import InputError


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(
            f"python -m snake_rl.{command}",
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See --help.")


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not importlib.util.find_spec(module)]:
        raise InputError(
            f"this needs the {extra} extra. Run `pip install {' '.join(missing)}`, "
            f"or `pip install '.[{extra}]'` in a clone."
        )
