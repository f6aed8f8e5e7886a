"""Seconds of training until greedy play averages 475 on CartPole-v1, beside Stable-Baselines3.

Each side runs in this process on one thread. It is judged after every tenth of a second or so of
training, with the clock stopped. Needs the `peers` dependency group.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import stable_baselines3
from rich import box
from rich.console import Console
from rich.table import Table
from stable_baselines3.common.env_util import make_vec_env

from snake_rl.arrays import Array
from snake_rl.config.compose import compose
from snake_rl.evaluation.agent import Agent
from snake_rl.networks.hardware import computing
from snake_rl.runtime.in_process import in_process
from snake_rl.runtime.inputs import Inputs

ID, GOAL, EPISODES, EVERY = "CartPole-v1", 475, 100, 0.1
# Games, steps and settings, as RL Baselines3 Zoo (Raffin, 2020) tuned them for this environment.
TUNED: dict[str, tuple[int, int, dict[str, Any]]] = {
    "a2c": (8, 500_000, {"ent_coef": 0.0}),
    "ppo": (
        8,
        100_000,
        {
            "n_steps": 32,
            "batch_size": 256,
            "gae_lambda": 0.8,
            "gamma": 0.98,
            "n_epochs": 20,
            "learning_rate": lambda left: 1e-3 * left,
            "clip_range": lambda left: 0.2 * left,
        },
    ),
    "dqn": (
        1,
        50_000,
        {
            "learning_rate": 2.3e-3,
            "batch_size": 64,
            "buffer_size": 100_000,
            "learning_starts": 1000,
            "target_update_interval": 10,
            "train_freq": 256,
            "gradient_steps": 128,
            "exploration_fraction": 0.16,
            "exploration_final_eps": 0.04,
            "policy_kwargs": {"net_arch": [256, 256]},
        },
    ),
}


def solves(act: Callable[[Array], Any]) -> bool:
    envs = gymnasium.make_vec(ID, EPISODES)
    observation, _ = envs.reset(seed=10**6)
    playing, lost = np.ones(EPISODES, np.bool_), 0
    for _ in range(500):
        lost += int(np.sum(~playing))
        if lost > (500 - GOAL) * EPISODES:
            return False
        observation, _, terminated, _, _ = envs.step(np.asarray(act(observation), np.int64))
        playing &= ~terminated
    return True


def ours(algo: str, seed: int, limit: float) -> float:
    """Infinite if it does not get there within `limit` seconds or its own schedule."""
    settings = [f"algo={algo}", "env=gymnasium", f"env.id={ID}", f"seed={seed}"]
    config, spent = compose([*settings, "workers=0", "threads=1", "device=cpu"]), 0.0
    with in_process(config) as start:
        trainer = start(Inputs())
        while spent < limit:
            started = time.perf_counter()
            finished = trainer.advance(EVERY)
            spent += time.perf_counter() - started
            if solves(Agent(trainer.snapshot()).act):
                return spent
            if finished:
                break
    return np.inf


def sb3(algo: str, seed: int, limit: float) -> float:
    games, steps, settings = TUNED[algo]
    kind = getattr(stable_baselines3, algo.upper())
    model = kind("MlpPolicy", make_vec_env(ID, games, seed), seed=seed, device="cpu", **settings)
    spent, solved, started = 0.0, False, time.perf_counter()

    def goes_on(*_: Any) -> bool:
        nonlocal spent, solved, started
        if (lap := time.perf_counter() - started) >= EVERY:
            spent += lap
            solved = solves(lambda observation: model.predict(observation, deterministic=True)[0])
            started = time.perf_counter()
        return not solved and spent < limit

    with computing(threads=1):
        model.learn(steps, goes_on, log_interval=None)
    return spent if solved else np.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--limit", type=float, default=60, help="seconds, for each run")
    options = parser.parse_args()
    table = Table(
        "Algorithm", "snake-rl", "Stable-Baselines3", "Ratio of medians", box=box.MARKDOWN
    )
    for algo in TUNED:
        cells, medians = [], []
        for contender in (ours, sb3):
            contender(algo, 0, 0.3)  # loads what is loaded lazily
            times = [contender(algo, seed, options.limit) for seed in options.seeds]
            cells.append(", ".join(f"{t:.1f} s" if t < np.inf else "never" for t in times))
            medians.append(statistics.median(times))
        table.add_row(algo, *cells, f"{medians[0] / medians[1]:.2f}")
    Console(width=160).print(table)


if __name__ == "__main__":
    main()
