"""RLlib's PPO and DQN. It has no A2C, for which PPO with one pass over each batch stands in."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from ray.rllib.algorithms.dqn import DQNConfig
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.tune.registry import register_env

from experiments.benchmarks.same_task import DEFAULTS, OUR_DQN, OUR_PPO, MaskedNetwork, MaskedSnake
from experiments.benchmarks.trial import Progress, run_trial
from snake_rl.runtime.cluster import connected


class ScoredSnake(MaskedSnake):
    """Keeps the final scores, and spares RLlib a dict of infos for every game and step."""

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(options["num_envs"], AutoresetMode.NEXT_STEP)
        self.scores: list[int] = []
        self._floats = options["floats"]
        if self._floats:
            self.single_observation_space = Box(0, 1, self.single_observation_space.shape)
            self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(self, **options: Any) -> Any:
        observation, info = super().reset(**options)
        return self._shown(observation), info

    def _shown(self, observation: Any) -> Any:
        return observation / np.float32(255) if self._floats else observation

    def step(self, actions: Any) -> Any:
        observation, reward, terminated, truncated, info = super().step(actions)
        self.scores += info["score"][terminated | truncated].tolist()
        return self._shown(observation), reward, terminated, truncated, {}


def take_scores(runner: Any) -> list[int]:
    envs: ScoredSnake = runner.env.env
    scores, envs.scores = envs.scores, []
    return scores


class Module(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        self.masked = MaskedNetwork()

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        logits, value = self.masked(batch[Columns.OBS])
        return {Columns.ACTION_DIST_INPUTS: logits, Columns.EMBEDDINGS: value}

    def _forward_exploration(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        return {Columns.ACTION_DIST_INPUTS: self.masked(batch[Columns.OBS])[0]}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Any:
        return self.masked(batch[Columns.OBS])[1] if embeddings is None else embeddings


def _ppo(steps: int, epochs: int, minibatch: int) -> Any:
    config: Any = PPOConfig()
    config.rl_module(rl_module_spec=RLModuleSpec(Module))
    return config.training(
        train_batch_size_per_learner=steps,
        minibatch_size=min(steps, minibatch),
        num_epochs=epochs,
        lr=3e-3,
        gamma=0.997,
        lambda_=0.9,
        entropy_coeff=0.03,
        vf_loss_coeff=0.025,
        vf_clip_param=1e6,
        use_kl_loss=False,
        grad_clip=0.5,
    )


def _dqn(games: int) -> Any:
    """With its own module, in the shape of our network. That takes floats, and knows no mask."""
    config: Any = DQNConfig()
    hidden = DEFAULTS.model.model_dump()["hidden"]
    config.rl_module(model_config=DefaultModelConfig(fcnet_hiddens=hidden, fcnet_activation="relu"))
    config.env_runners(rollout_fragment_length=max(1, 4 * OUR_DQN.batch // games))
    config.reporting(min_time_s_per_iteration=0, min_sample_timesteps_per_iteration=0)
    return config.training(
        train_batch_size_per_learner=OUR_DQN.batch,
        training_intensity=OUR_DQN.reuse,
        num_steps_sampled_before_learning_starts=0,
        replay_buffer_config={"type": "EpisodeReplayBuffer", "capacity": OUR_DQN.window},
        double_q=False,
        dueling=False,
    )


def train(seconds: float, seed: int, runners: int, games: int, algo: str = "a2c") -> None:
    every = max(1, runners) * games
    if algo == "dqn":
        config = _dqn(every)
    elif algo == "ppo":
        batch = OUR_PPO.games * OUR_PPO.unroll
        config = _ppo(max(batch, 64 * every), OUR_PPO.epochs, batch // OUR_PPO.minibatches)
    else:
        config = _ppo(64 * every, epochs=1, minibatch=4096)
    config.environment("snake", env_config={"floats": algo == "dqn"}, disable_env_checking=True)
    config.env_runners(
        num_env_runners=runners,
        num_envs_per_env_runner=games,
        gym_env_vectorize_mode="vector_entry_point",
    )
    config.debugging(seed=seed)
    with connected():
        register_env("snake", ScoredSnake)
        algorithm = config.build_algo()
        progress, sampled = Progress(), 0
        while progress.seconds < seconds:
            total = int(algorithm.train()["env_runners"]["num_env_steps_sampled_lifetime"])
            group = algorithm.env_runner_group
            for scores in group.foreach_env_runner(take_scores, local_env_runner=not runners):
                progress.finished(np.array(scores))
            progress.learned_from(total - sampled)
            sampled = total
        algorithm.stop()


if __name__ == "__main__":
    run_trial(train)
