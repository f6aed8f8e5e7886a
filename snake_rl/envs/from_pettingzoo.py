"""`env=pettingzoo`: a turn-based PettingZoo environment with discrete actions."""

import pkgutil
import re
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import pettingzoo
from gymnasium import Space

from snake_rl.envs.outside import Outside, Session
from snake_rl.errors import InputError
from snake_rl.games.game import Ending

_MOST_SEATS = 64


class PettingZoo(Outside):
    zero_sum: bool

    @property
    def kind(self) -> str:
        return "pettingzoo"

    @property
    def zero_sum_seats(self) -> bool:
        return self.zero_sum

    @cached_property
    def _maker(self) -> Callable[..., Any]:
        if ":" in self.id:
            maker: Callable[..., Any] = pkgutil.resolve_name(self.id)
            return maker
        # The name of its module, as older code imports it, is taken too.
        name = re.sub(r"_v(\d+)$", r"-v\1", self.id.removeprefix("pettingzoo.").replace(".", "/"))
        return partial(pettingzoo.make, "aec", pettingzoo.spec("aec", name))

    def open(self) -> Session:
        env = self._maker(**self.kwargs)
        if not isinstance(env, pettingzoo.AECEnv):
            raise InputError(f"it makes a {type(env).__name__}, not a turn-based AECEnv")
        if len(env.possible_agents) > _MOST_SEATS:
            raise InputError(f"it has over {_MOST_SEATS} agents")
        return _Session(env, self.time_limit)


class _Session:
    """An agent that leaves early makes no more moves. The episode ends when none is left."""

    def __init__(self, env: Any, time_limit: int) -> None:
        self.env, self._time_limit = env, time_limit
        self._agents = list(env.possible_agents)

    def seats(self) -> dict[str, tuple[Space[Any], Space[Any]]]:
        env = self.env
        return {str(a): (env.observation_space(a), env.action_space(a)) for a in self._agents}

    def reset(self, seed: int | None) -> None:
        self.env.reset(seed=seed)
        self._steps = 0
        self._settle()

    def step(self, action: int) -> list[float]:
        self.env.step(action)
        self._steps += 1
        given = self.env.rewards
        rewards = [float(given.get(agent, 0)) for agent in self._agents]
        self._settle()
        return rewards

    def close(self) -> None:
        self.env.close()

    def _settle(self) -> None:
        env = self.env
        terminated, truncated = env.terminations, env.truncations
        playing = [agent for agent in env.agents if not (terminated[agent] or truncated[agent])]
        if playing:
            while env.agent_selection not in playing:
                env.step(None)
            self.ending = (
                Ending.TRUNCATED if self._steps >= self._time_limit else Ending.NONE
            ).value
        elif all(terminated.values()):
            self.ending = Ending.TERMINAL.value
            return
        else:
            self.ending = Ending.TRUNCATED.value
        agent = env.agent_selection
        self.seat = self._agents.index(agent)
        self.observation, self.info = env.observe(agent), env.infos[agent]
