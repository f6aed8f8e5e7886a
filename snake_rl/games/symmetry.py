"""The ways to turn or mirror a position that leave its value as it is."""

from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import Array, Ints
from snake_rl.compiled import kernel


@dataclass(frozen=True)
class Symmetries:
    """One row for each, the identity first. The image of `x` is `x[row]`."""

    observation: Ints  # [symmetries, size of the flattened observation]
    action: Ints  # [symmetries, actions]

    def __len__(self) -> int:
        return len(self.action)


def turns_and_mirrors(size: int) -> Ints:
    """The eight symmetries of a square's cells. [8, size * size]"""
    cells = np.arange(size * size).reshape(size, size)
    return np.stack([np.rot90(side, n).ravel() for side in (cells, cells.T) for n in range(4)])


def on_each_plane(cells: Ints, planes: int) -> Ints:
    """Symmetries of one plane's cells, as those of an observation made of such planes."""
    return np.hstack([cells + plane * cells.shape[1] for plane in range(planes)])


@kernel
def _gather(rows: Array, chosen: Ints, orders: Ints, symmetry: Ints, images: Array) -> None:
    for index in range(len(chosen)):
        row, order, image = rows[chosen[index]], orders[symmetry[index]], images[index]
        for place in range(len(order)):
            image[place] = row[order[place]]


def images(rows: Array, chosen: Ints, orders: Ints, symmetry: Ints) -> Array:
    """Each of `rows[chosen]` under its own `symmetry`. `orders` is a field of Symmetries."""
    result = np.empty((len(chosen), rows.shape[1]), rows.dtype)
    _gather(rows, chosen, orders.astype(np.uint32), symmetry, result)
    return result
