"""Stable-Baselines3's A2C."""

from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from stable_baselines3 import A2C
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor
from torch.distributions import Categorical

from experiments.benchmarks.same_task import MaskedNetwork, MaskedSnake, with_mask
from experiments.benchmarks.trial import Progress, run_trial
from snake_rl.arrays import Array
from snake_rl.networks.hardware import keep_freed_memory


class SnakeVecEnv(VecEnv):
    """As thin as the interface allows: only a game that was cut gets an info dict of its own."""

    def __init__(self, games: int, seed: int) -> None:
        self._envs, self._seed = MaskedSnake(games, AutoresetMode.SAME_STEP), seed
        super().__init__(games, self._envs.single_observation_space, self._envs.single_action_space)
        self.progress = Progress()

    def reset(self) -> Any:
        return self._envs.reset(seed=self._seed)[0]

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observation, reward, terminated, truncated, info = self._envs.step(self._actions)
        over = terminated | truncated
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        if over.any():
            self.progress.finished(info["final_info"]["score"][over])
            for game in np.flatnonzero(truncated):
                last = with_mask(info["final_obs"][game], info["final_info"]["action_mask"][game])
                infos[game] = {"terminal_observation": last, "TimeLimit.truncated": True}
        return observation, reward, over, infos

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._envs, attr_name)] * self.num_envs

    def close(self) -> None:
        self._envs.close()

    def _unused(self, *arguments: Any, **options: Any) -> Any:
        raise NotImplementedError

    set_attr = env_method = env_is_wrapped = _unused


class Policy(ActorCriticPolicy):
    def _build(self, lr_schedule: Any) -> None:
        self.masked = MaskedNetwork()
        self.optimizer = torch.optim.Adam(
            self.masked.parameters(), lr_schedule(1), betas=(0.9, 0.99), fused=True
        )

    def _outputs(self, observation: Any) -> tuple[Any, Tensor]:
        logits, value = self.masked(observation)
        return Categorical(logits=logits, validate_args=False), value[:, None]

    def forward(self, obs: Tensor, deterministic: bool = False) -> tuple[Tensor, Tensor, Tensor]:
        policy, value = self._outputs(obs)
        action = policy.sample()
        return action, value, policy.log_prob(action)

    def evaluate_actions(self, obs: Any, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        policy, value = self._outputs(obs)
        return value, policy.log_prob(actions), policy.entropy()

    def predict_values(self, obs: Any) -> Tensor:
        return self._outputs(obs)[1]


def train(seconds: float, seed: int, games: int, unroll: int, threads: int) -> None:
    keep_freed_memory()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    envs = SnakeVecEnv(games, seed)
    model = A2C(
        Policy,
        envs,
        learning_rate=lambda _: 3e-3 * max(0.02, 1 - envs.progress.seconds / seconds),
        n_steps=unroll,
        gamma=0.997,
        gae_lambda=0.9,
        ent_coef=0.03,
        vf_coef=0.025,
        normalize_advantage=True,
        seed=seed,
        device="cpu",
    )
    # `learn` has no hook after an update; its log call is the nearest thing.
    model.dump_logs = lambda iteration=0: envs.progress.learned_from(games * unroll)  # type: ignore[method-assign]
    model.learn(2**62, lambda *_: envs.progress.seconds < seconds, log_interval=1)


if __name__ == "__main__":
    run_trial(train)
