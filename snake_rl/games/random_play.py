"""Uniformly random legal moves: for openings, playouts and the random opponent."""

import numpy as np

from snake_rl.arrays import Bools, Floats, Ints
from snake_rl.compiled import kernel
from snake_rl.games.game import ENDING, Game, States


@kernel
def _choose(legal: Bools, uniform: Floats, action: Ints) -> None:
    for game in range(len(legal)):
        moves, count = legal[game], 0
        for move in range(len(moves)):
            count += moves[move]
        skip, move = int(np.float64(uniform[game]) * count), -1
        while skip >= 0:
            move += 1
            skip -= moves[move]
        action[game] = move


def random_moves(legal: Bools, random: np.random.Generator) -> Ints:
    action = np.empty(len(legal), np.int32)
    _choose(legal, random.random(len(legal), np.float32), action)
    return action


def open_randomly(game: Game, states: States, moves: Ints, random: np.random.Generator) -> Ints:
    """Make `moves` [games] random moves in each row, leaving out any that would end the game.

    Returns them as [turns, games], with -1 where none was made.
    """
    played = np.full((moves.max(initial=0), len(states)), -1, np.int32)
    for made in range(len(played)):
        (games,) = (moves > made).nonzero()
        after = states[games]
        game.move(after, action := random_moves(game.look(after)[1], random))
        goes_on = after[:, ENDING] == 0
        states[games[goes_on]] = after[goes_on]
        played[made, games[goes_on]] = action[goes_on]
    return played


def play_out(game: Game, states: States, random: np.random.Generator) -> Floats:
    """The total reward [games, seats] of random play from each row to its end."""
    total = np.zeros((len(states), game.spec.seats), np.float32)
    games, states = np.arange(len(states)), states.copy()
    while len(games):
        observation, legal = game.look(states)
        reward, gained = np.zeros((2, len(games), game.spec.seats), np.float32)
        for _ in range(6):  # dropping finished games at every move costs more than it saves
            game.step(states, random_moves(legal, random), reward)
            gained += reward
            game.observe(states, observation, legal)
        total[games] += gained
        goes_on = states[:, ENDING] == 0
        games, states = games[goes_on], states[goes_on]
    return total
