"""Stable-Baselines3's A2C, PPO and DQN."""

from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor
from torch.distributions import Categorical

from experiments.benchmarks.same_task import OUR_DQN, OUR_PPO, MaskedNetwork, MaskedSnake, with_mask
from experiments.benchmarks.trial import Progress, run_trial
from snake_rl.arrays import Array
from snake_rl.runtime.memory import keep_freed_memory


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
    autocast = False

    def _build(self, lr_schedule: Any) -> None:
        self.masked = MaskedNetwork(self.autocast)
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


class QNetwork(MaskedNetwork):
    """Our policy head's outputs serve as the action values."""

    def forward(self, observation: Tensor) -> Any:
        return super().forward(observation)[0]

    def _predict(self, observation: Tensor, deterministic: bool = True) -> Tensor:
        action: Tensor = self(observation).argmax(dim=1)
        return action

    def set_training_mode(self, mode: bool) -> None:
        pass


class QPolicy(DQNPolicy):
    autocast = False

    def make_q_net(self) -> Any:
        return QNetwork(self.autocast)


def train(
    seconds: float,
    seed: int,
    games: int,
    unroll: int,
    threads: int,
    algo: str = "a2c",
    bfloat16: bool = False,
) -> None:
    keep_freed_memory()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    Policy.autocast = QPolicy.autocast = bfloat16
    envs = SnakeVecEnv(games, seed)
    shared: dict[str, Any] = {
        "env": envs,
        "learning_rate": lambda _: 3e-3 * max(0.02, 1 - envs.progress.seconds / seconds),
        "seed": seed,
        "device": "cpu",
    }
    actor_critic: dict[str, Any] = shared | {
        "policy": Policy,
        "n_steps": unroll,
        "gamma": 0.997,
        "gae_lambda": 0.9,
        "ent_coef": 0.03,
        "vf_coef": 0.025,
        "normalize_advantage": True,
    }
    model: Any
    if algo == "a2c":
        model = A2C(**actor_critic)
    elif algo == "ppo":
        minibatch = OUR_PPO.games * OUR_PPO.unroll // OUR_PPO.minibatches
        model = PPO(**actor_critic, batch_size=minibatch, n_epochs=OUR_PPO.epochs)
    else:
        updates, rest = divmod(OUR_DQN.reuse * games * unroll, OUR_DQN.batch)
        assert not rest, "this shape cannot have our replay ratio"
        model = DQN(
            QPolicy,
            **shared,
            buffer_size=OUR_DQN.window,
            learning_starts=0,
            batch_size=OUR_DQN.batch,
            gamma=OUR_DQN.discount,
            train_freq=unroll,
            gradient_steps=int(updates),
            target_update_interval=round(OUR_DQN.target_every * OUR_DQN.batch / OUR_DQN.reuse),
            exploration_initial_eps=0.01,
            exploration_final_eps=0.01,
            policy_kwargs={"optimizer_kwargs": {"fused": True}},
        )
    update = model.train

    def counted(**options: Any) -> None:
        update(**options)
        envs.progress.learned_from(games * unroll)

    model.train = counted  # `learn` has no hook after an update
    model.learn(2**62, lambda *_: envs.progress.seconds < seconds, log_interval=None)


if __name__ == "__main__":
    run_trial(train)
