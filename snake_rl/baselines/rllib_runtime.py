"""An RLlib algorithm as a Runtime."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from ray.tune.registry import register_env

from snake_rl.arrays import Array, Weights
from snake_rl.baselines.settings import ENV, make_env, rllib_config
from snake_rl.config.schema import Config
from snake_rl.envs.episodes import RecentEpisodes
from snake_rl.errors import TrainingError
from snake_rl.evaluation.clips import glimpse
from snake_rl.evaluation.ladder import ladder_for
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runtime.crew import Roll
from snake_rl.runtime.inputs import Inputs

_PREFIX = "network."  # of our weights' names, within a module's


class RLlibRuntime:
    """`updates` counts RLlib's iterations."""

    def __init__(self, config: Config, algo: str, own: dict[str, Any], inputs: Inputs) -> None:
        register_env(ENV, partial(make_env, config))
        self._config, self._algorithm = config, rllib_config(config, algo, own).build_algo()
        self._runners = self._algorithm.config.num_env_runners
        self._recent, self._ladder = RecentEpisodes(config.env.spec.seat_names), ladder_for(config)
        self._steps = self._episodes = self._updates = 0
        self._seconds = 0.0
        self._origin: float | None = None
        self._reported = 0, 0.0
        if inputs.start:
            weights = {_PREFIX + name: array for name, array in inputs.start.weights.items()}
            self._algorithm.set_weights(dict.fromkeys(self._algorithm.config.policies, weights))

    def ready(self, waiting: Callable[[list[str]], None]) -> str:
        return f"RLlib, and {self._runners} runner{'s' * (self._runners != 1)} on Ray"

    def roll(self) -> Roll:
        return Roll(ready=True, workers=self._runners, news=[])

    def advance(self, seconds: float) -> bool:
        """For one iteration, however long that takes."""
        self._origin = self._origin or time.perf_counter()
        sampled = self._algorithm.train().get("env_runners", {})
        self._updates += 1
        self._steps = int(sampled.get("num_env_steps_sampled_lifetime", self._steps))
        self._seconds = time.perf_counter() - self._origin
        return self._progress() >= 1

    def report(self) -> dict[str, Any] | None:
        (steps, seconds), self._reported = self._reported, (self._steps, self._seconds)
        group = self._algorithm.env_runner_group
        for taken in group.foreach_env_runner(_take_episodes, local_env_runner=not self._runners):
            for episodes in taken:
                self._recent.add(episodes)
                self._episodes += len(episodes)
        return {
            "env_steps": self._steps,
            "seconds": self._seconds,
            "steps_per_second": (self._steps - steps) / (self._seconds - seconds),
            "episodes": self._episodes,
            **self._recent.read(),
            **(self._ladder.climb(self._weights, self._seconds) if self._ladder else {}),
            "updates": self._updates,
            "progress": min(self._progress(), 1),
        }

    def snapshot(self, hurry: bool = False) -> Checkpoint:
        return Checkpoint(self._config, self._steps, self._seconds, self._weights())

    def clip(self) -> bytes | None:
        return glimpse(self.snapshot())

    def close(self) -> None:
        self._algorithm.stop()

    def _progress(self) -> float:
        return self._config.stop.progress(self._steps, self._seconds)

    def _weights(self) -> Weights:
        (state,) = self._algorithm.learner_group.get_weights().values()
        if not all(np.isfinite(array).all() for array in state.values()):
            raise TrainingError("a weight turned NaN or infinite. Try a lower algo.lr.")
        own = (name for name in state if name.startswith(_PREFIX))
        return {name.removeprefix(_PREFIX): np.array(state[name]) for name in own}


def _take_episodes(runner: Any) -> list[Array]:
    batch = runner.env.unwrapped
    taken: list[Array] = []
    for env in [each.unwrapped for each in batch.envs] if hasattr(batch, "envs") else [batch]:
        taken, env.episodes = taken + env.episodes, []
    return taken
