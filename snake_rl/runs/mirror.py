"""A copy of a run folder in object storage, or wherever else pyarrow can write."""

import json
import posixpath
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import parse_qs, urlsplit

from snake_rl.errors import InputError
from snake_rl.runs.files import replacing
from snake_rl.runs.places import is_uri, lasting
from snake_rl.runs.run import CHECKPOINTS, CONFIG, IDENTITY, METRICS, SUMMARY, Run
from snake_rl.runs.writer import locked, require_empty

OWNER = "owner.txt"
_CHUNK = 2**23


def in_order(names: list[str]) -> list[str]:
    """The run's own files among these, so that a checkpoint comes after all that it needs."""
    arrays = sorted(name for name in names if re.fullmatch(rf"{CHECKPOINTS}/[\w-]+\.npz", name))
    first = [name for name in (IDENTITY, CONFIG, METRICS) if name in names]
    return first + arrays + [SUMMARY] * (SUMMARY in names)


class Mirror:
    """Its methods raise OSError, except those that check what the user has asked for."""

    def __init__(self, uri: str) -> None:
        from pyarrow import fs

        self.uri, self._pyarrow = uri, fs
        try:
            if urlsplit(uri).password or "sig" in parse_qs(urlsplit(uri).query):
                raise InputError(
                    "the URI holds a password, which would be stored with the run. Give it in the "
                    "environment, as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
                )
            if not is_uri(uri):
                raise InputError(f"{uri} is not a URI, as s3://bucket/run and file:///mnt/run are.")
            self._files, root = fs.FileSystem.from_uri(uri)
        except InputError:
            raise
        except (OSError, ValueError, NotImplementedError) as error:
            raise InputError(f"cannot use {uri}: {error}") from None
        self._root: str = root.rstrip("/")

    def names(self) -> list[str]:
        selector = self._pyarrow.FileSelector(self._root, allow_not_found=True, recursive=True)
        found = self._files.get_file_info(selector)
        return [posixpath.relpath(info.path, self._root) for info in found if info.is_file]

    def read(self, name: str) -> bytes:
        with self._opened(name) as file:
            return bytes(file.read())

    def write(self, name: str, source: BinaryIO) -> None:
        """Whole or not at all: an object store sees to that itself, and a disk by a rename."""
        path = target = f"{self._root}/{name}"
        if self._files.type_name not in ("s3", "gcs", "abfs"):
            self._files.create_dir(posixpath.dirname(path))
            path += ".partial"
        with self._files.open_output_stream(path, compression=None) as file:
            shutil.copyfileobj(source, file, _CHUNK)
        if path != target:
            self._files.move(path, target)

    def delete(self, name: str) -> None:
        self._files.delete_file(f"{self._root}/{name}")

    def run_id(self) -> str | None:
        with self.checking():
            if IDENTITY not in self.names():
                return None
            try:
                return str(json.loads(self.read(IDENTITY))["id"])
            except ValueError, KeyError, TypeError:
                raise InputError(f"{IDENTITY} at {self.uri} is damaged.") from None

    def require_room_for(self, run: Run | None) -> None:
        """It must be empty, or hold this run and nothing newer than the folder does."""
        held = self.run_id()
        with self.checking():
            names = [name for name in self.names() if not name.startswith((OWNER, IDENTITY))]
        if held is None and names:
            raise InputError(f"upload_to={self.uri} is not empty.")
        if held and not (run and run.id == held):
            raise InputError(f"{self.uri} holds another run. Resume it, or upload elsewhere.")
        if run and _further_on(names, run):
            raise InputError(f"{self.uri} is further on than {run.path}. Use resume={self.uri}.")

    def bring_back(self, run_dir: str | None) -> Path:
        """To a folder that is new, or holds the same run. One as far on is left alone."""
        if not (held := self.run_id()):
            raise InputError(f"{self.uri} holds no run.")
        label = re.sub(r"[^\w-]", "-", f"{posixpath.basename(self._root)}-{held}")
        run = Run(lasting(run_dir or Path("runs", label)))
        with locked(run.path), self.checking():
            if not (run.path / IDENTITY).exists():
                require_empty(run.path)
            elif run.id != held:
                raise InputError(f"{run.path} holds another run than {self.uri} does.")
            names = self.names()
            if not run.checkpoints or _further_on(names, run):
                (run.path / CHECKPOINTS).mkdir(exist_ok=True)
                for name in in_order(names):
                    with self._opened(name) as source, replacing(run.path / name) as file:
                        shutil.copyfileobj(source, file, _CHUNK)
        return run.path

    @contextmanager
    def checking(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot use {self.uri}: {error}") from None

    def _opened(self, name: str) -> Any:
        return self._files.open_input_stream(f"{self._root}/{name}", compression=None)


def _further_on(names: list[str], run: Run) -> bool:
    """Whether these files of a mirror hold a later checkpoint than the folder does."""
    return _latest(names) > _latest([f"{CHECKPOINTS}/{path.name}" for path in run.checkpoints])


def _latest(names: list[str]) -> str:
    return max((name for name in in_order(names) if "/step-" in name), default="")
