"""The matrix products of a ReLU network, skipping the zeros of their left side.

The right side is copied, 64 × 64 at a time, to a tile that stays in the first cache. Each entry of
the left that is not zero adds a multiple of one row of the tile to a sum that stays in registers.
So every layer's width must be a multiple of 64. Matrices have a row for each observation.
"""

from typing import Any

import numpy as np

from snake_rl.arrays import Array, Floats
from snake_rl.compiled import concurrent_kernel, inlined
from snake_rl.lanes import (
    LANES,
    add_scaled,
    dot,
    gated,
    load,
    lowest_bit,
    new_marks,
    new_tile,
    nonzero,
    prefetch_lanes,
    store,
    zeros,
)

PER_BYTE = np.float32(1 / 255)

_BYTES = np.arange(256, dtype=np.float32) * PER_BYTE  # looking one up is faster than converting it
_GROUP = 1024  # rows that share a copy of each tile of weights
_ONE, _ALL = np.uint64(1), np.uint64(2**64 - 1)


@inlined
def _mark(x: Array, top: int, left: int, marks: Array) -> int:
    """A word for each of 64 rows, with a bit for each of 64 entries that is there and not zero.
    Returns how many rows are there."""
    rows, columns = min(LANES, len(x) - top), min(LANES, x.shape[1] - left)
    for row in range(LANES):
        marks[row] = 0
    for row in range(rows):
        if (top + row) * x.shape[1] + left + LANES <= x.size:  # it may run on into the next rows
            marks[row] = nonzero(x, top + row, left) & (_ALL >> np.uint64(LANES - columns))
        else:
            for column in range(columns):
                marks[row] |= np.uint64(x[top + row, left + column] != 0) << np.uint64(column)
    return rows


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


@inlined
def _add_marked(total: Any, marks: Any, entries: Array, tile: Floats) -> Any:
    while marks:
        index = lowest_bit(marks)
        entry = entries[index]
        factor = _BYTES[entry] if isinstance(entry, np.uint8) else entry
        total = add_scaled(total, factor, load(tile, index, 0))
        marks &= marks - _ONE
    return total


@concurrent_kernel
def relu_layer(x: Array, weight: Floats, bias: Floats, out: Floats) -> None:
    """`out = relu(x @ weight.T + bias)`, where `bias` is one row. A byte of 255 counts as 1."""
    tile, marks = new_tile(), new_marks()
    for group in range(0, len(x), _GROUP):
        for column in range(0, len(weight), LANES):
            for left in range(0, x.shape[1], LANES):
                for unit in range(LANES):
                    weights = weight[column + unit, left:]
                    for index in range(min(LANES, len(weights))):
                        tile[index, unit] = weights[index]
                for top in range(group, min(group + _GROUP, len(x)), LANES):
                    for index in range(_mark(x, top, left, marks)):
                        row = top + index
                        prefetch_lanes(x, row + LANES, left)
                        total = load(out, row, column) if left else load(bias, 0, column)
                        total = _add_marked(total, marks[index], x[row, left:], tile)
                        last = left + LANES >= x.shape[1]
                        store(out, row, column, gated(total, total) if last else total)


@concurrent_kernel
def narrow_layer(x: Floats, weight: Floats, bias: Floats, out: Floats) -> None:
    """`out = weight @ x.T + bias`, for outputs too few to fill lanes."""
    for row in range(len(x)):
        for unit in range(len(weight)):
            total = bias[unit]
            for left in range(0, x.shape[1], LANES):
                total += dot(load(x, row, left), load(weight, unit, left))
            out[unit, row] = total


@concurrent_kernel
def slope_below(slope: Floats, weight: Floats, x: Floats, out: Floats) -> None:
    """From the gradient by a layer's sums, that by the sums of the ReLU layer that gave it `x`:
    `out = slope @ weight`, where `x` is positive."""
    tile, marks = new_tile(), new_marks()
    for group in range(0, len(x), _GROUP):
        for column in range(0, x.shape[1], LANES):
            for left in range(0, len(weight), LANES):
                for index in range(min(LANES, len(weight) - left)):
                    store(tile, index, 0, load(weight, left + index, column))
                for top in range(group, min(group + _GROUP, len(x)), LANES):
                    for index in range(_mark(slope, top, left, marks)):
                        row = top + index
                        prefetch_lanes(slope, row + LANES, left)
                        prefetch_lanes(x, row + LANES // 8, column)
                        total = load(out, row, column) if left else zeros()
                        total = _add_marked(total, marks[index], slope[row, left:], tile)
                        store(out, row, column, gated(total, load(x, row, column)))


@concurrent_kernel
def add_outer_products(x: Array, y: Floats, out: Floats, sums: Floats) -> None:
    """Add `x.T @ y` to `out`, and the rows of `y` to the one row of `sums`."""
    tile, marks = new_tile(), new_marks()
    for top in range(0, len(x), LANES):
        for column in range(0, y.shape[1], LANES):
            total = load(sums, 0, column)
            for index in range(min(LANES, len(x) - top)):
                lanes = load(y, top + index, column)
                store(tile, index, 0, lanes)
                total = add_scaled(total, 1, lanes)
            store(sums, 0, column, total)
            for left in range(0, x.shape[1], LANES):
                _mark(x, top, left, marks)
                _transpose(marks)
                for index in range(LANES):
                    prefetch_lanes(x, top + LANES + index, left)
                    prefetch_lanes(y, top + LANES + index, column)
                    if marks[index]:
                        total = load(out, left + index, column)
                        total = _add_marked(total, marks[index], x[top:, left + index], tile)
                        store(out, left + index, column, total)
