"""From the name that a user gives an opponent to a player."""

import re
from pathlib import Path

import snake_rl
from snake_rl.errors import InputError
from snake_rl.evaluation.limits import require_within
from snake_rl.evaluation.matches import Player
from snake_rl.evaluation.players import mcts_player, random_player
from snake_rl.games.game import Game
from snake_rl.search.simulate import MOST_SIMULATIONS


def named_opponent(name: str, game: Game, simulations: int, device: str) -> Player:
    """`random`, `mcts:PLAYOUTS`, or a run or checkpoint, which searches with `simulations`."""
    if name.lower() == "random":
        return random_player(game)
    if found := re.fullmatch("mcts:([0-9]{1,12})", name.lower()):
        return mcts_player(game, require_within("playouts", int(found[1]), 1, MOST_SIMULATIONS))
    if not Path(name).expanduser().exists():
        raise InputError(
            f"--opponent {name}: use random, mcts:PLAYOUTS, or a run folder or checkpoint."
        )
    other = snake_rl.load(name, device)
    if (type(other.game), other.game.model_dump()) != (type(game), game.model_dump()):
        raise InputError(f"{name} plays {other.game!r}, not {game!r}.")
    return other.player(simulations)
