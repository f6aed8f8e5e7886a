"""Finished episodes, and their statistics."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from snake_rl.arrays import Array, Floats, Ints


@cache
def episode_type(seats: int) -> np.dtype[Any]:
    """`return`, `score` and `won` are the first seat's, or the learner's if it has an opponent."""
    own = [("return", "f4"), ("length", "i4"), ("score", "f4"), ("won", "?")]
    return np.dtype([*own, ("returns", "f4", (seats,))])


def episodes_of(returns: Floats, length: Ints) -> Array:
    """`returns`: [episodes, seats]. The caller fills in `score` and `won`."""
    episodes = np.zeros(len(returns), episode_type(returns.shape[1]))
    episodes["returns"], episodes["return"], episodes["length"] = returns, returns[:, 0], length
    return episodes


def averages(episodes: Array) -> dict[str, float]:
    """Of one episode or more."""
    fields = {
        "mean_score": "score",
        "mean_return": "return",
        "mean_length": "length",
        "win_rate": "won",
    }
    return {name: float(episodes[field].mean(dtype=np.float64)) for name, field in fields.items()}


class RecentEpisodes:
    """Those since the last reading, made up to `at_least` with earlier ones."""

    def __init__(self, seats: Sequence[str] = ("first",), at_least: int = 100) -> None:
        self._seats, self._at_least = seats, at_least
        self._earlier = np.empty(0, episode_type(len(seats)))
        self._new: list[Array] = []

    def add(self, episodes: Array) -> None:
        self._new.append(episodes)

    def read(self) -> dict[str, float]:
        """Their averages; nothing until an episode has ended."""
        known = np.concatenate([self._earlier, *self._new])
        recent = known[-max(self._at_least, len(known) - len(self._earlier)) :]
        self._earlier, self._new = recent[-self._at_least :], []
        if not len(recent):
            return {}
        returns = recent["returns"].mean(axis=0, dtype=np.float64).tolist()
        named = zip(self._seats, returns, strict=True) if len(returns) > 1 else ()
        return averages(recent) | {f"{name}/mean_return": value for name, value in named}
