"""A trained agent, for use outside training."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from snake_rl.arrays import Floats, Ints
from snake_rl.envs.outside import Outside
from snake_rl.envs.table import Player, Turn
from snake_rl.errors import InputError
from snake_rl.evaluation.limits import require_game, require_within
from snake_rl.evaluation.players import network_player
from snake_rl.evaluation.questions import seat_index, turn_from
from snake_rl.games.game import Game
from snake_rl.games.move_lists import positions_after
from snake_rl.networks.local_predictor import LocalPredictor
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.search.search import Search
from snake_rl.search.simulate import MOST_SIMULATIONS


@dataclass(frozen=True)
class Analysis:
    action: int
    policy: Floats  # [actions]; 0 for an illegal move
    value: float  # from -1 to 1, for the seat to move
    proven: bool  # the value is exact


class Agent:
    """Computes in float32, whatever it was trained in."""

    def __init__(self, checkpoint: Checkpoint, device: str = "cpu") -> None:
        self.config = config = checkpoint.config
        self.env_steps = checkpoint.env_steps
        self.env = config.env
        self.predictor = LocalPredictor(config.blueprint, device, "float32", checkpoint.weights)
        self.behaviour = config.algo.behaviour(self.env, self.predictor)

    @property
    def game(self) -> Game:
        return require_game(self.env, "analysing a position")

    def act(
        self, observation: Any, legal: ArrayLike | None = None, seat: int | str | None = None
    ) -> int | Ints:
        """The greedy action for one observation, or an array of them for a batch.

        `legal` is true for each legal move, like `info["action_mask"]`. It may be left out for an
        outside environment that has no mask, and where the observation holds it. `seat`, a name or
        a place from 0, is needed where the seats differ or have their own networks.
        """
        spec = self.env.spec
        if seat is None and (self.config.by_seat or not spec.alike):
            raise InputError(f"give the seat to move: one of {', '.join(spec.seat_names)}.")
        index = 0 if seat is None else seat_index(spec, seat)
        turn, single = turn_from(self.env, observation, legal, index)
        action = self.behaviour.greedy(turn)
        if isinstance(self.env, Outside):
            action += self.env.layout.encodings[index].first_action
        return int(action[0]) if single else action

    def analyse(
        self, games: Iterable[Iterable[int]], simulations: int | None = None
    ) -> list[Analysis]:
        """Search each board game from the position that its moves, counted from 0, lead to.

        0 `simulations` asks the bare network. The default is as many as in training.
        """
        simulations = self.simulations(simulations)
        if self.game.has_chance:
            raise InputError(f"{self.game!r} has chance, so its moves do not give a position.")
        try:
            moves = [[operator.index(move) for move in game] for game in games]
        except TypeError as error:
            raise InputError(
                f"give a list of games, each a list of moves, as in [[3, 3, 4], []]: {error}."
            ) from None
        if not moves:
            return []
        states = positions_after(self.game, moves, "games[{}]".format)
        found = self.search.best(states, simulations, np.random.default_rng(0))
        columns = found.action.tolist(), found.policy, found.value.tolist(), found.proven.tolist()
        return list(map(Analysis, *columns, strict=True))

    @cached_property
    def search(self) -> Search:
        return Search(self.game, self.predictor, self.config.algo.guidance(self.game.spec))

    def simulations(self, wanted: int | None) -> int:
        if wanted is None:
            return self.config.algo.usual_simulations()
        return require_within("simulations", wanted, 0, MOST_SIMULATIONS)

    def exploring(self, turn: Turn, random: np.random.Generator) -> Ints:
        """The Player that plays as in training."""
        return self.behaviour.explore(turn, random)[0]

    def player(self, simulations: int | None) -> Player:
        return network_player(self.config, self.predictor, self.simulations(simulations))
