"""Who can hold a seat: chance, pure MCTS, or a network with or without search."""

import re

import numpy as np

from snake_rl.arrays import Ints
from snake_rl.config.schema import Config
from snake_rl.envs.table import Player, Turn
from snake_rl.evaluation.limits import require_game, require_within
from snake_rl.games.game import Environment, Game
from snake_rl.games.random_play import random_moves
from snake_rl.networks.predictor import Predictor
from snake_rl.search.pure import pure_mcts
from snake_rl.search.search import Search
from snake_rl.search.simulate import MOST_SIMULATIONS


def random_player(turn: Turn, random: np.random.Generator) -> Ints:
    return random_moves(turn.legal, random)


def mcts_player(game: Game, playouts: int, width: int = 1) -> Player:
    return lambda turn, random: pure_mcts(game, turn.rows, playouts, random, width)


def network_player(config: Config, predictor: Predictor, simulations: int) -> Player:
    """Its weights must not change while it is in use, since a search remembers its outputs."""
    if not simulations:
        behaviour = config.algo.behaviour(config.env, predictor)
        return lambda turn, random: behaviour.greedy(turn)
    game = require_game(config.env, "search")
    search = Search(game, predictor, config.algo.guidance(game.spec))
    return lambda turn, random: search.best(turn.rows, simulations, random).action


def built_in_player(name: str, env: Environment) -> Player | None:
    """For `random` and `mcts:PLAYOUTS`."""
    if name.lower() == "random":
        return random_player
    if found := re.fullmatch("mcts:([0-9]{1,12})", name.lower()):
        playouts = require_within("playouts", int(found[1]), 1, MOST_SIMULATIONS)
        return mcts_player(require_game(env, "pure MCTS"), playouts)
    return None
