"""One contender's run with one set of options, and how it tells the benchmark of its progress."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from snake_rl.arrays import Ints
from snake_rl.envs.episodes import RecentEpisodes, episode_type

MARK = "progress "
REPORT_SECONDS = 0.25


def announce(line: dict[str, Any]) -> None:
    """`line` has `env_steps`, `seconds` of training and, once there is one, `mean_score`."""
    print(MARK + json.dumps(line), flush=True)


class Progress:
    """A peer's steps and scores, averaged exactly as our own are. Its first two updates, which
    load things lazily, count as start-up."""

    def __init__(self) -> None:
        self._recent = RecentEpisodes()
        self._steps = self._updates = 0
        self._started = time.perf_counter()
        self.seconds = 0.0

    def finished(self, scores: Ints) -> None:
        episodes = np.zeros(len(scores), episode_type(1))
        episodes["score"] = scores
        self._recent.add(episodes)

    def learned_from(self, steps: int) -> None:
        self._updates += 1
        if self._updates <= 2:
            self._started = time.perf_counter()
            return
        self._steps += steps
        if (now := time.perf_counter() - self._started) - self.seconds >= REPORT_SECONDS:
            self.seconds = now
            announce({"env_steps": self._steps, "seconds": now, **self._recent.read()})


def run_trial(train: Callable[..., None]) -> None:
    """The entry point of a contender's module: its one argument is JSON with the options."""
    train(**json.loads(sys.argv[1]))
