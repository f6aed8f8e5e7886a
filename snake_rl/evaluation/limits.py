"""Checks of the numbers that every kind of evaluation takes."""

import numbers

import numpy as np

from snake_rl.errors import InputError
from snake_rl.games.game import Environment, Game

MOST_EPISODES = 10_000_000


def require_within(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InputError(f"{name}={value}: use {least} to {most}.")
    return int(value)


def require_game(env: Environment, purpose: str) -> Game:
    if not isinstance(env, Game):
        raise InputError(
            f"{purpose} needs a Game, whose positions can be copied. "
            f"Those of a {type(env).__name__} environment cannot."
        )
    return env


def evaluation_stream(seed: int) -> np.random.Generator:
    """The spawn key keeps its games apart from those of a training run with the same seed."""
    if seed < 0:
        raise InputError(f"seed={seed}: use 0 or more.")
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[0xE7A1]))
