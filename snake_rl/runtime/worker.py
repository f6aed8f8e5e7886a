"""A worker plays games with the weights that it is given. It imports no torch of its own."""

import time
from dataclasses import dataclass
from functools import partial

import numpy as np

from snake_rl.arrays import Array, State, Weights
from snake_rl.buffers.rollout import Rollout
from snake_rl.compiled import compile_once
from snake_rl.config.schema import Config
from snake_rl.envs.envs import Envs, Opponent
from snake_rl.envs.episodes import episode_type
from snake_rl.evaluation.players import built_in_player, network_player
from snake_rl.games.game import Ending
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runtime.inference import LEARNER, OPPONENT, Inference

_HELD = {"both": (1, 0), "first": (0,), "second": (1,)}


@dataclass(frozen=True)
class Played:
    rollout: Rollout
    episodes: Array  # of `episode_type`: those that ended in it
    seconds: float  # that playing took
    work: dict[str, int]  # the behaviour's counts


class Worker:
    def __init__(
        self, config: Config, inference: Inference, rival: Checkpoint | None = None
    ) -> None:
        self._config, self._inference = config, inference
        self._behaviour = config.algo.behaviour(config.env, partial(inference.predict, LEARNER))
        player = built_in_player(config.opponent, config.env) if config.opponent else None
        if rival:
            predictor = partial(inference.predict, OPPONENT)
            player = network_player(rival.config, predictor, rival.config.algo.usual_simulations())
        self._opponent = Opponent(player, _HELD[config.opponent_seat]) if player else None
        compile_once(type(config.algo).__name__ + type(config.env).__name__, self._rehearse)

    def begin(
        self, games: int, stream: tuple[int, int], workers: int = 1, state: State | None = None
    ) -> None:
        """Deal new games, or go on from `state`. `stream` is this worker's place among `workers`,
        and its incarnation, which together name its random stream."""
        config = self._config
        self._random = np.random.default_rng([config.seed, *stream])
        self._envs = Envs(config.env, games, self._random, config.algo.opening, self._opponent)
        self._rank = ((stream[0] + np.arange(games) / games) / workers).astype(np.float32)
        self._id = (*stream, 0)  # of the next rollout
        if state and state["envs"]:
            self._random.bit_generator.state = state["random"]
            self._envs.restore(state["envs"])
            self._id = tuple(state["id"])

    def state(self) -> State:
        random = self._random.bit_generator.state
        return {"random": random, "envs": self._envs.state(), "id": list(self._id)}

    def close(self) -> None:
        self._envs.table.close()

    def play(
        self, weights: Weights | None, version: int, steps: int, progress: float = 0
    ) -> Played:
        """Make `steps` moves in every game."""
        started = time.perf_counter()
        if weights:
            self._inference.load(weights)
        self._behaviour.begin_rollout(progress, self._rank)
        envs, spec, games = self._envs, self._envs.spec, len(self._envs)
        observation = np.empty((steps + 1, games, *spec.observation_shape), spec.dtype)
        legal = np.empty((steps + 1, games, spec.actions), np.bool_)
        seat = np.empty((steps + 1, games), np.int8)
        action = np.empty((steps, games), np.int32)
        reward = np.empty((steps, games, spec.seats), np.float32)
        ending = np.empty((steps, games), np.int8)
        extras, episodes = [], [np.empty(0, episode_type(spec.seats))]
        cut_observation, cut_legal, cut_seat = [observation[0, :0]], [legal[0, :0]], [seat[0, :0]]

        turn = envs.observe(observation[0], legal[0], seat[0])
        for now in range(steps):
            action[now], extra = self._behaviour.explore(turn, self._random)
            extras.append(extra)
            if finished := envs.step(action[now], reward[now], ending[now]):
                episodes.append(finished.episodes)
                if (cut := ending[now, finished.games] == Ending.TRUNCATED.value).any():
                    cut_observation.append(finished.last.observation[cut])
                    cut_legal.append(finished.last.legal[cut])
                    cut_seat.append(finished.last.seat[cut])
            turn = envs.observe(observation[now + 1], legal[now + 1], seat[now + 1])

        rollout = Rollout(
            observation=observation,
            legal=legal,
            seat=seat,
            action=action,
            reward=reward,
            ending=ending,
            extras={name: np.stack([extra[name] for extra in extras]) for name in extras[0]},
            cut_at=np.argwhere(ending == Ending.TRUNCATED.value),
            cut_observation=np.concatenate(cut_observation),
            cut_legal=np.concatenate(cut_legal),
            cut_seat=np.concatenate(cut_seat, dtype=np.int8),
            version=version,
            id=self._id,
        )
        self._id = (*self._id[:2], self._id[2] + 1)
        work, seconds = self._behaviour.end_rollout(), time.perf_counter() - started
        return Played(rollout, np.concatenate(episodes, dtype=episodes[0].dtype), seconds, work)

    def _rehearse(self) -> None:
        """Load the kernels now, so that it counts as start-up and not as training."""
        self.begin(2, stream=(0, 0))
        self.play(None, version=0, steps=1)
        self.close()
