"""The rules of games that a line of stones wins: TicTacToe, Connect Four and Gomoku."""

from abc import abstractmethod
from functools import cached_property
from typing import ClassVar

import numpy as np

from snake_rl.arrays import Bools, Bytes, Floats, Ints
from snake_rl.compiled import inlined, kernel
from snake_rl.games.board import OWN_FIELDS, BoardGame, finish
from snake_rl.games.game import ENDING, SEAT, Ending, Row, Spec, States
from snake_rl.games.symmetry import Symmetries, on_each_plane, turns_and_mirrors

PLAYED, CELLS = range(OWN_FIELDS, OWN_FIELDS + 2)  # a cell holds 0, or its stone's seat plus 1


@inlined
def _longest_line(cells: Row, cell: int, rows: int, columns: int) -> int:
    """Of the stones like the one on `cell`, through it."""
    longest = 0
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        length = 1
        for way in (1, -1):
            row, column = cell // columns + way * down, cell % columns + way * right
            while 0 <= row < rows and 0 <= column < columns:
                if cells[row * columns + column] != cells[cell]:
                    break
                length += 1
                row, column = row + way * down, column + way * right
        longest = max(longest, length)
    return longest


@kernel
def _step(
    states: States, action: Ints, reward: Floats, rows: int, columns: int, line: int, falls: bool
) -> None:
    for game in range(len(states)):
        state = states[game]
        reward[game, 0] = reward[game, 1] = 0
        if state[ENDING] != Ending.NONE:
            continue
        cells, cell, seat = state[CELLS:], np.int64(action[game]), state[SEAT]
        while falls and cell + columns < len(cells) and cells[cell + columns] == 0:
            cell += columns
        cells[cell] = seat + 1
        state[PLAYED] += 1
        state[SEAT] = 1 - seat
        if _longest_line(cells, int(cell), rows, columns) >= line:
            finish(state, reward[game], 1 - 2 * seat)
        elif state[PLAYED] == len(cells):
            finish(state, reward[game], 0)


@kernel
def _observe(states: States, planes: Bytes, legal: Bools) -> None:
    for game in range(len(states)):
        state = states[game]
        cells, own, other = state[CELLS:], planes[game, 0], planes[game, 1]
        for plane, stone in ((own, np.int16(1 + state[SEAT])), (other, np.int16(2 - state[SEAT]))):
            for cell in range(len(cells)):
                plane[cell] = 255 if cells[cell] == stone else 0
        # Where stones fall, the moves are the columns, which are also the top row's cells.
        moves, over = legal[game], state[ENDING] != Ending.NONE
        for move in range(len(moves)):
            moves[move] = (cells[move] == 0) | over


class LineGame(BoardGame):
    """The planes are the stones of the seat to move, and the other's. Longer lines win too."""

    stones_fall: ClassVar[bool] = False

    @abstractmethod
    def dimensions(self) -> tuple[int, int, int]:
        """Rows, columns, and the length of a winning line."""

    @cached_property
    def spec(self) -> Spec:
        rows, columns, line = self.dimensions()
        actions = columns if self.stones_fall else rows * columns
        return Spec(
            (2, rows, columns), planes=(2, rows, columns), actions=actions, seats=2, line=line
        )

    @property
    def state_size(self) -> int:
        rows, columns, _ = self.dimensions()
        return CELLS + rows * columns

    def symmetries(self) -> Symmetries:
        rows, columns, _ = self.dimensions()
        if self.stones_fall:
            grid = np.arange(rows * columns).reshape(rows, columns)
            cells: Ints = np.stack([grid.ravel(), np.fliplr(grid).ravel()])
        else:
            cells = turns_and_mirrors(rows)
        return Symmetries(on_each_plane(cells, 2), cells[:, : self.spec.actions])

    def step(self, states: States, action: Ints, reward: Floats) -> None:
        _step(states, action, reward, *self.dimensions(), self.stones_fall)

    def observe(self, states: States, observation: Bytes, legal: Bools) -> None:
        _observe(states, observation.reshape(len(states), 2, states.shape[1] - CELLS), legal)

    def stones(self, state: Row) -> Ints:
        return state[CELLS:].reshape(self.dimensions()[:2])
