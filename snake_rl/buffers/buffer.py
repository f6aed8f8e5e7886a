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
    demonstrations: Rollout | None = None


@dataclass(frozen=True)
class Pace:
    """How a buffer wants to be fed."""

    games: tuple[int, ...]  # that each worker holds
    time: int  # steps of each game in a rollout
    together: int  # rollouts that are handed over at once
    in_flight: int  # the most that may be asked for and not yet learned from


def replay_pace(games: int, time: int, feed: Feed) -> Pace:
    """For a buffer to which the age of a rollout's weights matters little."""
    each = (games,) * max(1, feed.workers)
    if feed.max_lag == 0 or not feed.workers:
        return Pace(each, time, together=len(each), in_flight=len(each))
    # One worker more than has a core, to use the time that the learner leaves.
    return Pace(each, time, together=1, in_flight=min(len(each), feed.cores + 1) + 1)


class Batch(Protocol):
    """What one update learns from. Each algorithm's buffer and objective agree on the rest."""

    @property
    def version(self) -> int: ...


class Buffer(Protocol):
    @property
    def wants_play(self) -> bool:
        """If not, it has enough to learn from for now, and `batches` is given no rollout."""

    def batches(self, rollouts: list[Rollout]) -> Iterator[Batch]:
        """Take in the `together` rollouts of its Pace, and yield a batch for each update due."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...
