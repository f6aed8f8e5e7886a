"""The seam between acting, which knows only arrays, and torch."""

from typing import Protocol

from snake_rl.arrays import Bytes, Floats


class Predictor(Protocol):
    def __call__(self, observation: Bytes) -> dict[str, Floats]:
        """`observation`: [batch, *shape]. Returns each head's output, [size, batch]."""
