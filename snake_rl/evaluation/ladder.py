"""Progress during self-play, whose own results say nothing of strength."""

import math
import time
from collections.abc import Callable

import numpy as np

from snake_rl.arrays import State, Weights
from snake_rl.config.schema import Config
from snake_rl.envs.table import Player, Turn
from snake_rl.evaluation.limits import require_game
from snake_rl.evaluation.matches import match
from snake_rl.evaluation.players import mcts_player, network_player
from snake_rl.networks.local_predictor import LocalPredictor
from snake_rl.search.simulate import MOST_SIMULATIONS

_FIRST_PLAYOUTS = 8
_PROMOTION = 0.6  # the score that doubles the opponent's playouts
_LONGEST_MATCH = 4.0  # seconds; one that takes longer ends the climb, as Ctrl-C must wait for it
_TITLE_MATCH = 8  # times as many games as a match of the ladder, since they need no playouts


class Ladder:
    """The bare network climbs through pure-MCTS opponents, and challenges the best so far at each
    checkpoint. The matches have a random stream of their own, so they do not change training."""

    def __init__(self, config: Config) -> None:
        self._game, self._settings = require_game(config.env, "the ladder"), config.ladder
        self._config = config
        self._predictors = [
            LocalPredictor(config.blueprint, config.device, config.precision) for _ in "ab"
        ]
        self._random = np.random.default_rng(np.random.SeedSequence(config.seed, spawn_key=[0x1AD]))
        self._playouts = _FIRST_PLAYOUTS
        self._spent = self._next_cost = 0.0  # seconds
        self._latest: dict[str, float] = {}
        self.best: State | None = None  # env_steps, seconds and weights
        turn = Turn.of(self._game, self._game.new_states(1, self._random))
        mcts_player(self._game, 2)(turn, self._random)  # loads the kernels

    def climb(self, weights: Callable[[], Weights], seconds: float) -> dict[str, float]:
        """Play a match, if the time allows it. Returns the latest one's metrics."""
        if self._spent + self._next_cost <= self._settings.share * seconds or not self._latest:
            started = time.perf_counter()
            opponent = mcts_player(
                self._game, self._playouts, min(8, math.ceil(self._playouts / 32))
            )
            player = self._player(0, weights())
            score = match(self._game, player, opponent, self._settings.games, self._random)["score"]
            self._latest = {"ladder_playouts": self._playouts, "ladder_score": score}
            self._next_cost = cost = time.perf_counter() - started
            self._spent += cost
            if score >= _PROMOTION and cost < _LONGEST_MATCH:
                self._playouts = min(2 * self._playouts, MOST_SIMULATIONS)
                self._next_cost *= 2
        return self._latest

    def challenge(self, weights: Weights, steps: int, seconds: float, last: bool) -> None:
        """These weights become the best unless they lose a match to it. A network too slow for the
        time's share skips some challenges, but never the `last`."""
        if self.best:
            if self._spent > self._settings.share * seconds + _LONGEST_MATCH and not last:
                return
            started = time.perf_counter()
            players = self._player(0, weights), self._player(1, self.best["weights"])
            result = match(self._game, *players, _TITLE_MATCH * self._settings.games, self._random)
            self._spent += time.perf_counter() - started
            if result["score"] < 0.5:
                return
        self.best = {"env_steps": steps, "seconds": seconds, "weights": weights}

    def state(self) -> State:
        return {"playouts": self._playouts, "spent": self._spent, "latest": self._latest}

    def restore(self, state: State) -> None:
        self._playouts, self._spent = state["playouts"], state["spent"]
        self._latest = state["latest"]

    def _player(self, index: int, weights: Weights) -> Player:
        self._predictors[index].load(weights)
        return network_player(self._config, self._predictors[index], 0)


def ladder_for(config: Config) -> Ladder | None:
    return Ladder(config) if config.env.kind == "board" and config.ladder.share else None
