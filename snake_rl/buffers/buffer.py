"""The Buffer contract."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from snake_rl.arrays import State
from snake_rl.buffers.rollout import Rollout


@dataclass(frozen=True)
class Pace:
    """How a buffer wants to be fed."""

    games: tuple[int, ...]  # that each worker holds
    time: int  # steps of each game in a rollout
    together: int  # rollouts that are handed over at once
    in_flight: int  # the most that may be asked for and not yet learned from


class Buffer(Protocol):
    pace: Pace

    def batches(self, rollouts: list[Rollout]) -> Iterator[Rollout]:
        """Take in `pace.together` rollouts, and yield a batch for each update that is now due."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...
