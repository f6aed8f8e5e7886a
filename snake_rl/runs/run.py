"""Reading a run folder."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from snake_rl.config.plain import dotted, from_plain, require_settings
from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.runs.checkpoint import Checkpoint, read_checkpoint
from snake_rl.runs.formats import require_known_format, upgraded_config

IDENTITY, CONFIG, METRICS, SUMMARY = "run.json", "config.yaml", "metrics.jsonl", "summary.json"
CHECKPOINTS, BEST, OPPONENT = "checkpoints", "best.npz", "opponent.npz"


@dataclass(frozen=True)
class Run:
    """A run folder, finished or not. Each property reads the disk anew."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def id(self) -> str:
        """Unique to this run, and wandb's id for it."""
        return str(self._identity()["id"])

    @property
    def baseline(self) -> dict[str, Any] | None:
        """If another library did the training: `library`, `algo`, its own `settings`, and
        those of ours that went `unused`."""
        return self._identity().get("baseline")

    def _identity(self) -> dict[str, Any]:
        file = self.path / IDENTITY
        if not file.exists():
            problem = f"has no {IDENTITY}" if self.path.exists() else "does not exist"
            raise InputError(f"{self.path} is not a run folder: it {problem}.")
        try:
            identity: dict[str, Any] = json.loads(file.read_bytes())
            require_known_format(identity["format_version"])
            return identity | {"id": identity["id"]}
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"cannot read {file}: {error}") from None

    @property
    def config(self) -> Config:
        return self._stored(from_plain)

    @property
    def settings(self) -> dict[str, Any]:
        """The config by dotted keys, unchecked, so that it imports no code."""
        return self._stored(lambda values: dotted(require_settings(values)))

    def _stored[T](self, read: Callable[[Any], T]) -> T:
        version, file = self._identity()["format_version"], self.path / CONFIG
        try:
            return read(upgraded_config(yaml.safe_load(file.read_bytes()), version))
        except (OSError, yaml.YAMLError, InputError) as error:
            raise InputError(f"cannot use {file}: {error}") from None

    @property
    def metrics(self) -> list[dict[str, Any]]:
        """One dict for each whole line: a kill can leave half of the last."""
        file = self.path / METRICS
        lines = file.read_bytes().splitlines(keepends=True) if file.exists() else []
        rows = []
        for number, line in enumerate(lines, start=1):
            try:
                rows += [json.loads(line)] if line.strip() else []
            except ValueError:
                if line.endswith(b"\n"):
                    raise InputError(f"line {number} of {file} is damaged.") from None
        return rows

    @property
    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = json.loads((self.path / SUMMARY).read_bytes())
        return summary

    @property
    def checkpoints(self) -> list[Path]:
        """Oldest first."""
        return sorted((self.path / CHECKPOINTS).glob("step-*.npz"))

    @property
    def latest(self) -> Path:
        if not (checkpoints := self.checkpoints):
            raise InputError(f"{self.path} has no checkpoint yet.")
        return checkpoints[-1]


def open_checkpoint(path: str | os.PathLike[str]) -> Checkpoint:
    """From a checkpoint file, or the latest in a run folder."""
    path = Path(path).expanduser()
    if path.is_file():
        return read_checkpoint(path)
    run = Run(path)
    _ = run.id
    return read_checkpoint(run.latest)
