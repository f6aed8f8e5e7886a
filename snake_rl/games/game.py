"""The Game contract."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from snake_rl.arrays import Bools, Bytes, Floats, Ints
from snake_rl.games.symmetry import Symmetries
from snake_rl.settings import Settings

type States = NDArray[np.int16]  # [games, state_size]; copying a row copies the game
type Row = NDArray[np.int16]  # [state_size]

# Every row starts with these fields. A game's own start at `HEADER`.
RANDOM = 0  # 64 bits, over four fields
ENDING = 4
SEAT = 5  # the seat to move
HEADER = 6

NO_PLANES = (0, 0, 0)


class Ending(IntEnum):
    NONE = 0
    TERMINAL = 1  # the rules ended the episode: nothing follows
    TRUNCATED = 2  # a time limit did: the last observation still has a value


@dataclass(frozen=True)
class Spec:
    """What a network and a rollout need to know of a game."""

    observation_shape: tuple[int, ...]
    planes: tuple[int, int, int]  # [channel, row, column] that start the observation, or NO_PLANES
    actions: int
    seats: int
    line: int = 0  # the stones in a row that win, if any do; the first two planes are the seats'
    dtype: str = "uint8"  # of observations, where 255 stands for 1.0; or float32, outside a Game
    agents: tuple[str, ...] = ()  # the seats' own names, where they have any
    zero_sum: bool = True  # of two seats, one gains what the other loses
    alike: bool = True  # the seats have the same kind of observations and actions

    @property
    def seat_names(self) -> tuple[str, ...]:
        return self.agents or ("first", "second")[: self.seats]

    @property
    def observation_bytes(self) -> int:
        return math.prod(self.observation_shape) * np.dtype(self.dtype).itemsize


class Environment(Settings):
    """What `env` names: a Game, or an environment of another library."""

    # Settings that change the rewards alone, so that a recorded game is the same without them.
    reward_settings: ClassVar[tuple[str, ...]] = ()

    @property
    @abstractmethod
    def spec(self) -> Spec: ...

    @property
    @abstractmethod
    def kind(self) -> str:
        """Chooses among the files in `conf/tuned/kind/`."""


class Game(Environment):
    """Rules for a batch of games. The fields are the settings of `env`; the states are passed in.

    Every array is C-contiguous, with one row a game. Nothing is bounds-checked.
    A game has one seat or two. With two, the only reward comes at the end: 1 for the winner and -1
    for the loser, or 0 for both. `snake_rl.check_game` tests all that is promised here.
    """

    has_chance: ClassVar[bool]

    @property
    def kind(self) -> str:
        return "board" if self.spec.seats == 2 else "solo"

    @property
    @abstractmethod
    def state_size(self) -> int: ...

    @abstractmethod
    def reset(self, states: States, which: Bools) -> None:
        """Start a new episode in the chosen rows. Their random streams go on."""

    @abstractmethod
    def step(self, states: States, action: Ints, reward: Floats) -> None:
        """Make one move in each row and fill `reward` [games, seats].

        A finished game stays as it is, with a reward of 0.
        """

    @abstractmethod
    def observe(self, states: States, observation: Bytes, legal: Bools) -> None:
        """Fill `observation` [games, *shape] and `legal` [games, actions] for the seat to move.

        At least one move is legal, in a finished game too.
        """

    @abstractmethod
    def score(self, states: States) -> Ints:
        """The figure that people judge an episode by, whatever the rewards are. [games]"""

    @abstractmethod
    def won(self, states: States) -> Bools:
        """Whether the first seat has won. [games]"""

    @abstractmethod
    def text(self, state: Row) -> str: ...

    @abstractmethod
    def picture(self, state: Row) -> Bytes:
        """[height, width, 3]"""

    @property
    def pass_move(self) -> int | None:
        """The move that a seat makes when it has no other, if the game has one."""
        return None

    def symmetries(self) -> Symmetries:
        size = math.prod(self.spec.observation_shape)
        return Symmetries(np.arange(size)[None], np.arange(self.spec.actions)[None])

    def new_states(self, games: int, random: np.random.Generator) -> States:
        states = np.zeros((games, self.state_size), np.int16)
        reseed(states, random)
        self.reset(states, np.ones(games, np.bool_))
        return states

    def look(self, states: States) -> tuple[Bytes, Bools]:
        """`observe`, into new arrays."""
        spec = self.spec
        observation = np.empty((len(states), *spec.observation_shape), np.uint8)
        legal = np.empty((len(states), spec.actions), np.bool_)
        self.observe(states, observation, legal)
        return observation, legal

    def move(self, states: States, action: Ints) -> Floats:
        """`step`, with the reward in a new array."""
        reward = np.empty((len(states), self.spec.seats), np.float32)
        self.step(states, action.astype(np.int32, copy=False), reward)
        return reward


def reseed(states: States, random: np.random.Generator) -> None:
    """Give each row a new random stream: its position stays, and its future changes."""
    states[:, RANDOM:ENDING] = random.integers(-(2**15), 2**15, (len(states), ENDING - RANDOM))
