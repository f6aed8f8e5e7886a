"""The learner's side of the workers, wherever they are."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from snake_rl.arrays import State, Weights
from snake_rl.buffers.buffer import Pace
from snake_rl.runtime.worker import Played, Worker


@dataclass(frozen=True)
class Roll:
    """How the workers are."""

    ready: bool  # for training to start
    workers: int  # that can play now
    news: list[str]  # for the user, since the last roll


class Crew(Protocol):
    """It asks the workers in turn, and hands over their rollouts in the order asked. So unless a
    worker fails or is late to start, timing decides nothing, and one seed gives one run."""

    incarnation: int  # the highest that a worker's random stream has been named by

    def begin(self, incarnation: int, states: Sequence[State | None]) -> None: ...

    def roll(self) -> Roll: ...

    def ask(self, weights: Callable[[], Weights], version: int, progress: float) -> None:
        """For as many rollouts as the Pace lets be in flight."""

    def collect(self) -> list[Played]:
        """The next rollouts to learn from; or none, if they are a while in coming."""

    def states(self, hurry: bool) -> list[State | None]:
        """None for a worker that is too busy to say."""


class LocalCrew:
    """Workers in this process. Each works while it is waited for."""

    def __init__(self, workers: Sequence[Worker], pace: Pace) -> None:
        self._workers, self._pace = workers, pace
        self._in_flight: deque[Callable[[], Played]] = deque()
        self._asked = self.incarnation = 0

    def begin(self, incarnation: int, states: Sequence[State | None]) -> None:
        self.incarnation = incarnation
        for index, worker in enumerate(self._workers):
            worker.begin(self._pace.games[index], (index, incarnation), len(states), states[index])

    def roll(self) -> Roll:
        return Roll(ready=True, workers=len(self._workers), news=[])

    def ask(self, weights: Callable[[], Weights], version: int, progress: float) -> None:
        request = weights(), version, self._pace.time, progress
        while len(self._in_flight) < self._pace.in_flight:
            worker = self._workers[self._asked % len(self._workers)]
            self._in_flight.append(partial(worker.play, *request))
            self._asked += 1

    def collect(self) -> list[Played]:
        return [self._in_flight.popleft()() for _ in range(self._pace.together)]

    def states(self, hurry: bool) -> list[State | None]:
        return [worker.state() for worker in self._workers]
