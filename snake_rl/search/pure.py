"""Pure MCTS: UCT with one random playout a simulation, no network and no proofs."""

import math

import numpy as np

from snake_rl.arrays import Bytes, Floats, Ints
from snake_rl.games.game import SEAT, Game, States
from snake_rl.games.random_play import play_out
from snake_rl.search.simulate import Roots, free_schedule, simulate
from snake_rl.search.tree import UCT, Rule

EXPLORATION = math.sqrt(2)  # in mean + c √(ln N / n), with results from -1 to 1
_RULE = Rule(UCT, EXPLORATION, 0.0, 0.0, discount=1.0, proves=False, has_winner=True)


def pure_mcts(
    game: Game, states: States, playouts: int, random: np.random.Generator, width: int = 1
) -> Ints:
    """The most visited move in each game. A `width` above 1 is faster for few games, but weaker."""

    def guess(states: States, observation: Bytes) -> tuple[Floats, Floats]:
        order = random.random((len(states), game.spec.actions), np.float32)  # of trying the moves
        return order, play_out(game, states, random)[np.arange(len(states)), states[:, SEAT]]

    observation, legal = game.look(states)
    roots = Roots(states, legal, *guess(states, observation), *free_schedule(len(states), playouts))
    moves = simulate(game, guess, roots, _RULE, width, random)
    action: Ints = (moves["visits"] + moves["value"] / 4).argmax(axis=1).astype(np.int32)
    return action
