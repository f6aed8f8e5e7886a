"""The file of recorded games. docs/demonstrations.md has the format."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from snake_rl.config.plain import differences, name_of
from snake_rl.envs.table import SEEDS
from snake_rl.errors import InputError
from snake_rl.games.game import Environment
from snake_rl.runs.files import replacing, save, text_of

FORMAT_VERSION = 1
MOST_BYTES = 100_000_000

type Count = Annotated[int, Field(ge=0, lt=2**31)]


class _Line(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class _Header(_Line):
    format_version: int = Field(ge=1, le=FORMAT_VERSION)
    env: str
    settings: dict[str, Any] = {}


class Recorded(_Line):
    seed: int = Field(0, ge=0, lt=SEEDS)
    moves: list[Count] = Field(min_length=1)
    seats: list[Count] | None = None  # whose moves are worth copying; by default, every one's
    opening: Count = 0  # the moves at the start that are not
    score: float | None = None  # at the end, as a check


@contextmanager
def recording(path: Path, env: Environment) -> Iterator[Callable[[Recorded], None]]:
    """The file appears whole, at the end, and never takes another's place."""
    path = path.expanduser()
    if path.exists():
        raise InputError(f"{path} exists already. Record to a new file.")
    try:
        with replacing(path) as file:

            def record(game: Recorded) -> None:
                file.write(game.model_dump_json().encode() + b"\n")

            file.write(_header(env))
            yield record
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from None


def add_recording(path: Path, env: Environment, game: Recorded) -> int:
    """To a new file, or to one of the same game. Returns how many it then holds."""
    earlier = len(read_recordings(path, env)) if path.exists() else 0
    text = path.read_bytes().rstrip() + b"\n" if earlier else _header(env)
    save(path, text + game.model_dump_json().encode() + b"\n")
    return earlier + 1


def _header(env: Environment) -> bytes:
    header = {"format_version": FORMAT_VERSION, "env": name_of("env", env)}
    return json.dumps(header | {"settings": env.model_dump()}).encode() + b"\n"


def read_recordings(path: Path, env: Environment) -> dict[int, Recorded]:
    """By line number. Files may be joined end to end, so a header can come again."""
    games, headed = {}, False
    for number, line in enumerate(text_of(path, MOST_BYTES).split("\n"), start=1):
        if not (line := line.strip().removeprefix("\ufeff")):
            continue
        try:
            if '"format_version"' in line:
                _require_same(_Header.model_validate_json(line), env)
                headed = True
            elif not headed:
                raise InputError('the first line must be a header, with "format_version" and "env"')
            else:
                games[number] = Recorded.model_validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            where = "".join(f"[{p}]" if isinstance(p, int) else p for p in problem["loc"])
            reason = problem["msg"].replace("at line 1 column", "at column")
            raise InputError(
                f"{path}, line {number}: {where + ': ' * bool(where)}{reason}."
            ) from None
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}.") from None
    if not games:
        raise InputError(f"{path} holds no games.")
    return games


def _require_same(header: _Header, env: Environment) -> None:
    if header.env.strip().lower() != (name := name_of("env", env)).lower():
        raise InputError(f"these are games of {header.env}, and this run plays {name}")
    for key in differences(env, header.settings):
        own = env.model_dump().get(key)
        raise InputError(f"these games have env.{key}={header.settings[key]}, and this run {own}")
