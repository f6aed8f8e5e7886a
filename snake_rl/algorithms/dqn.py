"""Deep Q-learning from replay, and from demonstrations if there are any."""

from typing import Self

from pydantic import Field, model_validator

from snake_rl.algorithms.algorithm import Algorithm, Behaviour, Objective, scheduled
from snake_rl.algorithms.epsilon_greedy import EpsilonGreedy
from snake_rl.arrays import Floats
from snake_rl.buffers.buffer import Buffer, Feed, Pace, replay_pace
from snake_rl.buffers.experience import Experience
from snake_rl.buffers.steps import bytes_per_step
from snake_rl.games.game import Environment, Spec
from snake_rl.networks.models import Head
from snake_rl.networks.predictor import Predictor
from snake_rl.search.guidance import Guidance

_MOST_SHARES = 4  # of `games`: with fewer games each, workers would spend their time on calls


def action_values(outputs: dict[str, Floats]) -> Floats:
    """[actions, batch]. With a dueling head, by Wang et al. (2016), equation 9."""
    q = outputs["q"]
    return q + (outputs["value"] - q.mean(axis=0)) if "value" in outputs else q


class DQN(Algorithm):
    double: bool
    dueling: bool
    n_step: int = Field(ge=1, le=1024)
    target_every: int = Field(ge=1)
    priority_exponent: float = Field(ge=0, le=1)
    importance: float = Field(ge=0, le=1)
    importance_final: float = Field(ge=0, le=1)
    epsilon: float = Field(ge=0, le=1)
    epsilon_final: float = Field(ge=0, le=1)
    epsilon_share: float = Field(gt=0, le=1)
    epsilon_spread: float = Field(ge=0)
    games: int = Field(ge=1, le=16384)
    unroll: int = Field(ge=1, le=1024)
    window: int = Field(ge=1, le=100_000_000)
    start: int = Field(ge=0)
    reuse: float = Field(gt=0, le=10_000)
    batch: int = Field(ge=1, le=65536)
    discount: float = Field(ge=0, le=1)
    value_scale: float = Field(gt=0)
    demonstrations: str | None
    pretraining: int = Field(ge=0)
    demonstration_share: float = Field(ge=0, le=1)
    margin: float = Field(ge=0)
    margin_weight: float = Field(ge=0)

    @model_validator(mode="after")
    def _a_rollout_fits(self) -> Self:
        if (steps := 2 * self.games * self.unroll) > self.window:
            raise ValueError(
                f"algo.window={self.window} cannot hold two rollouts, of {steps} steps"
            )
        return self

    def epsilon_at(self, progress: float) -> float:
        return scheduled(self.epsilon, self.epsilon_final, progress / self.epsilon_share)

    def heads(self, spec: Spec) -> dict[str, Head]:
        if self.dueling:
            return {"q": Head(spec.actions), "value": Head(1, self.value_scale)}
        return {"q": Head(spec.actions, self.value_scale)}

    def behaviour(self, env: Environment, predictor: Predictor) -> Behaviour:
        return EpsilonGreedy(predictor, self.epsilon_at, self.epsilon_spread)

    def pace(self, feed: Feed) -> Pace:
        shares = max(1, min(feed.workers, _MOST_SHARES, self.games))
        return replay_pace(self.games // shares, self.unroll, feed)

    def buffer(self, env: Environment, feed: Feed, seed: int) -> Buffer:
        return Experience(env.spec, self, feed.demonstrations, seed)

    def objective(self, spec: Spec) -> Objective:
        from snake_rl.algorithms.q_learning import QLearning

        return QLearning(self, spec)

    def guidance(self, spec: Spec) -> Guidance:
        return Guidance(
            discount=self.discount,
            bounded=False,
            exploration=self.value_scale,
            untried_penalty=0.0,
            temperature=0.1 * self.value_scale,
            action_values=action_values,
        )

    def demonstration_file(self) -> str | None:
        return self.demonstrations

    def memory(self, spec: Spec) -> int:
        return self.window * bytes_per_step(spec)
