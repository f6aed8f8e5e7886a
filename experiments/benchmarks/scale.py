"""What limits a run with many workers: the learner's ceiling, stale weights, and checkpoints."""

import argparse
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

from snake_rl.buffers.rollout import Rollout
from snake_rl.config.compose import compose
from snake_rl.networks.hardware import computing
from snake_rl.runs.run import Run
from snake_rl.runs.writer import RunWriter
from snake_rl.runtime.actors import WorkerActor, spawn
from snake_rl.runtime.cluster import connected
from snake_rl.runtime.crew import LocalCrew
from snake_rl.runtime.inference import LocalInference
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.memory import keep_freed_memory
from snake_rl.runtime.on_ray import OnRay
from snake_rl.runtime.plan import Plan
from snake_rl.runtime.ray_crew import RayCrew
from snake_rl.runtime.trainer import Trainer
from snake_rl.runtime.worker import Played, Worker

RUNS = {
    "A2C, Snake": ["algo=a2c"],
    "PPO, Snake": ["algo=ppo"],
    "DQN, Snake": ["algo=dqn"],
    "AlphaZero, Connect Four": ["algo=alphazero", "env=connect4", "ladder.share=0"],
}


class Replaying(WorkerActor):
    """It plays eight rollouts, and from then on sends those again."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._stored: list[Played] = []
        self._sent = 0

    def call(self, method: str, *arguments: Any) -> Any:
        if method != "play":
            return super().call(method, *arguments)
        if len(self._stored) < 8:
            self._stored.append(super().call(method, *arguments))
        played, self._sent = self._stored[self._sent % 8], self._sent + 1
        return replace(played, rollout=replace(played.rollout, id=(0, 0, self._sent)))


def _size(rollout: Rollout) -> int:
    parts = [*vars(rollout).values(), *rollout.extras.values()]
    return sum(part.nbytes for part in parts if isinstance(part, np.ndarray))


def ceiling(seconds: float) -> Table:
    table = Table("Run", "Steps a rollout", "Rollouts/s", "MB/s", "Steps/s", box=box.MARKDOWN)
    plan = Plan(workers=1, threads=1, cores=1)
    with connected():
        for name, settings in RUNS.items():
            config = compose([*settings, "stop.steps=1e12"])
            pace = config.algo.pace(plan.feed(config))
            sample = Worker(config, LocalInference(config, None, "cpu"))
            sample.begin(pace.games[0], (0, 0))
            rollout = sample.play(None, 0, pace.time).rollout
            crew = RayCrew(
                partial(spawn, Replaying, config, None, None), pace, config.faults, False
            )
            trainer = Trainer(config, plan, crew, Inputs())
            while (trainer.report() or {}).get("env_steps", 0) < 10 * rollout.steps:
                trainer.advance(0.5)
            trainer.advance(seconds)
            rate = (trainer.report() or {})["steps_per_second"] / rollout.steps
            figures = rollout.steps, rate, rate * _size(rollout) / 1e6, rate * rollout.steps
            table.add_row(name, *(f"{x:,.{int(x < 100)}f}" for x in figures))
    return table


def staleness(seed: int, steps: float) -> Table:
    """The workers take turns in this process, in the order and with the lag that they would have
    on as many cores."""
    table = Table(
        "Workers", "max_lag", "Mean lag", "Steps to 75% wins", "Final wins", box=box.MARKDOWN
    )
    for workers, lag in ((1, 0), (1, 11), (16, 11), (64, 11), (16, 16), (64, 64)):
        config = compose([f"seed={seed}", f"max_lag={lag}", f"stop.steps={steps}"])
        plan, inference = Plan(workers, 1, cores=workers), LocalInference(config, None, "cpu")
        pace = config.algo.pace(plan.feed(config))
        crew = LocalCrew([Worker(config, inference) for _ in range(workers)], pace)
        trainer, lines, finished = Trainer(config, plan, crew, Inputs()), [], False
        while not finished:
            finished = trainer.advance(0.5)
            lines.append(trainer.report() or {})
        winning = (line["env_steps"] for line in lines if line.get("win_rate", 0) >= 0.75)
        reached = next((f"{count / 1e6:.1f}M" for count in winning), "not reached")
        last = lines[-1]
        table.add_row(
            str(workers), str(lag), f"{last['mean_lag']:.1f}", reached, f"{last['win_rate']:.0%}"
        )
    return table


def checkpoints() -> Table:
    """Training stands still for all of this time."""
    table = Table("Run", "Replay", "Seconds", "Of the default interval", box=box.MARKDOWN)
    full = {
        "DQN, Snake": [],
        "AlphaZero, Connect Four": ["algo.window_share=1", "algo.simulations=2"],
    }
    with connected(), tempfile.TemporaryDirectory() as folder:
        for name, settings in full.items():
            sizes = ["algo.window=1e6", "algo.reuse=0.1", "stop.steps=1.05e6"]
            config = compose([*RUNS[name], *settings, *sizes])
            runtime, writer = OnRay(config, Inputs()), RunWriter(Run(Path(folder, name)))
            writer.run.path.mkdir()
            runtime.ready(lambda news: None)
            while not runtime.advance(1):
                pass
            started = time.perf_counter()
            writer.save(runtime.snapshot())
            seconds = time.perf_counter() - started
            runtime.close()
            size = sum(path.stat().st_size for path in writer.run.path.rglob("buffer-*"))
            share = seconds / config.checkpoint.seconds
            table.add_row(name, f"{size / 1e6:.0f} MB", f"{seconds:.2f}", f"{share:.1%}")
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["ceiling", "staleness", "checkpoints"])
    parser.add_argument("--seconds", type=float, default=10, help="of each ceiling")
    parser.add_argument("--steps", type=float, default=3e7, help="of each run with stale weights")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    tables = {
        "ceiling": partial(ceiling, options.seconds),
        "staleness": partial(staleness, options.seed, options.steps),
        "checkpoints": partial(checkpoints),
    }
    keep_freed_memory()
    with computing(threads=1):
        Console(width=160).print(tables[options.what]())


if __name__ == "__main__":
    main()
