"""Where run folders go. A Ray job's working folder is a cache, which Ray deletes."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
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


def run_folder(run_dir: str) -> Path:
    if is_uri(run_dir):
        raise InputError(f"run_dir is a folder. To keep the run at {run_dir}, use upload_to.")
    return lasting(run_dir)


def dated_folder(label: str) -> Path:
    """Makes a new one under `runs/`."""
    name = f"{datetime.now():%Y%m%d-%H%M%S}-{label}"
    with creating("runs"):
        (runs := lasting("runs")).mkdir(parents=True, exist_ok=True)
        for attempt in itertools.count(1):
            path = runs / (name if attempt == 1 else f"{name}-{attempt}")
            with suppress(FileExistsError):
                path.mkdir()
                break
    return path


@contextmanager
def creating(folder: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"run_dir={folder} cannot be written to: {reason}.") from None
