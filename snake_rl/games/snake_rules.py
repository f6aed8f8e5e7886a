"""The rules of Snake, which `snake` and `snake_classic` share.

The board is a grid with a margin of wall. A body cell holds its time to live: the number of moves
after which the tail will have left it. So the tail holds 1, the head the length, a free cell 0.
"""

from typing import ClassVar

import numpy as np
from pydantic import Field

from snake_rl.arrays import Array, Bools, Bytes, Floats, Ints
from snake_rl.compiled import inlined, kernel
from snake_rl.games.chance import draw
from snake_rl.games.game import ENDING, HEADER, Ending, Game, Row, States

HEAD, FOOD, HEADING, LENGTH, HUNGER, GRID = range(HEADER, HEADER + 6)  # HEAD, FOOD: grid indexes
UP, RIGHT, DOWN, LEFT = range(4)
MARGIN = 4  # as far as `snake` sees from the head
WALL = -1
_ONE = np.ones((), np.int16)  # which NumPy subtracts in half the time of a plain 1


@inlined
def cell_at(row: int, column: int, size: int) -> int:
    return (row + MARGIN) * (size + 2 * MARGIN) + column + MARGIN


@inlined
def place_of(cell: int, size: int) -> tuple[int, int]:
    width = np.uint32(size + 2 * MARGIN)
    return int(np.uint32(cell) // width) - MARGIN, int(np.uint32(cell) % width) - MARGIN


@inlined
def stride(heading: int, size: int) -> int:
    """What one move in a direction adds to a grid index."""
    width = size + 2 * MARGIN
    return (-width, 1, width, -1)[heading & 3]


@inlined
def is_fatal(time_to_live: int) -> bool:
    """The cell that the tail is leaving is free."""
    return (time_to_live == WALL) | (time_to_live > 1)


@inlined
def _random_free_cell(state: Row, size: int) -> int:
    grid = state[GRID:]
    to_skip = draw(state, size * size - state[LENGTH])
    for cell in range(len(grid)):
        to_skip -= grid[cell] == 0
        if to_skip < 0:
            break
    return cell


@kernel
def _reset(states: States, which: Bools, size: int) -> None:
    for game in range(len(states)):
        if which[game]:
            state = states[game]
            grid = state[GRID:]
            for field in range(ENDING, GRID):
                state[field] = 0
            for cell in range(len(grid)):
                grid[cell] = WALL
            for row in range(size):
                for column in range(size):
                    grid[cell_at(row, column, size)] = 0
            state[HEAD] = _random_free_cell(state, size)
            state[HEADING] = draw(state, 4)
            state[LENGTH] = grid[state[HEAD]] = 1
            state[FOOD] = _random_free_cell(state, size)


@inlined
def _move(state: Row, heading: int, size: int, death_reward: float) -> float:
    grid = state[GRID:]
    target = state[HEAD] + stride(heading, size)
    if is_fatal(grid[target]):
        state[ENDING] = Ending.TERMINAL
        return death_reward
    state[HEAD], state[HEADING] = target, heading
    if target == state[FOOD]:
        state[LENGTH] += 1
        state[HUNGER] = 0
        grid[target] = state[LENGTH]
        if state[LENGTH] == size * size:
            state[ENDING] = Ending.TERMINAL
        else:
            state[FOOD] = _random_free_cell(state, size)
        return 1.0
    for cell in range(len(grid)):
        grid[cell] -= grid[cell] > 0
    grid[target] = state[LENGTH]
    state[HUNGER] += 1
    if state[HUNGER] == 2 * size * size:
        state[ENDING] = Ending.TRUNCATED
    return 0.0


@kernel
def _step(
    states: States, action: Ints, reward: Floats, size: int, relative: bool, death_reward: float
) -> None:
    for game in range(len(states)):
        state = states[game]
        heading = (state[HEADING] + action[game] - 1) & 3 if relative else action[game]
        over = state[ENDING] != Ending.NONE
        reward[game, 0] = 0.0 if over else _move(state, heading, size, death_reward)


_BOARD, _TAIL, _NECK = (24, 28, 36), (30, 110, 70), (80, 220, 130)
_HEAD, _FOOD = (240, 255, 240), (240, 80, 80)


class SnakeRules(Game):
    """Everything but the observation."""

    has_chance: ClassVar[bool] = True
    reward_settings: ClassVar[tuple[str, ...]] = ("death_reward",)
    relative_moves: ClassVar[bool]  # left, ahead, right; or else up, right, down, left

    size: int = Field(ge=4, le=32)
    death_reward: float = Field(ge=-1000, le=0)

    @property
    def state_size(self) -> int:
        return GRID + (self.size + 2 * MARGIN) ** 2

    def reset(self, states: States, which: Bools) -> None:
        _reset(states, which, self.size)

    def step(self, states: States, action: Ints, reward: Floats) -> None:
        _step(states, action, reward, self.size, self.relative_moves, self.death_reward)

    def score(self, states: States) -> Ints:
        return states[:, LENGTH] - _ONE

    def won(self, states: States) -> Bools:
        return np.equal(states[:, LENGTH], self.size**2)

    def text(self, state: Row) -> str:
        marks = np.where(state[GRID:] > 0, "o", ".")
        marks[state[FOOD]] = "*"
        marks[state[HEAD]] = "^>v<"[state[HEADING]]
        return "".join(" ".join(row) + "\n" for row in self._board(marks))

    def picture(self, state: Row) -> Bytes:
        freshness = state[GRID:, None] / state[LENGTH]
        colours = np.where(freshness > 0, _TAIL + freshness * np.subtract(_NECK, _TAIL), _BOARD)
        colours[state[FOOD]] = _FOOD
        colours[state[HEAD]] = _HEAD
        # A cell is three by three parts. An edge is filled where the body goes on across it.
        life = self._board(state[GRID:])
        around = np.pad(life, 1)
        filled = np.zeros((self.size, 3, self.size, 3), np.bool_)
        filled[:, 1, :, 1] = True
        for row, column in ((0, 1), (1, 0), (1, 2), (2, 1)):
            beside = around[row : row + self.size, column : column + self.size]
            filled[:, row, :, column] = (abs(life - beside) == 1) & (life > 0) & (beside > 0)
        parts = np.where(filled[..., None], self._board(colours)[:, None, :, None], _BOARD)
        pixels = 320 // self.size
        edge = max(1, pixels // 8)
        sizes = np.tile([edge, pixels - 2 * edge, edge], self.size)
        small = parts.astype(np.uint8).reshape(3 * self.size, 3 * self.size, 3)
        return small.repeat(sizes, axis=1).repeat(sizes, axis=0)

    def body(self, state: Row) -> Ints:
        """[length, 2]: the row and column of each cell, from the head to the tail."""
        life = self._board(state[GRID:])
        return np.argwhere(life)[np.argsort(-life[life > 0])]

    def food(self, state: Row) -> tuple[int, int]:
        row, column = divmod(int(state[FOOD]), self.size + 2 * MARGIN)
        return row - MARGIN, column - MARGIN

    def directions(self, state: Row) -> list[int]:
        """Where each move leads: UP, RIGHT, DOWN or LEFT."""
        heading = int(state[HEADING])
        return [(heading + turn) % 4 for turn in (-1, 0, 1)] if self.relative_moves else [*range(4)]

    def steer(self, state: Row, direction: int | None) -> int:
        """The move for an arrow key. With none, or one that points back, the snake goes ahead."""
        heading = int(state[HEADING])
        if direction is None or direction == (heading + 2) % 4:
            direction = heading
        return self.directions(state).index(direction)

    def _board(self, grid: Array) -> Array:
        """Values for each grid index, as [row, column, ...] without the margin."""
        width = self.size + 2 * MARGIN
        return grid.reshape(width, width, *grid.shape[1:])[MARGIN:-MARGIN, MARGIN:-MARGIN]
