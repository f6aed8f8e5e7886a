"""The checkpoint file, and the one beside it for a buffer that holds anything."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from snake_rl.arrays import Array, State
from snake_rl.config.plain import from_plain, to_plain
from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.runs.archive import reading_archive, write_archive
from snake_rl.runs.formats import upgraded_config, upgraded_state


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    env_steps: int
    seconds: float
    weights: dict[str, Array]
    state: State = field(default_factory=dict)  # all else that a resume needs

    def best(self) -> Checkpoint | None:
        """The strongest weights up to this point, in a run that has a ladder."""
        best = self.state.get("best")
        return Checkpoint(self.config, **best) if best else None


def buffer_file(checkpoint: Path) -> Path:
    return checkpoint.with_name(checkpoint.name.replace("step-", "buffer-", 1))


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    """A buffer can be a hundred times the rest, and only a resume needs it. It is written first."""
    state = checkpoint.state
    if state.get("buffer"):
        write_archive(buffer_file(path), {"buffer": state["buffer"]})
        state = state | {"buffer": None}
    write_archive(path, vars(checkpoint) | {"config": to_plain(checkpoint.config), "state": state})


def read_checkpoint(path: Path) -> Checkpoint:
    with reading_archive(path, path) as (content, version):
        config = from_plain(upgraded_config(content.pop("config"), version))
        return Checkpoint(config, state=upgraded_state(content.pop("state"), version), **content)


def read_to_resume(path: Path) -> Checkpoint:
    checkpoint = read_checkpoint(path)
    if checkpoint.state["buffer"] is not None:
        return checkpoint
    if not buffer_file(path).exists():
        raise InputError(
            f"{buffer_file(path)} is missing, and a resume needs it. "
            f"To start from these weights without it, use init_from={path}."
        )
    with reading_archive(buffer_file(path), path) as (content, _):
        return replace(checkpoint, state=checkpoint.state | {"buffer": content["buffer"]})
