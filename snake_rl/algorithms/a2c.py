"""Advantage actor-critic: one gradient step for each fresh batch."""

from typing import Literal, Self

from pydantic import Field, model_validator

from snake_rl.algorithms.algorithm import Algorithm, Behaviour, Objective, scheduled
from snake_rl.algorithms.sampling import Sampling
from snake_rl.buffers.buffer import Buffer, Feed, Pace
from snake_rl.buffers.queue import Queue
from snake_rl.games.game import Environment, Spec
from snake_rl.networks.models import Head
from snake_rl.networks.predictor import Predictor
from snake_rl.search.guidance import Guidance

_MOST_STEPS = 2**20  # in a batch


class A2C(Algorithm):
    loss: Literal["clipped", "textbook"]
    clip: float = Field(gt=0)
    advantage_decay: float = Field(ge=0, lt=1)
    games: int = Field(ge=1, le=16384)
    unroll: int = Field(ge=1, le=1024)
    discount: float = Field(ge=0, le=1)
    discount_final: float | None = Field(ge=0, le=1)
    gae_lambda: float = Field(ge=0, le=1)
    entropy: float = Field(ge=0)
    entropy_final_share: float = Field(gt=0, le=1)
    value_weight: float = Field(ge=0)
    value_scale: float = Field(gt=0)

    @model_validator(mode="after")
    def _limit_the_batch(self) -> Self:
        if (steps := self.games * self.unroll) > _MOST_STEPS:
            raise ValueError(f"algo.games × algo.unroll is {steps}: use at most {_MOST_STEPS}")
        return self

    def discount_at(self, progress: float) -> float:
        final = self.discount if self.discount_final is None else self.discount_final
        return scheduled(self.discount, final, progress)

    def heads(self, spec: Spec) -> dict[str, Head]:
        return {"policy": Head(spec.actions), "value": Head(1, self.value_scale)}

    def behaviour(self, env: Environment, predictor: Predictor) -> Behaviour:
        return Sampling(predictor)

    def queue(self) -> Queue:
        return Queue(self.games, self.unroll)

    def pace(self, feed: Feed) -> Pace:
        return self.queue().pace(feed)

    def buffer(self, env: Environment, feed: Feed, seed: int) -> Buffer:
        return self.queue()

    def guidance(self, spec: Spec) -> Guidance:
        return Guidance(
            discount=self.discount_at(1),
            bounded=False,
            exploration=self.value_scale,
            untried_penalty=0.0,
            temperature=1.0,
        )

    def objective(self, spec: Spec) -> Objective:
        from snake_rl.algorithms.actor_critic import ActorCritic

        return ActorCritic(self, spec)
