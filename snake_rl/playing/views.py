"""What the page needs to draw a game."""

from typing import Any

from snake_rl.games.board import BoardGame
from snake_rl.games.game import Game, Row
from snake_rl.games.snake_rules import SnakeRules


def layout_of(game: Game) -> dict[str, Any]:
    """What no move changes. A game that the page cannot draw is shown as its own text."""
    common = {"seats": game.spec.seats, "actions": game.spec.actions, "pass": game.pass_move}
    if isinstance(game, SnakeRules):
        return common | {"kind": "snake", "size": game.size}
    return common | {"kind": "board" if _on_a_grid(game) else "text", "falls": _falls(game)}


def view_of(game: Game, state: Row, last: int | None) -> dict[str, Any]:
    if isinstance(game, SnakeRules):
        body = game.body(state).tolist()
        return {"body": body, "food": game.food(state), "directions": game.directions(state)}
    if not (isinstance(game, BoardGame) and _on_a_grid(game)):
        return {"text": game.text(state)}
    stones = game.stones(state)
    if last is not None and _falls(game):
        last += stones.shape[1] * int(stones[:, last].nonzero()[0][0])
    return {"stones": stones.tolist(), "last": last}


def _falls(game: Game) -> bool:
    return getattr(game, "stones_fall", False)


def _on_a_grid(game: Game) -> bool:
    """Its moves are cells or columns."""
    _, rows, columns = game.spec.planes
    cells = game.spec.actions - (game.pass_move is not None)
    return isinstance(game, BoardGame) and (_falls(game) or cells == rows * columns)
