"""The behaviour of a policy network: draw a legal move from its softmax."""

import numpy as np

from snake_rl.algorithms.policy_gradient import masked_policy
from snake_rl.arrays import Array, Bools, Floats, Ints
from snake_rl.compiled import kernel
from snake_rl.envs.table import Turn
from snake_rl.networks.predictor import Predictor


@kernel
def _best_legal(logits: Floats, legal: Bools, action: Ints) -> None:
    for game in range(len(legal)):
        best = -1
        for move in range(len(logits)):
            if legal[game, move] and (best < 0 or logits[move, game] > logits[best, game]):
                best = move
        action[game] = best


@kernel
def _sample(odds: Floats, remaining: Floats, action: Ints) -> None:
    """The move at which the running sum of `odds` [actions, games] passes `remaining`. If rounding
    leaves some over, it is the last that has a chance; and if a NaN does, `action` stands."""
    for move in range(len(odds)):
        for game in range(len(action)):
            chance = odds[move, game]
            action[game] = move if (remaining[game] >= 0) & (chance > 0) else action[game]
            remaining[game] -= chance


def best_legal(merit: Floats, legal: Bools) -> Ints:
    """`merit`: [actions, games]; `legal`: [games, actions]."""
    action = np.empty(len(legal), np.int32)
    _best_legal(merit, legal, action)
    return action


class Sampling:
    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor

    def begin_rollout(self, progress: float, rank: Floats) -> None:
        pass

    def explore(self, turn: Turn, random: np.random.Generator) -> tuple[Ints, dict[str, Array]]:
        logits = self._predictor(turn.observation, turn.seat)["policy"]
        policy, action = masked_policy(logits, turn.legal), np.full(len(turn.legal), -1, np.int32)
        _sample(policy.odds, random.random(len(action), np.float32) * policy.total, action)
        if action.min() < 0:  # the learner will report the NaN
            return best_legal(logits, turn.legal), {"probability": np.ones_like(policy.total)}
        return action, {"probability": policy.probability(action)}

    def greedy(self, turn: Turn) -> Ints:
        return best_legal(self._predictor(turn.observation, turn.seat)["policy"], turn.legal)

    def end_rollout(self) -> dict[str, int]:
        return {}
