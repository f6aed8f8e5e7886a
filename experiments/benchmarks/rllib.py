"""RLlib's PPO, with one pass over each batch, which is the least work that it can do."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.tune.registry import register_env

from experiments.benchmarks.same_task import MaskedNetwork, MaskedSnake
from experiments.benchmarks.trial import Progress, run_trial
from snake_rl.runtime.cluster import connected


class ScoredSnake(MaskedSnake):
    """Keeps the final scores, and spares RLlib a dict of infos for every game and step."""

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(options["num_envs"], AutoresetMode.NEXT_STEP)
        self.scores: list[int] = []

    def step(self, actions: Any) -> Any:
        observation, reward, terminated, truncated, info = super().step(actions)
        self.scores += info["score"][terminated | truncated].tolist()
        return observation, reward, terminated, truncated, {}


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


def train(seconds: float, seed: int, runners: int, games: int) -> None:
    steps = max(1, runners) * games * 64
    config: Any = PPOConfig()
    config.environment("snake", disable_env_checking=True)
    config.env_runners(
        num_env_runners=runners,
        num_envs_per_env_runner=games,
        gym_env_vectorize_mode="vector_entry_point",
    )
    config.rl_module(rl_module_spec=RLModuleSpec(Module))
    config.training(
        train_batch_size_per_learner=steps,
        minibatch_size=min(steps, 4096),
        num_epochs=1,
        lr=3e-3,
        gamma=0.997,
        lambda_=0.9,
        entropy_coeff=0.03,
        vf_loss_coeff=0.025,
        vf_clip_param=1e6,
        use_kl_loss=False,
        grad_clip=0.5,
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
