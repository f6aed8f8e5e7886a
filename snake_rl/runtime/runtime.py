"""What the driver sees of training, in one process or on Ray."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runtime.cluster import joins_cluster
from snake_rl.runtime.crew import Roll
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.memory import machine_memory, require_room

_LEAST_WORKER_BYTES = {"local": 250e6, "central": 100e6}  # low guesses


class Runtime(Protocol):
    """A Trainer, which documents the rest. Any call may raise LearnerLostError."""

    def ready(self, waiting: Callable[[list[str]], None]) -> str:
        """Wait until training can start, often calling `waiting` with any news for the user.
        Describes the set-up."""

    def roll(self) -> Roll: ...

    def advance(self, seconds: float) -> bool: ...

    def report(self) -> dict[str, Any] | None: ...

    def snapshot(self, hurry: bool = False) -> Checkpoint: ...

    def clip(self) -> bytes | None: ...

    def close(self) -> None: ...


# Gives a function that starts a Runtime, and another after that if its learner is lost.
type Runtimes = Callable[[Config], AbstractContextManager[Callable[[Inputs], Runtime]]]


def open_runtimes(config: Config) -> AbstractContextManager[Callable[[Inputs], Runtime]]:
    if config.workers == 0:
        from snake_rl.runtime.in_process import in_process

        return in_process(config)
    from snake_rl.runtime.on_ray import on_ray

    return on_ray(config)


def check_machine(config: Config) -> None:
    """Fail early if the run is to stay on this machine and cannot fit on it."""
    if config.workers != 0 and joins_cluster():
        return
    memory = machine_memory()
    each = _LEAST_WORKER_BYTES[config.inference]
    if config.workers != "auto" and config.workers * each > memory:
        raise InputError(
            f"workers={config.workers} cannot fit in this machine's {memory / 1e9:.0f} GB: "
            f"each takes over {each / 1e9:g} GB."
        )
    require_room(config)
    if config.device == "cuda":
        from snake_rl.networks.hardware import choose_device

        choose_device(config.device)
