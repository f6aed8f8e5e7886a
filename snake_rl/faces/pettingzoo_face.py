"""A Game for two as a turn-based PettingZoo environment."""

import operator
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Dict, Discrete
from pettingzoo import AECEnv

from snake_rl.arrays import Array
from snake_rl.errors import InputError
from snake_rl.games.game import ENDING, SEAT, Ending, Game, States


class BoardEnv(AECEnv):  # type: ignore[misc]
    """An illegal move raises an error and changes nothing."""

    def __init__(self, game: Game, render_mode: str | None = None) -> None:
        super().__init__()
        if game.spec.seats != 2:
            raise InputError(f"{game!r} is a game for one: use it through Gymnasium.")
        if render_mode not in (None, "ansi", "rgb_array"):
            raise InputError(f"render_mode={render_mode!r}: use 'ansi' or 'rgb_array'.")
        self.game, self.render_mode = game, render_mode
        self.metadata = {
            "name": type(game).__name__,
            "render_modes": ["ansi", "rgb_array"],
            "is_parallelizable": False,
        }
        self.possible_agents = ["player_0", "player_1"]
        self.action_spaces: dict[str, Any] = {
            agent: Discrete(game.spec.actions) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: Dict(
                observation=Box(0, 255, game.spec.observation_shape, np.uint8),
                action_mask=Box(0, 1, (game.spec.actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._random = np.random.default_rng()
        self._states: States | None = None

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._states = self.game.new_states(1, self._random)
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        self._announce([0.0, 0.0])

    def observe(self, agent: str) -> dict[str, Array]:
        """The board as that seat sees it. Only the seat to move has legal moves."""
        states, seat = self._started().copy(), self.possible_agents.index(agent)
        to_move = states[0, SEAT] == seat and not states[0, ENDING]
        states[0, SEAT] = seat
        observation, legal = self.game.look(states)
        return {"observation": observation[0], "action_mask": (legal[0] & to_move).view(np.int8)}

    def step(self, action: Any) -> None:
        states = self._started()
        if states[0, ENDING]:
            if action is not None or not self.agents:
                raise InputError(f"move {action!r} comes after the game has finished.")
            self._was_dead_step(None)
            return
        legal = np.flatnonzero(self.game.look(states)[1]).tolist()
        try:
            legal.index(operator.index(action))
        except TypeError, ValueError:
            raise InputError(f"move {action!r} is illegal here: use one of {legal}.") from None
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._announce(self.game.move(states, np.array([action]))[0].tolist())

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        draw = self.game.text if self.render_mode == "ansi" else self.game.picture
        return draw(self._started()[0])

    def close(self) -> None:
        """There is nothing to release, but PettingZoo asks for this wherever there is `render`."""

    def _announce(self, reward: list[float]) -> None:
        state = self._started()[0]
        self.agent_selection = self.possible_agents[state[SEAT]]
        self.rewards = dict(zip(self.agents, reward, strict=True))
        self.terminations = dict.fromkeys(self.agents, int(state[ENDING]) == Ending.TERMINAL)
        self.truncations = dict.fromkeys(self.agents, int(state[ENDING]) == Ending.TRUNCATED)
        self._accumulate_rewards()

    def _started(self) -> States:
        if self._states is None:
            raise ResetNeeded("Call reset() first.")
        return self._states
