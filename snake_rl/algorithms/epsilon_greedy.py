"""The behaviour of an action-value network: its best legal move, or now and then any legal one."""

from collections.abc import Callable

import numpy as np

from snake_rl.algorithms.sampling import best_legal
from snake_rl.arrays import Array, Floats, Ints
from snake_rl.envs.table import Turn
from snake_rl.games.random_play import random_moves
from snake_rl.networks.predictor import Predictor


class EpsilonGreedy:
    def __init__(
        self, predictor: Predictor, schedule: Callable[[float], float], spread: float
    ) -> None:
        """`schedule` gives the highest epsilon from the run's progress."""
        self._predictor, self._schedule, self._spread = predictor, schedule, spread
        self._epsilon: Array | float = schedule(1)

    def begin_rollout(self, progress: float, rank: Floats) -> None:
        """Each game has its own epsilon, as each actor has in Horgan et al. (2018)."""
        self._epsilon = self._schedule(progress) ** (1 + self._spread * rank)

    def explore(self, turn: Turn, random: np.random.Generator) -> tuple[Ints, dict[str, Array]]:
        action = self.greedy(turn)
        (games,) = (random.random(len(action)) < self._epsilon).nonzero()
        if len(games):
            action[games] = random_moves(turn.legal[games], random)
        return action, {}

    def greedy(self, turn: Turn) -> Ints:
        return best_legal(self._predictor(turn.observation, turn.seat)["q"], turn.legal)

    def end_rollout(self) -> dict[str, int]:
        return {}
