"""AlphaZero: search improves on the network, and the network learns what the search found."""

from functools import partial
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from snake_rl.algorithms.algorithm import Algorithm, Behaviour, Objective
from snake_rl.algorithms.self_play import SelfPlay, labelled
from snake_rl.buffers.buffer import Buffer, Feed, Pace, replay_pace
from snake_rl.buffers.positions import Positions, bytes_per_position
from snake_rl.buffers.replay import Replay
from snake_rl.games.game import Environment, Game, Spec
from snake_rl.networks.models import Head
from snake_rl.networks.predictor import Predictor
from snake_rl.search.guidance import Guidance
from snake_rl.search.search import Search
from snake_rl.search.simulate import MOST_SIMULATIONS


class AlphaZero(Algorithm):
    acting_dominates: ClassVar[bool] = True
    searches: ClassVar[bool] = True

    search: Literal["gumbel", "puct"]
    simulations: int = Field(ge=1, le=MOST_SIMULATIONS)
    candidates: int = Field(ge=2, le=1024)
    gumbel_scale: float = Field(gt=0)
    noise_share: float = Field(ge=0, le=1)
    exploration: float = Field(gt=0)
    untried_penalty: float = Field(ge=0)
    temperature: float = Field(ge=0.1, le=100)
    games: int = Field(ge=1, le=16384)
    unroll: int = Field(ge=1, le=1024)
    discount: float = Field(gt=0, le=1)
    td_lambda: float = Field(ge=0, le=1)
    window: int = Field(ge=1, le=100_000_000)
    window_share: float = Field(gt=0, le=1)
    reuse: float = Field(gt=0, le=1000)
    batch: int = Field(ge=1, le=65536)
    value_weight: float = Field(ge=0)
    value_scale: float = Field(gt=0)

    @model_validator(mode="after")
    def _no_step_is_dropped(self) -> Self:
        if (steps := self.games * self.unroll) > self.window:
            raise ValueError(
                f"algo.window={self.window} cannot hold one rollout: "
                f"algo.games × algo.unroll is {steps}"
            )
        return self

    def heads(self, spec: Spec) -> dict[str, Head]:
        return {"policy": Head(spec.actions), "value": Head(1, self.value_scale)}

    def usual_simulations(self) -> int:
        return self.simulations

    def memory(self, spec: Spec) -> int:
        return self.window * bytes_per_position(spec)

    def guidance(self, spec: Spec) -> Guidance:
        return Guidance(
            discount=self.discount,
            bounded=spec.seats == 2,
            exploration=self.exploration,
            untried_penalty=self.untried_penalty,
            temperature=self.temperature,
        )

    def behaviour(self, env: Environment, predictor: Predictor) -> Behaviour:
        assert isinstance(env, Game)
        search = Search(env, predictor, self.guidance(env.spec))
        if self.search == "puct":
            think = partial(search.puct, noise_share=self.noise_share)
        else:
            think = partial(search.gumbel, candidates=self.candidates, scale=self.gumbel_scale)
        return SelfPlay(predictor, search.guesser, partial(think, simulations=self.simulations))

    def pace(self, feed: Feed) -> Pace:
        return replay_pace(self.games, self.unroll, feed)

    def buffer(self, env: Environment, feed: Feed, seed: int) -> Buffer:
        assert isinstance(env, Game)
        label = partial(labelled, discount=self.discount, td_lambda=self.td_lambda)
        positions = Positions(env, self.window)
        return Replay(positions, label, self.window_at, self.batch, self.reuse, seed)

    def window_at(self, steps: int) -> int:
        least = min(steps, 4 * self.games * self.unroll)
        return min(self.window, max(least, round(self.window_share * steps)))

    def objective(self, spec: Spec) -> Objective:
        from snake_rl.algorithms.distillation import Distillation

        return Distillation(self.value_weight, self.value_scale, self.guidance(spec).bounded)
