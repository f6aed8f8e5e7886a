"""`env=gymnasium`: any Gymnasium environment with discrete actions."""

import importlib
from functools import cached_property
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from snake_rl.envs.outside import Outside, Session
from snake_rl.games.game import Ending

_NONE, _TERMINAL, _TRUNCATED = (ending.value for ending in Ending)


class Gymnasium(Outside):
    @property
    def kind(self) -> str:
        return "gymnasium"

    @cached_property
    def _registered(self) -> EnvSpec:
        """It travels with the config, so a worker needs no `gymnasium.register` of its own."""
        module, _, name = self.id.rpartition(":")
        if module:
            importlib.import_module(module)
        return gymnasium.spec(name)

    def open(self) -> Session:
        limit = self._registered.max_episode_steps or self.time_limit
        options: dict[str, Any] = {"max_episode_steps": limit, "disable_env_checker": True}
        options.update(self.kwargs)
        return _Session(gymnasium.make(self._registered, **options))


class _Session:
    def __init__(self, env: Any) -> None:
        self.env = env
        self.seat = 0

    def seats(self) -> dict[str, tuple[gymnasium.Space[Any], gymnasium.Space[Any]]]:
        return {"first": (self.env.observation_space, self.env.action_space)}

    def reset(self, seed: int | None) -> None:
        self.observation, self.info = self.env.reset(seed=seed)
        self.ending = _NONE

    def step(self, action: int) -> float:
        self.observation, reward, terminated, truncated, self.info = self.env.step(action)
        self.ending = _TERMINAL if terminated else _TRUNCATED if truncated else _NONE
        return float(reward)

    def close(self) -> None:
        self.env.close()
