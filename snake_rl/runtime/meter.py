"""Turns what the training loop did into lines of metrics. docs/runs.md explains each."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from snake_rl.algorithms.algorithm import Metrics
from snake_rl.arrays import Array
from snake_rl.envs.episodes import RecentEpisodes


class Meter:
    def __init__(self, workers: int, seats: Sequence[str]) -> None:
        self.episodes = 0
        self._workers = workers
        self._recent = RecentEpisodes(seats)
        self._latest: Metrics = dict
        self.start(0, 0.0)

    def start(self, steps: int, seconds: float) -> None:
        """Begin an interval at this point of the run."""
        self._steps, self._seconds = steps, seconds
        self._lags: list[int] = []
        self._work: Counter[str] = Counter()
        self._spent = dict.fromkeys(("learning", "waiting", "serving", "playing"), 0.0)

    @contextmanager
    def timing(self, activity: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self._spent[activity] += time.perf_counter() - started

    def count_update(self, lag: int, metrics: Metrics) -> None:
        self._lags.append(lag)
        self._latest = metrics

    def count_play(self, episodes: Array, seconds: float, work: dict[str, int]) -> None:
        self._work.update(work)
        self.episodes += len(episodes)
        self._recent.add(episodes)
        self._spent["playing"] += seconds / self._workers

    def read(self, steps: int, seconds: float) -> dict[str, Any]:
        """The interval that ends here. The next one begins."""
        interval = seconds - self._seconds
        line = {
            "env_steps": steps,
            "seconds": seconds,
            "steps_per_second": (steps - self._steps) / interval,
            **{f"{name}_per_second": count / interval for name, count in self._work.items()},
            "episodes": self.episodes,
            **self._recent.read(),
            "mean_lag": sum(self._lags) / max(1, len(self._lags)),
            "max_lag": max(self._lags, default=0),
            **{f"time_{name}": spent / interval for name, spent in self._spent.items()},
            **self._latest(),
        }
        self.start(steps, seconds)
        return line
