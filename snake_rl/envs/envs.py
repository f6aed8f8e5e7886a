"""A batch of games that steps and restarts itself."""

from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import Array, Bools, Bytes, Floats, Ints, State
from snake_rl.games.game import ENDING, SEAT, Ending, Game
from snake_rl.games.random_play import open_randomly

# One finished episode. The return is the first seat's.
EPISODE = np.dtype([("return", "f4"), ("length", "i4"), ("score", "i4"), ("won", "?")])


@dataclass(frozen=True)
class Finished:
    """The episodes that one step ended, as they were before the restart."""

    games: Ints  # [ended] places in the batch
    episodes: Array  # [ended] of EPISODE
    observation: Bytes  # [ended, *shape]
    legal: Bools  # [ended, actions]


class Envs:
    def __init__(
        self, game: Game, count: int, random: np.random.Generator, opening: int = 0
    ) -> None:
        """Each episode starts with 0 to `opening` random moves, which are not its steps."""
        self._random, self._opening = random, opening
        self.game = game
        self.spec = game.spec
        self.states = game.new_states(count, random)
        self._return = np.zeros(count, np.float32)
        self._started = np.zeros(count, np.int64)
        self._time = 0
        self._open(np.ones(count, np.bool_))

    def __len__(self) -> int:
        return len(self.states)

    def observe(self, observation: Bytes, legal: Bools, seat: Ints) -> None:
        self.game.observe(self.states, observation, legal)
        seat[:] = self.states[:, SEAT]

    def step(self, action: Ints, reward: Floats, ending: Ints) -> Finished | None:
        """Fill `reward` [games, seats] and `ending` [games], and restart the games that ended."""
        self.game.step(self.states, action, reward)
        ending[:] = self.states[:, ENDING]
        self._return += reward[:, 0]
        self._time += 1
        (games,) = ending.nonzero()
        if not len(games):
            return None
        last = self.states[games]
        episodes = np.empty(len(games), EPISODE)
        episodes["return"] = self._return[games]
        episodes["length"] = self._time - self._started[games]
        episodes["score"] = self.game.score(last)
        episodes["won"] = self.game.won(last)
        self._return[games] = 0
        self._started[games] = self._time
        self.game.reset(self.states, ended := ending != Ending.NONE.value)
        self._open(ended)
        return Finished(games, episodes, *self.game.look(last))

    def _open(self, which: Bools) -> None:
        if self._opening:
            moves = self._random.integers(self._opening + 1, size=len(which)) * which
            open_randomly(self.game, self.states, moves, self._random)

    def keep(self, which: Bools) -> None:
        """Drop the other games from the batch."""
        self.states = self.states[which]
        self._return, self._started = self._return[which], self._started[which]

    def state(self) -> State:
        return {
            "states": self.states.copy(),
            "return": self._return.copy(),
            "length": self._time - self._started,
        }

    def restore(self, state: State) -> None:
        self.states[:] = state["states"]
        self._return[:] = state["return"]
        self._started[:] = self._time - state["length"]
