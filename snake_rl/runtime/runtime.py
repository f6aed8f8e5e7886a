"""What the driver sees of training, in one process or on Ray."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from snake_rl.config.schema import Config
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runtime.cluster import joins_cluster


class Runtime(Protocol):
    def ready(self, waiting: Callable[[], None]) -> str:
        """Wait until training can start, calling `waiting` now and then. Describes the set-up."""

    def advance(self, seconds: float) -> dict[str, Any]:
        """See `Trainer.advance`."""

    def snapshot(self) -> Checkpoint: ...


def open_runtime(config: Config, start: Checkpoint | None) -> AbstractContextManager[Runtime]:
    if config.workers == 0:
        from snake_rl.runtime.in_process import in_process

        return in_process(config, start)
    from snake_rl.runtime.on_ray import on_ray

    return on_ray(config, start)


def check_device(config: Config) -> None:
    """Fail early if a GPU is demanded of this machine and it has none."""
    if config.device == "cuda" and (config.workers == 0 or not joins_cluster()):
        from snake_rl.networks.hardware import choose_device

        choose_device(config.device)
