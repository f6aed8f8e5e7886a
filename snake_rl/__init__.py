"""Reinforcement-learning experiments on Ray. Importing this loads neither torch nor Ray."""

import os
from typing import TYPE_CHECKING, Any

import gymnasium

from snake_rl.errors import InputError, TrainingError

if TYPE_CHECKING:
    from snake_rl.evaluation.agent import Agent
    from snake_rl.faces.pettingzoo_face import BoardEnv
    from snake_rl.games.game import Game
    from snake_rl.runs.run import Run

__all__ = [
    "InputError",
    "TrainingError",
    "check_game",
    "load",
    "pettingzoo_env",
    "register_rllib",
    "train",
]

for _id, _game in {"Snake-v0": "snake", "SnakeClassic-v0": "snake_classic"}.items():
    gymnasium.register(
        f"snake_rl/{_id}",
        entry_point="snake_rl.faces.gymnasium_faces:GameEnv",
        vector_entry_point="snake_rl.faces.gymnasium_faces:GameVectorEnv",
        kwargs={"game": _game},
        order_enforce=False,  # it checks for itself, and each wrapper costs time at every step
        disable_env_checker=True,
    )


def train(*overrides: str) -> Run:
    """Run one experiment, given the arguments of `python -m snake_rl.launch`.

    Raises `InputError` before anything starts, and `TrainingError` if the run fails. Ctrl-C saves
    a checkpoint and then raises `KeyboardInterrupt`.
    """
    from snake_rl.driver import drive
    from snake_rl.job import job_for

    return drive(job_for(overrides))


def load(path: str | os.PathLike[str] | Run, device: str = "cpu") -> Agent:
    """The agent in a checkpoint file, or in the latest checkpoint of a run folder."""
    from snake_rl.runs.run import open_checkpoint

    checkpoint = open_checkpoint(path)

    from snake_rl.evaluation.agent import Agent

    return Agent(checkpoint, device)


def pettingzoo_env(game: str, render_mode: str | None = None, **settings: Any) -> BoardEnv:
    """A board game, by its name and settings in `env`, as a PettingZoo environment."""
    from snake_rl.config.registry import make_game
    from snake_rl.faces.pettingzoo_face import BoardEnv

    return BoardEnv(make_game(game, **settings), render_mode)


def register_rllib() -> None:
    """Make each game known to RLlib as `snake_rl/NAME`. Its `env_config` holds `env` settings."""
    from snake_rl.faces.rllib_faces import register

    register()


def check_game(game: Game) -> None:
    """Test a game against the Game contract. Raises AssertionError, naming what it breaks."""
    from snake_rl.games import conformance

    conformance.check_game(game)
