"""Statistics of the latest episodes."""

import numpy as np

from snake_rl.arrays import Array
from snake_rl.envs.envs import EPISODE


def averages(episodes: Array) -> dict[str, float]:
    """`episodes`: one or more of EPISODE."""
    fields = {
        "mean_score": "score",
        "mean_return": "return",
        "mean_length": "length",
        "win_rate": "won",
    }
    return {name: float(episodes[field].mean(dtype=np.float64)) for name, field in fields.items()}


class RecentEpisodes:
    """Those since the last reading, made up to `at_least` with earlier ones."""

    def __init__(self, at_least: int = 100) -> None:
        self._at_least = at_least
        self._earlier = np.empty(0, EPISODE)
        self._new: list[Array] = []

    def add(self, episodes: Array) -> None:
        self._new.append(episodes)

    def read(self) -> dict[str, float]:
        """Their averages; nothing until an episode has ended."""
        known = np.concatenate([self._earlier, *self._new])
        recent = known[-max(self._at_least, len(known) - len(self._earlier)) :]
        self._earlier, self._new = recent[-self._at_least :], []
        return averages(recent) if len(recent) else {}
