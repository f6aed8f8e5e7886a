"""A saved run as an opponent."""

from dataclasses import replace
from pathlib import Path

from snake_rl.config.plain import differences
from snake_rl.errors import InputError
from snake_rl.games.game import Environment
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runs.run import open_checkpoint


def saved_opponent(name: str, env: Environment) -> Checkpoint:
    """Its config and weights alone."""
    if not Path(name).expanduser().exists():
        raise InputError(
            f"the opponent {name}: use random, mcts:PLAYOUTS, or a run folder or checkpoint."
        )
    rival = open_checkpoint(name)
    other = rival.config.env
    if type(other) is not type(env) or differences(env, other.model_dump()):
        raise InputError(f"{name} plays {other!r}, not {env!r}.")
    return replace(rival, state={})
