"""Othello. Each seat's discs are a 64-bit word, with the bit 8 × row + column for a cell."""

from functools import cached_property
from typing import Any, Literal

import numpy as np

from snake_rl.arrays import Array, Bools, Bytes, Floats, Ints
from snake_rl.compiled import inlined, kernel
from snake_rl.games.board import BoardGame, finish
from snake_rl.games.game import ENDING, SEAT, Ending, Row, Spec, States
from snake_rl.games.symmetry import Symmetries, on_each_plane, turns_and_mirrors

type Bits = Any  # np.uint64

DISCS = 2  # with the row read as words: the first seat's, then the second's
_NONE, _ONE = np.uint64(0), np.uint64(1)
_INNER_COLUMNS = np.uint64(0x7E7E7E7E7E7E7E7E)
_DIRECTIONS = (1, -1, 7, -7, 8, -8, 9, -9)


@inlined
def _shifted(bits: Bits, direction: int) -> Bits:
    return bits << np.uint64(direction) if direction > 0 else bits >> np.uint64(-direction)


@inlined
def _run(start: Bits, other: Bits, direction: int) -> Bits:
    """The unbroken line of `other` discs that follows each `start`."""
    if abs(direction) != 8:
        other &= _INNER_COLUMNS  # so that no line wraps round the board
    run = _shifted(start, direction) & other
    for _ in range(5):
        run |= _shifted(run, direction) & other
    return run


@inlined
def _moves(own: Bits, other: Bits, board: Bits) -> Bits:
    ends = _NONE
    for direction in _DIRECTIONS:
        ends |= _shifted(_run(own, other, direction), direction)
    return ends & board & ~(own | other)


@inlined
def _count(bits: Bits) -> int:
    count = 0
    while bits:
        bits &= bits - _ONE
        count += 1
    return count


@kernel
def _step(
    states: States, words: Array, action: Ints, reward: Floats, bit: Array, board: Bits
) -> None:
    for game in range(len(states)):
        state, discs = states[game], words[game, DISCS:]
        reward[game, 0] = reward[game, 1] = 0
        if state[ENDING] != Ending.NONE:
            continue
        seat = state[SEAT]
        own, other = discs[seat], discs[1 - seat]
        if action[game] < len(bit):
            placed, flipped = bit[action[game]], _NONE
            for direction in _DIRECTIONS:
                run = _run(placed, other, direction)
                flipped |= run if _shifted(run, direction) & own else _NONE
            own, other = own | placed | flipped, other & ~flipped
        discs[seat], discs[1 - seat] = own, other
        state[SEAT] = 1 - seat
        if not (_moves(other, own, board) or _moves(own, other, board)):
            finish(state, reward[game], np.sign(_count(discs[0]) - _count(discs[1])))


@kernel
def _observe(
    states: States, words: Array, planes: Bytes, legal: Bools, bit: Array, board: Bits
) -> None:
    for game in range(len(states)):
        seat = states[game, SEAT]
        own, other = words[game, DISCS + seat], words[game, DISCS + 1 - seat]
        moves = _moves(own, other, board)
        for index, bits in enumerate((own, other, moves)):
            plane = planes[game, index]
            for cell in range(len(bit)):
                plane[cell] = 255 if bits & bit[cell] else 0
        for cell in range(len(bit)):
            legal[game, cell] = planes[game, 2, cell] != 0
        legal[game, len(bit)] = moves == _NONE


class Othello(BoardGame):
    """The planes are the discs of the seat to move, the other's, and the legal cells."""

    size: Literal[4, 6, 8]

    @cached_property
    def spec(self) -> Spec:
        planes = (3, self.size, self.size)
        return Spec(planes, planes=planes, actions=self.size**2 + 1, seats=2)

    @property
    def state_size(self) -> int:
        return 4 * (DISCS + 2)

    @property
    def pass_move(self) -> int:
        return self.size**2

    @cached_property
    def _bit(self) -> Array:
        """Of each cell."""
        row, column = np.divmod(np.arange(self.size**2, dtype=np.uint64), self.size)
        bit: Array = _ONE << (8 * row + column)
        return bit

    @cached_property
    def _board(self) -> Bits:
        return self._bit.sum()

    def symmetries(self) -> Symmetries:
        cells = turns_and_mirrors(self.size)
        passes = np.full((len(cells), 1), self.pass_move)
        return Symmetries(on_each_plane(cells, 3), np.hstack([cells, passes]))

    def start(self) -> Row:
        state, half = super().start(), self.size // 2
        centre = self._bit.reshape(self.size, self.size)[half - 1 : half + 1, half - 1 : half + 1]
        state.view(np.uint64)[DISCS:] = np.fliplr(centre).trace(), centre.trace()
        return state

    def step(self, states: States, action: Ints, reward: Floats) -> None:
        _step(states, states.view(np.uint64), action, reward, self._bit, self._board)

    def observe(self, states: States, observation: Bytes, legal: Bools) -> None:
        planes = observation.reshape(len(states), 3, self.size**2)
        _observe(states, states.view(np.uint64), planes, legal, self._bit, self._board)

    def stones(self, state: Row) -> Ints:
        first, second = state.view(np.uint64)[DISCS:, None] & self._bit != 0
        stones: Ints = (first + 2 * second).reshape(self.size, self.size)
        return stones
