"""Games in progress, whatever their source, and the players who move in them."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from snake_rl.arrays import Array, Bools, Bytes, Floats, Ints, State
from snake_rl.games.game import ENDING, RANDOM, SEAT, Game, States

SEEDS = 2**31  # a game's seed is below this, which every library takes


class Turn(NamedTuple):
    """What the seats to move have before them."""

    observation: Array  # [games, *shape]
    legal: Bools  # [games, actions]
    seat: Ints  # [games]
    states: States | None = None  # a Game's rows, which search needs

    @staticmethod
    def of(game: Game, states: States) -> Turn:
        return Turn(*game.look(states), states[:, SEAT], states)

    @property
    def rows(self) -> States:
        assert self.states is not None, "only a Game can be searched"
        return self.states


type Player = Callable[[Turn, np.random.Generator], Ints]  # a move for each game


class Table(Protocol):
    """A game for each seed that it was opened with. `games` is a list of places among them."""

    @property
    def states(self) -> States | None: ...

    @property
    def seat(self) -> Ints:
        """To move, in every game."""

    @property
    def ending(self) -> Ints:
        """Of every game."""

    def observe(self, observation: Array, legal: Bools) -> None:
        """`turn` for every game, into these arrays."""

    def step(self, action: Ints, reward: Floats) -> None:
        """`move` in every game, into this array."""

    def turn(self, games: Ints) -> Turn: ...

    def move(self, games: Ints, action: Ints) -> Floats:
        """Returns the rewards [games, seats]. The games must be unfinished."""

    def outcome(self, games: Ints, returns: Floats) -> tuple[Array, Bools]:
        """The first seat's score, and whether it won. `returns`: [games, seats]."""

    def picture(self, game: int) -> Bytes:
        """[height, width, 3]"""

    def reset(self, games: Ints) -> None: ...

    def state(self) -> State:
        """Empty, if the games cannot be saved."""

    def restore(self, state: State) -> None: ...

    def close(self) -> None: ...


class GameTable:
    def __init__(self, game: Game, seeds: Ints) -> None:
        self._game = game
        self.states = np.zeros((len(seeds), game.state_size), np.int16)
        self.states[:, RANDOM:ENDING] = seeds.astype(">u8")[:, None].view(">i2")
        self.seat, self.ending = self.states[:, SEAT], self.states[:, ENDING]
        self.reset(np.arange(len(seeds)))

    def observe(self, observation: Array, legal: Bools) -> None:
        self._game.observe(self.states, observation, legal)

    def step(self, action: Ints, reward: Floats) -> None:
        self._game.step(self.states, action, reward)

    def turn(self, games: Ints) -> Turn:
        return Turn.of(self._game, self.states.take(games, axis=0))

    def move(self, games: Ints, action: Ints) -> Floats:
        rows = self.states.take(games, axis=0)
        reward = self._game.move(rows, action)
        self.states[games] = rows
        return reward

    def outcome(self, games: Ints, returns: Floats) -> tuple[Array, Bools]:
        rows = self.states.take(games, axis=0)
        return self._game.score(rows), self._game.won(rows)

    def picture(self, game: int) -> Bytes:
        return self._game.picture(self.states[game])

    def reset(self, games: Ints) -> None:
        which = np.zeros(len(self.states), np.bool_)
        which[games] = True
        self._game.reset(self.states, which)

    def state(self) -> State:
        return {"states": self.states.copy()}

    def restore(self, state: State) -> None:
        self.states[:] = state["states"]

    def close(self) -> None:
        pass
