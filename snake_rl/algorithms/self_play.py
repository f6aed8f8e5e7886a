"""The behaviour that searches before each move, and the examples that its play provides."""

from collections.abc import Callable

import numpy as np

from snake_rl.algorithms.returns import search_returns
from snake_rl.algorithms.sampling import Sampling
from snake_rl.arrays import Array, Ints
from snake_rl.buffers.positions import Examples
from snake_rl.buffers.rollout import Rollout
from snake_rl.envs.table import Turn
from snake_rl.networks.predictor import Predictor
from snake_rl.search.cache import CachedGuesser
from snake_rl.search.verdict import Verdict


class SelfPlay(Sampling):
    """Its greedy move is the bare network's: an observation alone cannot be searched."""

    def __init__(
        self, predictor: Predictor, guesser: CachedGuesser, think: Callable[..., Verdict]
    ) -> None:
        super().__init__(predictor)
        self._guesser, self._think = guesser, think
        self._simulations = 0

    def explore(self, turn: Turn, random: np.random.Generator) -> tuple[Ints, dict[str, Array]]:
        verdict = self._think(turn.rows, random=random)
        self._simulations += verdict.simulations
        extras = {"policy": verdict.policy, "value": verdict.value, "proven": verdict.proven}
        return verdict.action, extras

    def end_rollout(self) -> dict[str, int]:
        work = {"simulations": self._simulations, "network_calls": self._guesser.calls}
        self._simulations = self._guesser.calls = 0
        self._guesser.forget()
        return work


def labelled(rollout: Rollout, discount: float, td_lambda: float) -> Examples:
    """Every step, with the search's policy and a λ-return of its values."""
    policy, steps = rollout.extras["policy"], rollout.steps
    played = np.take_along_axis(policy, rollout.action[..., None], axis=2)[..., 0]
    # What followed says little of a position if the move was an experiment, and nothing new if
    # the position's value is proven.
    trace = td_lambda * played / policy.max(axis=2) * ~rollout.extras["proven"]
    value = search_returns(
        rollout.extras["value"], rollout.reward, rollout.seat, rollout.ending, discount, trace
    )
    return Examples(
        observation=rollout.observation[:-1].reshape(steps, -1),
        legal=rollout.legal[:-1].reshape(steps, -1),
        policy=policy.reshape(steps, -1),
        value=value.ravel(),
    )
