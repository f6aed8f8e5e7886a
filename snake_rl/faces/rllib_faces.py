"""Games as RLlib takes them: one flat observation, whose last entries are the mask."""

import math
from functools import partial
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from ray.rllib.env.multi_agent_env import MultiAgentEnv
from ray.tune.registry import register_env

from snake_rl.arrays import Array
from snake_rl.config import folders, registry
from snake_rl.envs.envs import Envs
from snake_rl.envs.episodes import episodes_of
from snake_rl.envs.outside import open_table
from snake_rl.envs.table import SEEDS, Turn
from snake_rl.errors import InputError
from snake_rl.games.game import Ending, Environment, Spec

_TERMINAL, _TRUNCATED = Ending.TERMINAL.value, Ending.TRUNCATED.value


def register() -> None:
    for name in set(folders.names("env")) - {"gymnasium", "pettingzoo"}:
        register_env(f"snake_rl/{name}", partial(_made, name))


def _made(name: str, options: dict[str, Any]) -> Any:
    """RLlib adds `num_envs` to the options when it wants a whole batch."""
    settings = dict(options)
    games, game = settings.pop("num_envs", None), registry.make_game(name, **settings)
    if game.spec.seats > 1:
        return Seats(game)
    return Batch(game, games) if games else Solo(game)


def _space(spec: Spec, floats: bool) -> Box:
    shape = (math.prod(spec.observation_shape) + spec.actions,)
    if spec.dtype != "uint8":
        return Box(-np.inf, np.inf, shape)
    return Box(0, 1, shape) if floats else Box(0, 255, shape, np.uint8)


def _flat(turn: Turn, floats: bool) -> Array:
    seen = turn.observation.reshape(len(turn.legal), -1)
    if floats and seen.dtype == np.uint8:
        seen = seen / np.float32(255)
    return np.concatenate([seen, turn.legal], axis=1, dtype=seen.dtype)


class Batch(VectorEnv[Array, Array, Array]):
    """Games for one. RLlib's own networks need `floats`; bytes are a quarter of the size.

    Finished episodes are added to `episodes`, if it is a list.
    """

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(
        self, env: Environment, games: int, floats: bool = True, episodes: list[Array] | None = None
    ) -> None:
        self._env, self._floats, self.num_envs, self.episodes = env, floats, games, episodes
        self.single_observation_space = _space(env.spec, floats)
        self.single_action_space = Discrete(env.spec.actions)
        self.observation_space = batch_space(self.single_observation_space, games)
        self.action_space = batch_space(self.single_action_space, games)
        self._every = np.arange(games)

    def reset(
        self, *, seed: int | None = None, options: Any = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._table = open_table(self._env, self.np_random.integers(SEEDS, size=self.num_envs))
        self._returns = np.zeros((self.num_envs, 1), np.float32)
        self._length = np.zeros(self.num_envs, np.int64)
        return _flat(self._table.turn(self._every), self._floats), {}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        table, action = self._table, np.asarray(actions)
        if action.shape != (self.num_envs,) or not self.action_space.contains(action):
            raise InputError(f"{actions!r} is not in {self.action_space}.")
        going, reward = table.ending == 0, np.zeros_like(self._returns)
        reward[going] = table.move(self._every[going], action[going])
        table.reset(self._every[~going])
        self._returns = (self._returns + reward) * going[:, None]
        self._length = (self._length + 1) * going
        if self.episodes is not None and len(over := table.ending.nonzero()[0]):
            self.episodes.append(ended := episodes_of(self._returns[over], self._length[over]))
            ended["score"], ended["won"] = table.outcome(over, self._returns[over])
        seen = _flat(table.turn(self._every), self._floats)
        return seen, reward[:, 0], table.ending == _TERMINAL, table.ending == _TRUNCATED, {}


class Solo(gymnasium.Env[Array, Any]):
    """A Batch of one, for RLlib's default way of vectorising."""

    def __init__(self, env: Environment) -> None:
        self._batch = Batch(env, 1)
        self.observation_space = self._batch.single_observation_space
        self.action_space = self._batch.single_action_space

    def reset(
        self, *, seed: int | None = None, options: Any = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        return self._batch.reset(seed=seed)[0][0], {}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        seen, reward, terminated, truncated, _ = self._batch.step(np.array([action]))
        return seen[0], reward.item(), terminated.item(), truncated.item(), {}


class Seats(MultiAgentEnv):
    """A game for several, who take turns. A network that ignores the mask needs some answer to an
    illegal move: it ends the game, with -1 for the mover and 1 for the others."""

    def __init__(
        self,
        env: Environment,
        floats: bool = True,
        opening: int = 0,
        episodes: list[Array] | None = None,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._env, self._floats, self._opening, self.episodes = env, floats, opening, episodes
        self._names = list(env.spec.seat_names)
        self.agents, self.possible_agents = [*self._names], [*self._names]
        self.observation_spaces = {name: _space(env.spec, floats) for name in self._names}
        self.action_spaces = {name: Discrete(env.spec.actions) for name in self._names}
        self._restarted = False

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        super().reset(seed=seed)
        if seed is not None or not self._restarted:
            self._envs = Envs(self._env, 1, self.np_random, self._opening)
        self._restarted = False
        return self._seen(self._envs.table.turn(np.arange(1))), {}

    def step(self, action_dict: dict[Any, Any]) -> tuple[Any, Any, Any, Any, Any]:
        turn, ending = self._turn, np.array([_TERMINAL], np.int8)
        reward = np.ones((1, len(self._names)), np.float32)
        if (action := action_dict[self._names[turn.seat[0]]]) in turn.legal[0].nonzero()[0]:
            finished = self._envs.step(np.array([action], np.int32), reward, ending)
            turn = finished.last if finished else self._envs.table.turn(np.arange(1))
            self._restarted = bool(finished)
            if finished and self.episodes is not None:
                self.episodes.append(finished.episodes)
        else:
            reward[0, turn.seat[0]] = -1
        terminated, truncated = (
            dict.fromkeys(["__all__", *self._names], ending.item() == kind)
            for kind in (_TERMINAL, _TRUNCATED)
        )
        rewards = dict(zip(self._names, reward[0].tolist(), strict=True))
        return self._seen(turn), rewards, terminated, truncated, {}

    def _seen(self, turn: Turn) -> dict[str, Array]:
        self._turn = turn
        return {self._names[turn.seat[0]]: _flat(turn, self._floats)[0]}
