"""A trained agent, for use outside training."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from snake_rl.arrays import Floats, Ints
from snake_rl.errors import InputError
from snake_rl.evaluation.limits import require_within
from snake_rl.evaluation.matches import Player
from snake_rl.evaluation.players import searching_player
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
        self.game = config.env
        self.predictor = LocalPredictor(config, device, precision="float32")
        self.predictor.network.load(checkpoint.weights)
        self.behaviour = config.algo.behaviour(self.game, self.predictor)

    def act(self, observation: ArrayLike, legal: ArrayLike) -> int | Ints:
        """The greedy action for one observation, or an array of them for a batch.

        `legal` is true for each legal move, like `info["action_mask"]`.
        """
        spec = self.game.spec
        shape = spec.observation_shape
        given = np.asarray(observation)
        single = given.shape == shape
        if not single and given.shape[1:] != shape:
            raise InputError(
                f"the observation has shape {given.shape}; this agent takes {shape}, or a batch of "
                f"them. It was trained on {self.game!r}."
            )
        with np.errstate(invalid="ignore"):
            batch = np.require(given, np.uint8, ["C", "W"]).reshape(-1, *shape)
        if given.dtype != np.uint8 and not np.array_equal(batch.ravel(), given.ravel()):
            raise InputError("an observation holds whole numbers from 0 to 255, as the game gives.")

        mask_shape = (spec.actions,) if single else (len(batch), spec.actions)
        mask = np.array(legal, np.bool_, order="C")
        if mask.shape != mask_shape:
            raise InputError(f"legal has shape {mask.shape}, not {mask_shape}.")
        mask = mask.reshape(-1, spec.actions)
        if not mask.any(axis=1).all():
            raise InputError("legal allows no move.")
        action = self.behaviour.greedy(batch, mask)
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

    def player(self, simulations: int | None) -> Player:
        return searching_player(self.search, self.simulations(simulations))
