"""Who can sit at a match: chance, pure MCTS, or a network with or without search."""

from snake_rl.evaluation.matches import Player
from snake_rl.games.game import Game
from snake_rl.games.random_play import random_moves
from snake_rl.search.pure import pure_mcts
from snake_rl.search.search import Search


def random_player(game: Game) -> Player:
    return lambda states, random: random_moves(game.look(states)[1], random)


def mcts_player(game: Game, playouts: int, width: int = 1) -> Player:
    return lambda states, random: pure_mcts(game, states, playouts, random, width)


def searching_player(search: Search, simulations: int) -> Player:
    return lambda states, random: search.best(states, simulations, random).action
