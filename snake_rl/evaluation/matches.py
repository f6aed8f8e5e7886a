"""Matches: a player in one seat, and an opponent in the others."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from snake_rl.arrays import Array
from snake_rl.envs.table import Player
from snake_rl.evaluation.limits import require_within
from snake_rl.evaluation.play import Record, play
from snake_rl.evaluation.statistics import wilson_interval
from snake_rl.games.game import Environment


def opening_of(env: Environment, wanted: int | None) -> int:
    """By default, enough random moves to vary a match, and few enough to leave most games open."""
    if wanted is not None:
        return require_within("opening", wanted, 0, 1024)
    _, rows, columns = env.spec.planes
    return max(1, min(4, rows * columns // 9)) if env.kind == "board" else 0


def match(
    env: Environment,
    player: Player,
    opponent: Player,
    games: int,
    random: np.random.Generator,
    opening: int | None = None,
    seats: Sequence[int] | None = None,
    record: Record | None = None,
) -> dict[str, Any]:
    """How `player` does. Each opening, of that many random moves, is played from each seat.

    It wins a game if its return is above every other seat's.
    """
    opening = opening_of(env, opening)
    seats = seats or range(env.spec.seats)
    results = play(env, player, games, random, opponent, seats, opening, record)
    returns, own = results.episodes["returns"], results.seat[:, None] == np.arange(env.spec.seats)
    mine, lead = returns[own], returns[own] - returns.max(axis=1, where=~own, initial=-np.inf)
    by_seat = {
        env.spec.seat_names[seat]: _tally(mine[own[:, seat]], lead[own[:, seat]])
        for seat in seats[:games]
    }
    return _tally(mine, lead) | {"opening": opening, "seats": by_seat}


def _tally(returns: Array, lead: Array) -> dict[str, Any]:
    games, wins, draws = len(lead), int(np.sum(lead > 0)), int(np.sum(lead == 0))
    return {
        "episodes": games,
        "wins": wins,
        "draws": draws,
        "losses": games - wins - draws,
        "score": (wins + draws / 2) / games,
        "score_interval": wilson_interval(wins + draws / 2, games),
        "win_rate": wins / games,
        "win_rate_interval": wilson_interval(wins, games),
        "mean_return": float(returns.mean(dtype=np.float64)),
    }
