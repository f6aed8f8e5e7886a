"""What a run takes from files. The driver reads them all, so that nodes need no shared disk."""

from dataclasses import dataclass

from snake_rl.buffers.rollout import Rollout
from snake_rl.runs.checkpoint import Checkpoint


@dataclass(frozen=True)
class Inputs:
    start: Checkpoint | None = None  # to resume, or else the one that `init_from` names
    rival: Checkpoint | None = None  # the saved run that `opponent` names
    demonstrations: Rollout | None = None
