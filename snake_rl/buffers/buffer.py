"""The Buffer contract."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from snake_rl.arrays import State
from snake_rl.buffers.rollout import Rollout


@dataclass(frozen=True)
class Feed:
    """What there is to feed a buffer with."""

    workers: int  # with 0, the learner's process plays, and nothing may stay in flight
    cores: int  # how many workers can play at once
    max_lag: int


@dataclass(frozen=True)
class Pace:
    """How a buffer wants to be fed."""

    games: tuple[int, ...]  # that each worker holds
    time: int  # steps of each game in a rollout
    together: int  # rollouts that are handed over at once
    in_flight: int  # the most that may be asked for and not yet learned from


class Batch(Protocol):
    """What one update learns from. Each algorithm's buffer and objective agree on the rest."""

    @property
    def version(self) -> int: ...


class Buffer(Protocol):
    pace: Pace

    def batches(self, rollouts: list[Rollout]) -> Iterator[Batch]:
        """Take in `pace.together` rollouts, and yield a batch for each update that is now due."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...
