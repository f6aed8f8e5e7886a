"""Nim with one heap: take one to three stones, and whoever takes the last wins."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from snake_rl.arrays import Bools, Bytes, Floats, Ints
from snake_rl.games.game import ENDING, HEADER, NO_PLANES, SEAT, Ending, Game, Row, Spec, States

LEFT = HEADER  # the game's own fields come after the header
TAKES = np.array([1, 2, 3])


class Nim(Game):
    has_chance: ClassVar[bool] = False

    stones: int = Field(ge=1, le=1000)

    @property
    def spec(self) -> Spec:
        return Spec(observation_shape=(self.stones + 1,), planes=NO_PLANES, actions=3, seats=2)

    @property
    def state_size(self) -> int:
        return HEADER + 1

    def reset(self, states: States, which: Bools) -> None:
        states[which, ENDING] = states[which, SEAT] = 0
        states[which, LEFT] = self.stones

    def step(self, states: States, action: Ints, reward: Floats) -> None:
        playing = states[:, ENDING] == Ending.NONE
        states[playing, LEFT] -= TAKES[action[playing]]
        ended = playing & (states[:, LEFT] == 0)
        states[ended, ENDING] = Ending.TERMINAL
        states[playing & ~ended, SEAT] ^= 1  # so the winner keeps the seat
        reward[:] = (ended * self.score(states))[:, None] * [1, -1]

    def observe(self, states: States, observation: Bytes, legal: Bools) -> None:
        left = states[:, LEFT, None]
        observation[:] = 255 * (left == np.arange(self.stones + 1))
        legal[:] = np.maximum(left, 1) >= TAKES

    def score(self, states: States) -> Ints:
        return np.where(states[:, LEFT] == 0, 1 - 2 * states[:, SEAT], 0)

    def won(self, states: States) -> Bools:
        return self.score(states) > 0

    def text(self, state: Row) -> str:
        return f"{state[LEFT]} stones\n"

    def picture(self, state: Row) -> Bytes:
        heap = 255 * (np.arange(self.stones) < state[LEFT])
        return np.kron(heap[None, :, None], np.ones((8, 8, 3))).astype(np.uint8)
