"""What the board games share: two seats, stones on a grid, and a result at the end."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from snake_rl.arrays import Bools, Bytes, Floats, Ints
from snake_rl.compiled import inlined, kernel
from snake_rl.games.game import ENDING, HEADER, Ending, Game, Row, States

RESULT = HEADER  # for the first seat: 1 once it has won, -1 once it has lost
OWN_FIELDS = HEADER + 1

_COLOURS = np.array([(44, 50, 64), (240, 80, 80), (245, 215, 90)])  # empty, then each seat
_BACKGROUND = (24, 28, 36)


@inlined
def finish(state: Row, reward: Floats, result: int) -> None:
    state[ENDING], state[RESULT] = Ending.TERMINAL, result
    reward[0], reward[1] = result, -result


@kernel
def _reset(states: States, which: Bools, start: Row) -> None:
    for game in range(len(states)):
        if which[game]:
            for field in range(ENDING, len(start)):
                states[game, field] = start[field]


class BoardGame(Game):
    has_chance: ClassVar[bool] = False

    @abstractmethod
    def stones(self, state: Row) -> Ints:
        """[row, column], from the top left: 0 is empty, 1 the first seat's, 2 the second's."""

    def start(self) -> Row:
        """The state before the first move."""
        return np.zeros(self.state_size, np.int16)

    def reset(self, states: States, which: Bools) -> None:
        _reset(states, which, self.start())

    def score(self, states: States) -> Ints:
        return states[:, RESULT].copy()

    def won(self, states: States) -> Bools:
        return states[:, RESULT] > 0

    def text(self, state: Row) -> str:
        return "".join(" ".join(".XO"[cell] for cell in row) + "\n" for row in self.stones(state))

    def picture(self, state: Row) -> Bytes:
        stones = self.stones(state)
        pixels = 320 // max(stones.shape)
        across = np.linspace(-1, 1, pixels)
        disc = np.hypot(across[:, None], across)[..., None] < 0.85
        return (np.kron(_COLOURS[stones] - _BACKGROUND, disc) + _BACKGROUND).astype(np.uint8)
