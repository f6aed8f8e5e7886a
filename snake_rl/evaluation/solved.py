"""The error rate on a file of solved positions. docs/evaluating.md has the format."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from snake_rl.arrays import Array, Ints
from snake_rl.errors import InputError
from snake_rl.games.game import Game, States
from snake_rl.games.move_lists import positions_after
from snake_rl.runs.files import text_of

MOST_BYTES = 100_000_000


@dataclass(frozen=True)
class Solved:
    states: States
    scores: Array  # [positions, actions]; NaN for an illegal move
    sets: Array  # [positions] of names

    def errors(self, action: Ints) -> dict[str, Any]:
        """A move is an error if it turns a win into less, or a draw into a loss."""
        results = np.sign(self.scores)
        wrong = results[np.arange(len(action)), action] < np.nanmax(results, axis=1)
        names, member = np.unique(self.sets, return_inverse=True)
        rates = np.bincount(member, wrong) / np.bincount(member)
        return {
            "positions": len(wrong),
            "errors": int(wrong.sum()),
            "error_rate": float(rates.mean()),
            "sets": dict(zip(names.tolist(), rates.tolist(), strict=True)),
        }


def read_solved(path: Path, game: Game) -> Solved:
    rows = _rows(path)
    if len(rows) < 2:
        raise InputError(f"{path} holds no positions: it needs a header and at least one row.")
    header = [name.lower() for name in rows.pop(min(rows))]
    columns = [f"s{move + 1}" for move in range(game.spec.actions)]
    for name in ("moves", *columns):
        if (count := header.count(name)) != 1:
            raise InputError(
                f"{path} has {count or 'no'} columns named {name}. Its header needs moves "
                f"and s1 to {columns[-1]}, separated by tabs."
            )
    if (extra := f"s{len(columns) + 1}") in header:
        raise InputError(f"{path} has a column {extra}, but this game has {len(columns)} moves.")

    places = [f"{path}, line {line}" for line in rows]
    games, scores, sets = [], [], []
    for place, cells in zip(places, rows.values(), strict=True):
        if any(cells[len(header) :]):
            raise InputError(f"{place}: it has more cells than the header.")
        row = dict(zip(header, cells, strict=False))  # editors trim the tabs of empty last cells
        games.append(_moves(row.get("moves", ""), len(columns), place))
        scores.append([_score(row, name, place) for name in columns])
        sets.append(row.get("set", "all"))
        stated = _score(row, "score", place)
        best = max((score for score in scores[-1] if not np.isnan(score)), default=stated)
        if not np.isnan(stated) and stated != best:
            raise InputError(f"{place}: score is {stated:g}, but the best move has {best:g}.")
    solved = Solved(
        positions_after(game, games, places.__getitem__, first=1), np.array(scores), np.array(sets)
    )
    legal = game.look(solved.states)[1]
    for index, move in np.argwhere(legal == np.isnan(solved.scores))[:1]:
        problem = "empty, but that move is legal" if legal[index, move] else "for an illegal move"
        raise InputError(f"{places[index]}: s{move + 1} is {problem}.")
    return solved


def _rows(path: Path) -> dict[int, list[str]]:
    """The cells of each row that has any, by line number."""
    reader = csv.reader(io.StringIO(text_of(path, MOST_BYTES)), delimiter="\t", strict=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}.") from None
    return {line: cells for line, cells in rows if any(cells)}


def _moves(text: str, actions: int, place: str) -> list[int]:
    words = list("".join(text.split())) if actions <= 9 else text.split()
    if not all(re.fullmatch("[0-9]{1,6}", word) for word in words):
        form = "digits" if actions <= 9 else "numbers with spaces between"
        raise InputError(f"{place}: moves is {text[:60]!r}; write {form}, counting from 1.")
    return [int(word) for word in words]


def _score(row: dict[str, str], name: str, place: str) -> float:
    text = row.get(name, "")
    if text and not re.fullmatch(r"[+-]?[0-9]{1,9}(\.[0-9]*)?", text):
        raise InputError(f"{place}: {name} is {text[:60]!r}, which is not a number.")
    return float(text or "nan")
