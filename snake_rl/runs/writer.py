"""Writing a run folder. Only the driver does, and only one at a time."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from snake_rl.config.plain import choice, to_plain
from snake_rl.config.schema import Config
from snake_rl.errors import InputError, TrainingError
from snake_rl.runs.checkpoint import Checkpoint, buffer_file, write_checkpoint
from snake_rl.runs.files import replacing
from snake_rl.runs.formats import FORMAT_VERSION
from snake_rl.runs.places import creating, dated_folder
from snake_rl.runs.pruning import pruned
from snake_rl.runs.run import BEST, CHECKPOINTS, CONFIG, IDENTITY, METRICS, OPPONENT, SUMMARY, Run

_LOCK, _PARTIAL = ".lock", ".*.partial"
_BUFFERS_KEPT = 2  # the latest checkpoint's, and one to fall back on


class RunWriter:
    def __init__(self, run: Run) -> None:
        self.run = run

    def begin(self, config: Config, start: Checkpoint | None) -> None:
        """Store the config, and forget metrics from after the checkpoint that the run starts at."""
        for partial in self.run.path.glob(f"{CHECKPOINTS}/{_PARTIAL}"):  # as a kill leaves them
            partial.unlink()
        kept = [row for row in self.run.metrics if start and row["seconds"] <= start.seconds]
        self._write(METRICS, "".join(json.dumps(row) + "\n" for row in kept))
        self._write(CONFIG, yaml.safe_dump(to_plain(config), sort_keys=False, allow_unicode=True))
        self.identify(self.run.id, self.run.baseline)

    def log(self, metrics: dict[str, Any]) -> None:
        with self._writing(), (self.run.path / METRICS).open("a") as file:
            file.write(json.dumps(metrics) + "\n")

    def save(self, checkpoint: Checkpoint) -> None:
        path = self.run.path / CHECKPOINTS / f"step-{checkpoint.env_steps:012}.npz"
        with self._writing():
            path.parent.mkdir(exist_ok=True)
            write_checkpoint(path, checkpoint)
            if best := checkpoint.best():
                write_checkpoint(path.with_name(BEST), best)
            stored = {
                int(each.stem[5:]): each
                for each in self.run.checkpoints
                if each.stem[5:].isdecimal()
            }
            for steps in pruned(list(stored), checkpoint.config.checkpoint.keep):
                stored[steps].unlink()
            needed = [buffer_file(each) for each in self.run.checkpoints[-_BUFFERS_KEPT:]]
            for file in set(path.parent.glob("buffer-*.npz")).difference(needed):
                file.unlink()

    def keep_opponent(self, rival: Checkpoint) -> None:
        """So that a resume meets the same one, whatever becomes of the run that it came from."""
        with self._writing():
            (self.run.path / CHECKPOINTS).mkdir(exist_ok=True)
            write_checkpoint(self.run.path / CHECKPOINTS / OPPONENT, rival)

    def summarise(self, summary: dict[str, Any]) -> None:
        self._write(SUMMARY, json.dumps(summary, indent=2) + "\n")

    def identify(self, run_id: str, baseline: dict[str, Any] | None) -> None:
        identity = {"format_version": FORMAT_VERSION, "id": run_id}
        self._write(
            IDENTITY, json.dumps(identity | ({"baseline": baseline} if baseline else {})) + "\n"
        )

    def _write(self, name: str, text: str) -> None:
        with self._writing(), replacing(self.run.path / name) as file:
            file.write(text.encode())

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            kept = [f"Its checkpoint {path.name} is intact." for path in self.run.checkpoints[-1:]]
            problem = f"cannot write to {self.run.path}: {error.strerror}."
            raise TrainingError(" ".join([problem, *kept])) from error


@contextmanager
def claim(config: Config, baseline: dict[str, Any] | None = None) -> Iterator[RunWriter]:
    """The run's folder, locked against other launches. A new run never takes a used folder."""
    label = f"{choice(config, 'algo')}-{choice(config, 'env')}"
    path = Path(config.run_dir or dated_folder(label if not baseline else f"{label}-baseline"))
    with creating(path):
        if path.is_dir() and not config.resume:
            require_empty(path)
    with locked(path):
        writer = RunWriter(Run(path))
        if not config.resume:
            require_empty(path)  # again, now that no other launch can be filling it
            writer.identify(_new_id(), baseline)
        yield writer


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Makes the folder if need be."""
    with ExitStack() as stack:
        with creating(path):
            path.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(path / _LOCK, blocking=False))
            except Timeout:
                raise InputError(f"another launch is writing to {path}.") from None
        yield


def _new_id() -> str:
    """wandb's sweep agent has named the run already."""
    named = os.environ.get("WANDB_SWEEP_ID") and os.environ.get("WANDB_RUN_ID")
    return named or secrets.token_hex(6)


def require_empty(path: Path) -> None:
    if (path / IDENTITY).exists():
        raise InputError(
            f"{path} already holds a run. Go on with it with resume={path}, or use another run_dir."
        )
    if any(entry.name != _LOCK and not entry.match(_PARTIAL) for entry in path.iterdir()):
        raise InputError(f"run_dir={path} is not empty. Use a new or empty folder.")
