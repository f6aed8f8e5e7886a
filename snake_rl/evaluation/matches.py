"""Matches between two players of a game for two."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from snake_rl.arrays import Array, Ints
from snake_rl.evaluation.limits import AT_ONCE, MOST_EPISODES, require_within
from snake_rl.evaluation.statistics import wilson_interval
from snake_rl.games.game import ENDING, SEAT, Game, States
from snake_rl.games.random_play import open_randomly

type Player = Callable[[States, np.random.Generator], Ints]  # a move for each unfinished game

SEATS = ("first", "second")


def usual_opening(game: Game) -> int:
    """Enough random moves to vary the games, and few enough to leave most of them open."""
    _, rows, columns = game.spec.planes
    return max(1, min(4, rows * columns // 9))


def match(
    game: Game,
    player: Player,
    opponent: Player,
    games: int,
    random: np.random.Generator,
    opening: int | None = None,
    seats: Sequence[int] = (0, 1),
) -> dict[str, Any]:
    """How `player` does. Each opening, of that many random moves, is played from each seat."""
    require_within("episodes", games, 1, MOST_EPISODES)
    opening = (
        usual_opening(game) if opening is None else require_within("opening", opening, 0, 1024)
    )
    seat = np.resize(seats, games)
    results = []
    for first in range(0, games, AT_ONCE):
        mine = seat[first : first + AT_ONCE]
        states = game.new_states(len(mine[:: len(seats)]), random)
        open_randomly(game, states, np.full(len(states), opening), random)
        states = states.repeat(len(seats), axis=0)[: len(mine)]
        results.append(_play(game, states, mine, player, opponent, random))
    result = np.concatenate(results)
    by_seat = {SEATS[each]: _tally(result[seat == each]) for each in seats[:games]}
    return _tally(result) | {"opening": opening, "seats": by_seat}


def _play(
    game: Game,
    states: States,
    seat: Ints,
    player: Player,
    opponent: Player,
    random: np.random.Generator,
) -> Array:
    """The return of the player, who holds `seat`, in each game."""
    result = np.zeros(len(states))
    while not states[:, ENDING].all():
        for mover, holds in ((player, seat), (opponent, 1 - seat)):
            (due,) = ((states[:, SEAT] == holds) & (states[:, ENDING] == 0)).nonzero()
            if len(due):
                rows = states[due]
                result[due] += game.move(rows, mover(rows, random))[np.arange(len(due)), seat[due]]
                states[due] = rows
    return result


def _tally(result: Array) -> dict[str, Any]:
    games, wins, draws = len(result), int(np.sum(result > 0)), int(np.sum(result == 0))
    return {
        "episodes": games,
        "wins": wins,
        "draws": draws,
        "losses": games - wins - draws,
        "score": (wins + draws / 2) / games,
        "score_interval": wilson_interval(wins + draws / 2, games),
        "win_rate": wins / games,
        "win_rate_interval": wilson_interval(wins, games),
        "mean_return": float(result.mean()),
    }
