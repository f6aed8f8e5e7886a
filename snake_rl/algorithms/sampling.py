"""The behaviour of a policy network: draw a legal move from its softmax."""

import numpy as np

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
def _sample(
    logits: Floats, legal: Bools, uniform: Floats, odds: Floats, action: Ints, probability: Floats
) -> None:
    """`odds` [actions] is scratch space."""
    _best_legal(logits, legal, action)
    for game in range(len(legal)):
        top = logits[action[game], game]
        total = np.float32(0)
        for move in range(len(odds)):
            odds[move] = np.exp(logits[move, game] - top) if legal[game, move] else 0
            total += odds[move]
        # If rounding or a NaN lets the loop run out, the best legal move stands.
        remaining = uniform[game] * total
        for move in range(len(odds)):
            remaining -= odds[move]
            if remaining < 0:
                action[game] = move
                break
        probability[game] = odds[action[game]] / total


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
        games, actions = turn.legal.shape
        action, probability = np.empty(games, np.int32), np.empty(games, np.float32)
        uniform, odds = np.empty(games, np.float32), np.empty(actions, np.float32)
        random.random(dtype=np.float32, out=uniform)
        logits = self._predictor(turn.observation, turn.seat)["policy"]
        _sample(logits, turn.legal, uniform, odds, action, probability)
        return action, {"probability": probability}

    def greedy(self, turn: Turn) -> Ints:
        return best_legal(self._predictor(turn.observation, turn.seat)["policy"], turn.legal)

    def end_rollout(self) -> dict[str, int]:
        return {}
