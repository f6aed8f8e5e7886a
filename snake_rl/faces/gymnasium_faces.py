"""A one-player Game as a Gymnasium environment, single or vector."""

import operator
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from snake_rl.arrays import Array, Bools, Bytes, Floats
from snake_rl.config.registry import make_game
from snake_rl.errors import InputError
from snake_rl.games.game import ENDING, Ending, Game, States

_METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 15}
_TERMINAL, _TRUNCATED = Ending.TERMINAL.value, Ending.TRUNCATED.value


class _Batch:
    """What the two faces share: the rows, and how they are shown to Gymnasium."""

    def __init__(self, game: Game, count: int, render_mode: str | None) -> None:
        if render_mode not in (None, *_METADATA["render_modes"]):
            raise InputError(f"render_mode={render_mode!r}: use 'ansi' or 'rgb_array'.")
        if game.spec.seats != 1:
            raise InputError(f"{game!r} is a game for two: use snake_rl.pettingzoo_env.")
        if count < 1:
            raise InputError(f"num_envs={count}: use 1 or more.")
        self.game = game
        self.count = count
        self.render_mode = render_mode
        self.observation_space = Box(0, 255, game.spec.observation_shape, np.uint8)
        self.actions = game.spec.actions
        self._states: States | None = None

    @property
    def states(self) -> States:
        if self._states is None:
            raise ResetNeeded("Call reset() first.")
        return self._states

    def reset(self, random: np.random.Generator) -> None:
        self._states = self.game.new_states(self.count, random)

    def look(self, states: States) -> tuple[Bytes, dict[str, Any]]:
        observation, legal = self.game.look(states)
        # int8 is what `Discrete.sample(mask=...)` takes.
        return observation, {"action_mask": legal.view(np.int8), "score": self.game.score(states)}

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        draw = self.game.text if self.render_mode == "ansi" else self.game.picture
        return tuple(draw(state) for state in self.states)

    def refuse(self, action: object) -> InputError:
        return InputError(
            f"{action!r} is not an action here: give {self.count} integer(s) "
            f"from 0 to {self.actions - 1}."
        )


class GameEnv(gymnasium.Env[Bytes, Any]):
    """`settings` are those of `env`. A masked move may be played: it loses."""

    metadata = _METADATA

    def __init__(self, game: str, render_mode: str | None = None, **settings: Any) -> None:
        self._batch = _Batch(make_game(game, **settings), 1, render_mode)
        self._action = np.zeros(1, np.int32)
        self._reward = np.zeros((1, 1), np.float32)
        self.render_mode = render_mode
        self.observation_space = self._batch.observation_space
        self.action_space = Discrete(self._batch.actions)
        self._shape = (1, *self._batch.game.spec.observation_shape)
        self._legal = np.empty((1, self._batch.actions), np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bytes, dict[str, Any]]:
        super().reset(seed=seed)
        self._batch.reset(self.np_random)
        return self._look(self._batch.states)

    def step(self, action: Any) -> tuple[Bytes, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        states = batch.states
        try:
            self._action[0] = index = operator.index(action)
        except TypeError, OverflowError:
            raise batch.refuse(action) from None
        if not 0 <= index < batch.actions:
            raise batch.refuse(action)
        batch.game.step(states, self._action, self._reward)
        observation, info = self._look(states)
        ending = states.item(ENDING)
        return observation, self._reward.item(), ending == _TERMINAL, ending == _TRUNCATED, info

    def render(self) -> Any:
        frames = self._batch.render()
        return frames and frames[0]

    def _look(self, states: States) -> tuple[Bytes, dict[str, Any]]:
        game, observation = self._batch.game, np.empty(self._shape, np.uint8)
        game.observe(states, observation, self._legal)
        mask = self._legal[0].astype(np.int8)
        return observation[0], {"action_mask": mask, "score": game.score(states).item()}


class GameVectorEnv(VectorEnv[Bytes, Array, Array]):
    """All the games in one compiled call, with any of Gymnasium's autoreset modes."""

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **settings: Any,
    ) -> None:
        self._batch = _Batch(make_game(game, **settings), num_envs, render_mode)
        self._mode = AutoresetMode(autoreset_mode)
        self.metadata = {**_METADATA, "autoreset_mode": self._mode}
        self.num_envs = num_envs
        self.render_mode = render_mode
        self.single_observation_space = self._batch.observation_space
        self.single_action_space = Discrete(self._batch.actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bytes, dict[str, Any]]:
        super().reset(seed=seed)
        if options and "reset_mask" in options:
            which = np.array(options["reset_mask"], np.bool_)
            if which.shape != (self.num_envs,):
                raise InputError(f"reset_mask has shape {which.shape}, not ({self.num_envs},).")
            fresh = self._batch.game.new_states(int(which.sum()), self.np_random)
            self._batch.states[which] = fresh
        else:
            self._batch.reset(self.np_random)
        return self._look(np.ones(self.num_envs, np.bool_))

    def step(self, actions: Array) -> tuple[Bytes, Floats, Bools, Bools, dict[str, Any]]:
        batch, action = self._batch, np.asarray(actions)
        game, states = batch.game, batch.states
        if (
            action.shape != (self.num_envs,)
            or action.dtype.kind not in "iu"
            or not 0 <= action.min() <= action.max() < batch.actions
        ):
            raise batch.refuse(actions)
        was_over = states[:, ENDING] != 0
        reward = np.empty((self.num_envs, 1), np.float32)
        game.step(states, action.astype(np.int32), reward)
        if self._mode is AutoresetMode.NEXT_STEP:
            game.reset(states, was_over)
        terminated, truncated = states[:, ENDING] == _TERMINAL, states[:, ENDING] == _TRUNCATED
        final: dict[str, Any] = {}
        if self._mode is AutoresetMode.SAME_STEP and (over := terminated | truncated).any():
            last, info = self._look(over)
            final_obs = np.full(self.num_envs, None)
            for index in np.flatnonzero(over):
                final_obs[index] = last[index]
            final = {"final_obs": final_obs, "final_info": info}
            final |= {"_final_obs": over, "_final_info": over}
            game.reset(states, over)
        observation, info = self._look(np.ones(self.num_envs, np.bool_))
        return observation, reward[:, 0], terminated, truncated, info | final

    def render(self) -> tuple[Any, ...] | None:
        return self._batch.render()

    def _look(self, present: Bools) -> tuple[Bytes, dict[str, Any]]:
        observation, info = self._batch.look(self._batch.states)
        return observation, info | {f"_{key}": present for key in info}
