"""Snake from the snake's point of view: three relative moves, and a view that turns with it."""

import math
from functools import cached_property
from typing import ClassVar

import numpy as np

from snake_rl.arrays import Bools, Bytes, Ints
from snake_rl.compiled import inlined, kernel
from snake_rl.games.game import Spec, States
from snake_rl.games.snake_rules import (
    FOOD,
    GRID,
    HEAD,
    HEADING,
    HUNGER,
    LENGTH,
    MARGIN,
    WALL,
    SnakeRules,
    is_fatal,
    place_of,
    stride,
)

_SIDE = 2 * MARGIN + 1  # of the view
_REACH = 3  # food further away than this along an axis reads as this far

# Where each part of the observation starts. docs/games.md describes them.
_FOOD_ROW = _SIDE * _SIDE
_FOOD_COLUMN = _FOOD_ROW + 2 * _REACH + 1
_FOOD_PARITY = _FOOD_COLUMN + 2 * _REACH + 1
_HEAD_PARITY = _FOOD_PARITY + 4
_LENGTH = _HEAD_PARITY + 4
_HUNGER = _LENGTH + 1
_HEAD_PLACE = _HUNGER + 1  # `size` for the row, then `size` for the column


@inlined
def _turned(cell: int, heading: int, size: int) -> tuple[int, int]:
    """A cell's row and column once the board is turned so that `heading` points up."""
    row, column = place_of(cell, size)
    rows = (row, size - 1 - column, size - 1 - row, column)
    return rows[heading & 3], rows[(heading - 1) & 3]


@kernel
def _observe(
    states: States,
    observation: Bytes,
    legal: Bools,
    size: int,
    view: Ints,
    shades: Bytes,
    mask_fatal: bool,
) -> None:
    """`view` [heading, cell] has the grid offsets of the view's cells from its top left corner.
    `shades` is scratch space, which reaches from that corner to the opposite one."""
    cells = size * size
    for game in range(len(states)):
        state, seen = states[game], observation[game]
        head, heading = state[HEAD], state[HEADING]
        brightness = np.float32(95) / np.float32(state[LENGTH])

        window, offsets = state[GRID + head - MARGIN * (size + 2 * MARGIN + 1) :], view[heading]
        for cell in range(len(shades)):  # cells out of view too, so that the loop is vectorised
            life = window[cell]
            body = np.int32(np.float32(160) + np.float32(life) * brightness)
            shades[cell] = 255 if life == WALL else body if life else 0
        for cell in range(_FOOD_ROW):
            seen[cell] = shades[offsets[cell]]

        features = seen[_FOOD_ROW:]
        for index in range(len(features)):
            features[index] = 0
        row, column = _turned(head, heading, size)
        food_row, food_column = _turned(state[FOOD], heading, size)
        seen[_FOOD_ROW + _REACH + max(-_REACH, min(_REACH, food_row - row))] = 255
        seen[_FOOD_COLUMN + _REACH + max(-_REACH, min(_REACH, food_column - column))] = 255
        seen[_FOOD_PARITY + 2 * (food_row & 1) + (food_column & 1)] = 255
        seen[_HEAD_PARITY + 2 * (row & 1) + (column & 1)] = 255
        seen[_LENGTH] = np.uint32(255 * state[LENGTH]) // np.uint32(cells)
        seen[_HUNGER] = np.uint32(255 * state[HUNGER]) // np.uint32(2 * cells)
        seen[_HEAD_PLACE + row] = seen[_HEAD_PLACE + size + column] = 255

        any_safe = False
        for move in range(3):
            legal[game, move] = not is_fatal(state[GRID + head + stride(heading + move - 1, size)])
            any_safe |= legal[game, move]
        if not (mask_fatal and any_safe):
            legal[game, 0] = legal[game, 1] = legal[game, 2] = True


class Snake(SnakeRules):
    relative_moves: ClassVar[bool] = True

    mask_fatal: bool

    @cached_property
    def spec(self) -> Spec:
        # The first layer's gradient is faster on a multiple of 8, so zeros follow.
        shape = (math.ceil((_HEAD_PLACE + 2 * self.size) / 8) * 8,)
        return Spec(observation_shape=shape, planes=(1, _SIDE, _SIDE), actions=3, seats=1)

    @cached_property
    def _view(self) -> Ints:
        offsets = np.arange(_SIDE)[:, None] * (self.size + 2 * MARGIN) + np.arange(_SIDE)
        return np.stack([np.rot90(offsets, heading).ravel() for heading in range(4)]).astype("u2")

    def observe(self, states: States, observation: Bytes, legal: Bools) -> None:
        size = self.size
        shades = np.empty((_SIDE - 1) * (size + 2 * MARGIN) + _SIDE, np.uint8)
        _observe(states, observation, legal, size, self._view, shades, self.mask_fatal)
