"""RLlib, through `snake_rl.baseline`. It has no A2C, for which PPO with one pass stands in."""

from typing import Any

from experiments.benchmarks.ours import relayed
from experiments.benchmarks.same_task import OUR_DQN, OUR_PPO
from experiments.benchmarks.trial import run_trial
from snake_rl.baselines.request import baseline_job


def train(seconds: float, seed: int, runners: int, games: int, algo: str = "a2c") -> None:
    games *= max(1, runners)
    settings: dict[str, Any] = {"workers": runners, "algo.games": games, "report.seconds": 0.25}
    if algo == "dqn":  # at its fastest, with none of the extras
        settings |= {"algo": "dqn", "algo.unroll": max(1, 4 * OUR_DQN.batch // games)}
        settings |= {"algo.double": False, "algo.dueling": False, "algo.n_step": 1}
        settings |= {"algo.priority_exponent": 0, "algo.start": 0}
    else:
        ours = OUR_PPO.games * OUR_PPO.unroll // OUR_PPO.minibatches
        minibatch = min(64 * games, ours if algo == "ppo" else 4096)
        settings |= {"algo.unroll": 64, "rllib.minibatch_size": minibatch}
    relayed(baseline_job, seconds, seed, settings, warm_up=True)


if __name__ == "__main__":
    run_trial(train)
