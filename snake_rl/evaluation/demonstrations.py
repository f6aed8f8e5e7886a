"""Recorded games, played again to give the steps that DQN learns from."""

from contextlib import closing
from itertools import batched
from pathlib import Path

import numpy as np

from snake_rl.arrays import Array, Ints
from snake_rl.buffers.rollout import Rollout
from snake_rl.envs.outside import open_table
from snake_rl.envs.table import Table, Turn
from snake_rl.errors import InputError
from snake_rl.games.game import Ending, Environment, Game
from snake_rl.runs.recordings import Recorded, read_recordings

_MOST_BYTES = 4e9  # of observations


def read_demonstrations(path: Path, env: Environment) -> Rollout:
    """As one game after another, with the moves of the seats that demonstrate as its steps."""
    games = read_recordings(path, env)
    size = sum(len(game.moves) for game in games.values()) * env.spec.observation_bytes
    if size > _MOST_BYTES:
        raise InputError(
            f"the observations of {path} would take {size / 1e9:.1f} GB, and the limit is "
            f"{_MOST_BYTES / 1e9:.0f} GB. Use fewer games."
        )
    parts = []
    for lines in batched(games, 1024 if isinstance(env, Game) else 64, strict=False):
        places = [f"{path}, line {line}" for line in lines]
        parts += _replayed(env, [games[line] for line in lines], places)
    if not parts:
        raise InputError(f"{path} has no move to learn from: see its seats and opening.")
    whole = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    cuts = {name: whole.pop(name) for name in ("cut_observation", "cut_legal", "cut_seat")}
    for name in ("observation", "legal", "seat"):  # where play would go on
        whole[name] = np.concatenate([whole[name], whole[name][:1]])
    lane = {name: array[:, None] for name, array in whole.items()}
    cut_at = np.argwhere(lane["ending"] == Ending.TRUNCATED.value)
    return Rollout(**lane, **cuts, extras={}, cut_at=cut_at, version=0)  # type: ignore[arg-type]


def _replayed(env: Environment, games: list[Recorded], places: list[str]) -> list[dict[str, Array]]:
    spec, lengths = env.spec, np.array([len(game.moves) for game in games])
    firsts, action = (
        lengths.cumsum() - lengths,
        np.concatenate([g.moves for g in games], dtype="i4"),
    )
    seen = Turn(
        np.empty((len(action), *spec.observation_shape), spec.dtype),
        np.empty((len(action), spec.actions), np.bool_),
        np.empty(len(action), np.int8),
    )
    reward = np.empty((len(action), spec.seats), np.float32)
    with closing(open_table(env, np.array([game.seed for game in games]))) as table:
        for move in range(lengths.max()):
            (due,) = (lengths > move).nonzero()
            rows = firsts[due] + move
            turn = _checked_turn(table, due, action[rows], move, places)
            seen.observation[rows], seen.legal[rows], seen.seat[rows], _ = turn
            reward[rows] = table.move(due, action[rows])
        every = np.arange(len(games))
        last, ending = table.turn(every), table.ending.copy()
        scores, _ = table.outcome(every, np.add.reduceat(reward, firsts))

    parts = []
    for index, (game, place) in enumerate(zip(games, places, strict=True)):
        if game.score is not None and not np.isclose(game.score, scores[index], rtol=1e-3):
            raise InputError(
                f"{place}: score is {game.score:g}, but its moves give {scores[index]:g}."
            )
        if max(game.seats or [0]) >= spec.seats:
            raise InputError(f"{place}: seats are from 0 to {spec.seats - 1}.")
        end = firsts[index] + lengths[index]
        rows = np.arange(firsts[index] + game.opening, end)
        rows = rows if game.seats is None else rows[np.isin(seen.seat[rows], game.seats)]
        if not len(rows):
            continue
        endings = np.zeros(len(rows), np.int8)
        endings[-1] = ending[index] or Ending.TRUNCATED  # the player stopped
        cut = slice(index, index + int(endings[-1] == Ending.TRUNCATED))
        parts.append(
            {
                "observation": seen.observation[rows],
                "legal": seen.legal[rows],
                "seat": seen.seat[rows],
                "action": action[rows],
                "reward": np.add.reduceat(reward[:end], rows),
                "ending": endings,
                "cut_observation": last.observation[cut],
                "cut_legal": last.legal[cut],
                "cut_seat": last.seat[cut],
            }
        )
    return parts


def _checked_turn(table: Table, due: Ints, action: Ints, move: int, places: list[str]) -> Turn:
    turn = table.turn(due)
    actions = turn.legal.shape[1]
    problems = {
        "comes after the game has finished": table.ending[due] != 0,
        f"is not from 0 to {actions - 1}": action >= actions,
        "is illegal": ~turn.legal[np.arange(len(due)), action % actions],
    }
    for problem, found in problems.items():
        if found.any():
            index = found.argmax()
            raise InputError(f"{places[due[index]]}: move {move + 1}, {action[index]}, {problem}.")
    return turn
