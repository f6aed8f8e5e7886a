"""Our vector Snake and our network, in the form that both peers take."""

from typing import Any, cast

import gymnasium
import numpy as np
import torch
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space
from torch import Tensor, nn

from snake_rl.algorithms.dqn import DQN
from snake_rl.algorithms.ppo import PPO
from snake_rl.arrays import Array
from snake_rl.config.compose import compose
from snake_rl.networks.network import new_network

DEFAULTS = compose([])
ACTIONS = DEFAULTS.env.spec.actions
OUR_PPO, OUR_DQN = cast(PPO, compose(["algo=ppo"]).algo), cast(DQN, compose(["algo=dqn"]).algo)


class MaskedSnake(VectorWrapper):
    """Neither peer reads `info["action_mask"]`, so the mask follows each observation."""

    def __init__(self, games: int, mode: AutoresetMode) -> None:
        envs: VectorEnv[Any, Any, Any] = gymnasium.make_vec(
            "snake_rl/Snake-v0", games, autoreset_mode=mode
        )
        super().__init__(envs)
        (width,) = DEFAULTS.env.spec.observation_shape
        self.single_observation_space = gymnasium.spaces.Box(0, 255, (width + ACTIONS,), np.uint8)
        self.observation_space = batch_space(self.single_observation_space, games)

    def reset(self, **options: Any) -> Any:
        observation, info = self.env.reset(**options)
        return with_mask(observation, info["action_mask"]), info

    def step(self, actions: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(actions)
        return with_mask(observation, info["action_mask"]), reward, terminated, truncated, info


def with_mask(observation: Array, mask: Array) -> Array:
    return np.concatenate([observation, mask.view(np.uint8)], axis=-1)


class MaskedNetwork(nn.Module):
    """Our default network. Gives masked logits [batch, actions] and values [batch]."""

    def __init__(self, bfloat16: bool = False) -> None:
        super().__init__()
        self._bfloat16 = bfloat16
        self.network = new_network(DEFAULTS.blueprint)

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast("cpu", enabled=self._bfloat16):
            output = self.network(observation[:, :-ACTIONS].to(torch.uint8))
        logits = output["policy"].T.masked_fill(observation[:, -ACTIONS:] == 0, -1e9)
        return logits, output["value"][0]
