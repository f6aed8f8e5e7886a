"""Matrix products that skip the zeros of their left side, which is `x` [rows, inputs].

The right side is copied, 64 × 64 at a time, to a tile that stays in the first cache. Each entry of
`x` that is not zero adds a multiple of one row of the tile to a sum that stays in registers.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from snake_rl.arrays import Array, Floats
from snake_rl.compiled import concurrent_kernel, inlined
from snake_rl.lanes import (
    LANES,
    add_scaled,
    gated,
    load,
    new_marks,
    new_tile,
    nonzero,
    prefetch_lanes,
    store,
    zeros,
)

_GROUP = 1024  # rows that share a copy of each tile
_AHEAD = 8  # rows
_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)


@inlined
def _read(x: Array, row: int, left: int, scale: float, tile: Floats, place: int) -> Any:
    """Put up to 64 entries in a row of `tile`. Returns a bit for each that is not zero."""
    columns = min(LANES, x.shape[1] - left)
    if row * x.shape[1] + left + LANES <= x.size:
        lanes = load(x, row, left)  # it may run on into the next rows
    else:
        store(tile, place, 0, zeros())
        for column in range(columns):
            tile[place, column] = x[row, left + column]
        lanes = load(tile, place, 0)
    store(tile, place, 0, add_scaled(zeros(), scale, lanes))
    return nonzero(lanes) & (_ALL >> np.uint64(LANES - columns))


@inlined
def _add_marked(total: Any, marks: Any, factors: Floats, tile: Floats) -> Any:
    while marks:
        index = trailing_zeros(marks)
        total = add_scaled(total, factors[index], load(tile, index, 0))
        marks &= marks - _ONE
    return total


@inlined
def _cut_tile(weight: Floats, turned: bool, top: int, left: int, tile: Floats) -> None:
    if turned:
        for column in range(LANES):
            source = weight[left + column, top:]
            for row in range(min(LANES, len(source))):
                tile[row, column] = source[row]
    else:
        for row in range(min(LANES, len(weight) - top)):
            store(tile, row, 0, load(weight, top + row, left))


@concurrent_kernel
def gated_product(
    x: Array, scale: float, weight: Floats, turned: bool, bias: Floats, gate: Floats, out: Floats
) -> None:
    """`out = scale × x @ weight + bias`, with zeros where `gate` is not positive. If `gate` is
    `out`, that is a ReLU layer. `turned` uses `weight.T`, and `bias` is [1, outputs]."""
    tile, factors = new_tile(), new_tile()
    for top in range(0, len(x), _GROUP):
        for column in range(0, out.shape[1], LANES):
            for left in range(0, x.shape[1], LANES):
                _cut_tile(weight, turned, left, column, tile)
                for row in range(top, min(top + _GROUP, len(x))):
                    prefetch_lanes(x, row + _AHEAD, left)
                    prefetch_lanes(gate, row + _AHEAD, column)
                    marks = _read(x, row, left, scale, factors, 0)
                    total = load(out, row, column) if left else load(bias, 0, column)
                    total = _add_marked(total, marks, factors[0], tile)
                    store(out, row, column, total)
                    if left + LANES >= x.shape[1]:
                        store(out, row, column, gated(total, load(gate, row, column)))


@inlined
def _transpose(marks: Array) -> None:
    """As a square of bits: swap two corner quarters, then those of each quarter, and so on."""
    half, low = LANES // 2, _ALL >> np.uint64(LANES // 2)
    while half:
        for first in range(0, LANES, 2 * half):
            for row in range(first, first + half):
                upper, lower = np.uint64(row), np.uint64(row + half)
                change = ((marks[upper] >> np.uint64(half)) ^ marks[lower]) & low
                marks[upper] ^= change << np.uint64(half)
                marks[lower] ^= change
        half //= 2
        low ^= low << np.uint64(half)


@concurrent_kernel
def add_transposed_product(x: Array, scale: float, y: Floats, out: Floats, sums: Floats) -> None:
    """Add `scale × x.T @ y` to `out`, and the rows of `y` to `sums` [1, outputs]."""
    tile, factors, marks = new_tile(), new_tile(), new_marks()
    for top in range(0, len(x), LANES):
        rows = min(LANES, len(x) - top)
        for left in range(0, x.shape[1], LANES):
            for row in range(LANES):
                marks[row] = _read(x, top + row, left, scale, factors, row) if row < rows else _NONE
            _transpose(marks)
            for column in range(0, y.shape[1], LANES):
                total = zeros()
                for row in range(rows):
                    lanes = load(y, top + row, column)
                    store(tile, row, 0, lanes)
                    total = add_scaled(total, 1, lanes)
                if not left:
                    store(sums, 0, column, add_scaled(load(sums, 0, column), 1, total))
                for index in range(LANES):
                    prefetch_lanes(x, top + LANES + index, left)
                    prefetch_lanes(y, top + LANES + index, column)
                    if marks[index]:
                        total = load(out, left + index, column)
                        total = _add_marked(total, marks[index], factors[:, index], tile)
                        store(out, left + index, column, total)
