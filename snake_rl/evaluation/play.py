"""Playing games to their ends, outside training."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import Array, Ints
from snake_rl.envs.episodes import episodes_of
from snake_rl.envs.outside import open_table
from snake_rl.envs.table import SEEDS, GameTable, Player, Table
from snake_rl.evaluation.limits import MOST_EPISODES, require_game, require_within
from snake_rl.games.game import Environment, Game
from snake_rl.games.random_play import open_randomly
from snake_rl.runs.recordings import Recorded

type Record = Callable[[Recorded], None]

_GAMES_AT_ONCE, _OUTSIDE_AT_ONCE = 2048, 64


@dataclass(frozen=True)
class Results:
    episodes: Array  # of `episode_type`
    ending: Ints
    seat: Ints  # the player's


def play(
    env: Environment,
    player: Player,
    games: int,
    random: np.random.Generator,
    opponent: Player | None = None,
    seats: Sequence[int] = (0,),
    opening: int = 0,
    record: Record | None = None,
) -> Results:
    """`player` takes each of `seats` in turn, in games with the same seed and the same `opening`
    random moves. `opponent` holds the others.

    Each game plays exactly one episode: counting the first to finish would favour short ones.
    """
    require_within("episodes", games, 1, MOST_EPISODES)
    at_once = (_GAMES_AT_ONCE if isinstance(env, Game) else _OUTSIDE_AT_ONCE) // len(seats)
    seat, episodes, endings = np.resize(seats, games), [], []
    for first in range(0, games, at_once * len(seats)):
        mine = seat[first : first + at_once * len(seats)]
        seeds = random.integers(SEEDS, size=len(mine[:: len(seats)]))
        deal = np.arange(len(mine)) // len(seats)
        opened = openings(env, seeds, opening, random)[:, deal]
        returns = np.zeros((len(mine), env.spec.seats), np.float32)
        length, log = np.zeros(len(mine), np.int64), []
        with closing(open_table(env, seeds[deal])) as table:
            for due, action in moves_to_make(table, opened, mine, player, opponent, random):
                returns[due] += table.move(due, action)
                length[due] += 1
                log += [(due, action)] if record else []
            ended = episodes_of(returns, length)
            ended["score"], ended["won"] = table.outcome(np.arange(len(mine)), returns)
            episodes.append(ended)
            endings.append(table.ending.copy())
        if record:
            place, made = map(np.concatenate, zip(*log, strict=True))
            lists = np.split(made[place.argsort(kind="stable")], length.cumsum()[:-1])
            for game, moves in enumerate(lists):
                seed, skipped = int(seeds[deal[game]]), int(np.sum(opened[:, game] >= 0))
                score = float(ended["score"][game])
                record(
                    Recorded(
                        seed=seed,
                        moves=moves.tolist(),
                        seats=[int(mine[game])],
                        opening=skipped,
                        score=score,
                    )
                )
    return Results(np.concatenate(episodes), np.concatenate(endings), seat)


def openings(env: Environment, seeds: Ints, moves: int, random: np.random.Generator) -> Ints:
    """As `open_randomly` gives them."""
    if not moves:
        return np.empty((0, len(seeds)), np.int32)
    game = require_game(env, "a random opening")
    return open_randomly(game, GameTable(game, seeds).states, np.full(len(seeds), moves), random)


def moves_to_make(
    table: Table,
    opened: Ints,
    mine: Ints,
    player: Player,
    opponent: Player | None,
    random: np.random.Generator,
) -> Iterator[tuple[Ints, Ints]]:
    """Games and a move for each, which the caller makes before it asks for more."""
    for action in opened:
        (due,) = (action >= 0).nonzero()
        yield due, action[due]
    while not table.ending.all():
        for mover, is_player in ((player, True), (opponent, False)):
            (due,) = (((table.seat == mine) == is_player) & (table.ending == 0)).nonzero()
            if len(due):
                assert mover, "a game for several needs an opponent"
                yield due, mover(table.turn(due), random)
