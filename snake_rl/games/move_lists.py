"""From the moves that a user lists to positions, with each move checked."""

from collections.abc import Callable, Sequence

import numpy as np

from snake_rl.errors import InputError
from snake_rl.games.game import ENDING, Game, States


def positions_after(
    game: Game, games: Sequence[Sequence[int]], name: Callable[[int], str], first: int = 0
) -> States:
    """The unfinished position that each list leads to. A forced pass may be left out before a move.

    `first` is the number of the lowest move, and `name` says where a list came from.
    """
    states = game.new_states(len(games), np.random.default_rng(0))
    lengths = np.array([len(moves) for moves in games], np.int64)

    def refuse(index: int, turn: int, problem: str) -> InputError:
        return InputError(f"{name(index)}: move {turn + 1}, {games[index][turn]}, {problem}.")

    for turn in range(lengths.max(initial=0)):
        playing = np.flatnonzero(lengths > turn).tolist()
        for index in playing:
            if not first <= games[index][turn] < first + game.spec.actions:
                raise refuse(index, turn, f"is not from {first} to {first + game.spec.actions - 1}")
        action = np.array([games[index][turn] - first for index in playing], np.int32)
        rows = states[playing]
        if game.pass_move is not None:
            implied = game.look(rows)[1][:, game.pass_move] & (action != game.pass_move)
            game.move(passed := rows[implied], np.full(implied.sum(), game.pass_move))
            rows[implied] = passed
        allowed = game.look(rows)[1][np.arange(len(rows)), action]
        if not allowed.all():
            raise refuse(playing[allowed.argmin()], turn, "is illegal")
        game.move(rows, action)
        if rows[:, ENDING].any():
            raise refuse(playing[rows[:, ENDING].argmax()], turn, "leaves the game finished")
        states[playing] = rows
    return states
