"""A batch of games that steps and restarts itself."""

from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import Array, Bools, Floats, Ints, State
from snake_rl.envs.episodes import episodes_of
from snake_rl.envs.outside import open_table
from snake_rl.envs.table import SEEDS, Player, Turn
from snake_rl.errors import TrainingError
from snake_rl.games.game import Environment, Game
from snake_rl.games.random_play import open_randomly

_MOST_DEALS = 1000


@dataclass(frozen=True)
class Opponent:
    player: Player
    seats: tuple[int, ...]  # that it holds, from one game of the batch to the next


@dataclass(frozen=True)
class Finished:
    """The episodes that one step ended, as they were before the restart."""

    games: Ints  # [ended] places in the batch
    episodes: Array  # [ended] of `episode_type`
    last: Turn


class Envs:
    """An opponent's moves are part of the step before them. Like the 0 to `opening` random moves
    that start an episode, they are not its steps."""

    def __init__(
        self,
        env: Environment,
        count: int,
        random: np.random.Generator,
        opening: int = 0,
        opponent: Opponent | None = None,
    ) -> None:
        self._env, self._random, self._opening, self._opponent = env, random, opening, opponent
        self.spec = env.spec
        self.table = open_table(env, random.integers(SEEDS, size=count))
        self._held = np.resize(opponent.seats if opponent else 1, count)
        self._returns = np.zeros((count, self.spec.seats), np.float32)
        self._started = np.zeros(count, np.int64)
        self._time = 0
        self._open(np.arange(count))

    def __len__(self) -> int:
        return len(self._returns)

    def observe(self, observation: Array, legal: Bools, seat: Ints) -> Turn:
        self.table.observe(observation, legal)
        seat[:] = self.table.seat
        return Turn(observation, legal, seat, self.table.states)

    def step(self, action: Ints, reward: Floats, ending: Ints) -> Finished | None:
        """Fill `reward` [games, seats] and `ending` [games], and restart the games that ended."""
        table = self.table
        table.step(action, reward)
        self._let_opponent_move(reward)
        ending[:] = table.ending
        self._returns += reward
        self._time += 1
        (games,) = ending.nonzero()
        if not len(games):
            return None
        returns = self._returns[games]
        episodes = episodes_of(returns, self._time - self._started[games])
        if self._opponent:
            own, other = returns[range(len(games)), [1 - self._held[games], self._held[games]]]
            episodes["return"], episodes["score"], episodes["won"] = own, own, own > other
        else:
            episodes["score"], episodes["won"] = table.outcome(games, returns)
        finished = Finished(games, episodes, table.turn(games))
        self._started[games] = self._time
        table.reset(games)
        self._open(games)
        return finished

    def _open(self, games: Ints) -> None:
        """Bring these new games to the learner's first move."""
        table = self.table
        for _ in range(_MOST_DEALS):
            self._returns[games] = 0
            if self._opening:
                assert isinstance(self._env, Game)
                assert table.states is not None
                moves = np.zeros(len(self), np.int64)
                moves[games] = self._random.integers(self._opening + 1, size=len(games))
                open_randomly(self._env, table.states, moves, self._random)
            self._let_opponent_move(self._returns)
            (games,) = table.ending.nonzero()
            if not len(games):
                return
            table.reset(games)
        raise TrainingError(f"{_MOST_DEALS} episodes in a row ended before the learner could move.")

    def _let_opponent_move(self, reward: Floats) -> None:
        table = self.table
        while self._opponent:
            (due,) = ((table.seat == self._held) & (table.ending == 0)).nonzero()
            if not len(due):
                break
            reward[due] += table.move(due, self._opponent.player(table.turn(due), self._random))

    def state(self) -> State:
        """Empty, if the games cannot be saved."""
        games = self.table.state()
        return games and games | {
            "return": self._returns.copy(),
            "length": self._time - self._started,
        }

    def restore(self, state: State) -> None:
        self.table.restore(state)
        self._returns[:] = state["return"]
        self._started[:] = self._time - state["length"]
