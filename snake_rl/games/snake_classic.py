"""Snake as most tutorials have it: four absolute moves, grid planes and no mask."""

from functools import cached_property
from typing import ClassVar

from snake_rl.arrays import Bools, Bytes
from snake_rl.compiled import kernel
from snake_rl.games.game import Spec, States
from snake_rl.games.snake_rules import FOOD, GRID, HEAD, LENGTH, SnakeRules, cell_at


@kernel
def _observe(states: States, observation: Bytes, size: int) -> None:
    for game in range(len(states)):
        state = states[game]
        head, food = state[HEAD], state[FOOD]
        brightness = 127 / state[LENGTH]
        for row in range(size):
            first = cell_at(row, 0, size)
            cells = state[GRID + first :]
            for column in range(size):
                life = cells[column]
                observation[game, 0, row, column] = 255 * (first + column == head)
                observation[game, 1, row, column] = 128 + life * brightness if life else 0
                observation[game, 2, row, column] = 255 * (first + column == food and life == 0)


class SnakeClassic(SnakeRules):
    """The planes are the head, the body (dimmer toward the tail) and the food."""

    relative_moves: ClassVar[bool] = False

    @cached_property
    def spec(self) -> Spec:
        planes = (3, self.size, self.size)
        return Spec(observation_shape=planes, planes=planes, actions=4, seats=1)

    def observe(self, states: States, observation: Bytes, legal: Bools) -> None:
        _observe(states, observation, self.size)
        legal.fill(True)
