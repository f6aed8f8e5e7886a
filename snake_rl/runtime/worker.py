"""A worker plays games with the weights that it is given."""

import time
from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import Array, State
from snake_rl.buffers.rollout import Rollout
from snake_rl.compiled import compile_once
from snake_rl.config.schema import Config
from snake_rl.envs.envs import EPISODE, Envs
from snake_rl.games.game import Ending
from snake_rl.networks.local_predictor import LocalPredictor
from snake_rl.networks.network import Weights


@dataclass(frozen=True)
class Played:
    rollout: Rollout
    episodes: Array  # of EPISODE: those that ended in it
    seconds: float  # that playing took
    work: dict[str, int]  # the behaviour's counts


class Worker:
    def __init__(self, config: Config, device: str) -> None:
        self._config = config
        self._predictor = LocalPredictor(config, device, config.precision)
        self._behaviour = config.algo.behaviour(config.env, self._predictor)
        compile_once(type(config.algo).__name__ + type(config.env).__name__, self._rehearse)

    def begin(self, games: int, stream: tuple[int, ...], state: State | None = None) -> None:
        """Deal new games from the random stream with this name, or go on from `state`."""
        self._random = np.random.default_rng([self._config.seed, *stream])
        self._envs = Envs(self._config.env, games, self._random, self._config.algo.random_opening())
        if state:
            self._random.bit_generator.state = state["random"]
            self._envs.restore(state["envs"])

    def state(self) -> State:
        return {"random": self._random.bit_generator.state, "envs": self._envs.state()}

    def play(self, weights: Weights, version: int, steps: int) -> Played:
        """Make `steps` moves in every game."""
        started = time.perf_counter()
        self._predictor.network.load(weights)
        envs, spec, games = self._envs, self._envs.spec, len(self._envs)
        observation = np.empty((steps + 1, games, *spec.observation_shape), np.uint8)
        legal = np.empty((steps + 1, games, spec.actions), np.bool_)
        seat = np.empty((steps + 1, games), np.int8)
        action = np.empty((steps, games), np.int32)
        reward = np.empty((steps, games, spec.seats), np.float32)
        ending = np.empty((steps, games), np.int8)
        extras, episodes = [], [np.empty(0, EPISODE)]
        cut_observation, cut_legal = [observation[0, :0]], [legal[0, :0]]

        envs.observe(observation[0], legal[0], seat[0])
        for now in range(steps):
            action[now], extra = self._behaviour.explore(
                envs.states, observation[now], legal[now], self._random
            )
            extras.append(extra)
            if finished := envs.step(action[now], reward[now], ending[now]):
                episodes.append(finished.episodes)
                cut = ending[now, finished.games] == Ending.TRUNCATED.value
                cut_observation.append(finished.observation[cut])
                cut_legal.append(finished.legal[cut])
            envs.observe(observation[now + 1], legal[now + 1], seat[now + 1])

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
            version=version,
        )
        work, seconds = self._behaviour.end_rollout(), time.perf_counter() - started
        return Played(rollout, np.concatenate(episodes, dtype=EPISODE), seconds, work)

    def _rehearse(self) -> None:
        """Load the kernels now, so that it counts as start-up and not as training."""
        self.begin(2, stream=())
        self.play(self._predictor.network.weights(), version=0, steps=1)
