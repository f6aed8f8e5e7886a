"""What the driver sees of training, in one process or on Ray."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runtime.cluster import joins_cluster
from snake_rl.runtime.inputs import Inputs

_LEAST_WORKER_BYTES = {"local": 250e6, "central": 100e6}  # low guesses


class Runtime(Protocol):
    def ready(self, waiting: Callable[[], None]) -> str:
        """Wait until training can start, calling `waiting` now and then. Describes the set-up."""

    def advance(self, seconds: float) -> dict[str, Any]:
        """See `Trainer.advance`."""

    def snapshot(self) -> Checkpoint: ...


def open_runtime(config: Config, inputs: Inputs) -> AbstractContextManager[Runtime]:
    if config.workers == 0:
        from snake_rl.runtime.in_process import in_process

        return in_process(config, inputs)
    from snake_rl.runtime.on_ray import on_ray

    return on_ray(config, inputs)


def check_machine(config: Config) -> None:
    """Fail early if the run is to stay on this machine and cannot fit on it."""
    if config.workers != 0 and joins_cluster():
        return
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    each = _LEAST_WORKER_BYTES[config.inference]
    if config.workers != "auto" and config.workers * each > memory:
        raise InputError(
            f"workers={config.workers} cannot fit in this machine's {memory / 1e9:.0f} GB: "
            f"each takes over {each / 1e9:g} GB."
        )
    if (needed := config.algo.memory(config.env.spec)) > memory / 3:
        raise InputError(
            f"the replay would grow to {needed / 1e9:.1f} GB, and a checkpoint copies it twice. "
            f"This machine has {memory / 1e9:.0f} GB: use a smaller algo.window."
        )
    if config.device == "cuda":
        from snake_rl.networks.hardware import choose_device

        choose_device(config.device)
