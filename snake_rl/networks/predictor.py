"""The seam between acting, which knows only arrays, and torch."""

from typing import Protocol

from snake_rl.arrays import Array, Floats, Ints


class Predictor(Protocol):
    def __call__(self, observation: Array, seat: Ints) -> dict[str, Floats]:
        """`observation`: [batch, *shape]; `seat`: [batch]. Gives each head as [size, batch]."""
