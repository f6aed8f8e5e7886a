"""Proximal policy optimisation: A2C's clipped loss, with several passes over each batch."""

from typing import Self

from pydantic import Field, model_validator

from snake_rl.algorithms.a2c import A2C
from snake_rl.buffers.queue import Queue


class PPO(A2C):
    epochs: int = Field(ge=1, le=1000)
    minibatches: int = Field(ge=1)

    @model_validator(mode="after")
    def _minibatches_are_equal(self) -> Self:
        if self.games % self.minibatches:
            raise ValueError(
                f"algo.minibatches={self.minibatches} does not divide algo.games={self.games}"
            )
        return self

    def queue(self) -> Queue:
        return Queue(self.games, self.unroll, self.epochs, self.minibatches)
