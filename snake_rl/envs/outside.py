"""What Gymnasium's and PettingZoo's environments share as a source of games."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from gymnasium import Space
from pydantic import Field, JsonValue

from snake_rl.arrays import Array, Bools, Bytes, Floats, Ints, State
from snake_rl.envs.encoding import Encoding, encodings
from snake_rl.envs.table import GameTable, Table, Turn
from snake_rl.errors import InputError, TrainingError
from snake_rl.games.game import NO_PLANES, Ending, Environment, Game, Spec

_TERMINAL = Ending.TERMINAL.value


class Session(Protocol):
    """One environment, which always stands at a seat's turn or at an episode's end."""

    env: Any  # the other library's
    observation: Any
    info: dict[str, Any]
    seat: int
    ending: int

    def seats(self) -> dict[str, tuple[Space[Any], Space[Any]]]:
        """Each one's observation and action spaces, by its name."""

    def reset(self, seed: int | None) -> None: ...

    def step(self, action: int) -> Sequence[float] | float:
        """Returns each seat's reward."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Layout:
    spec: Spec
    encodings: list[Encoding]  # of each seat


class Outside(Environment):
    id: str = Field(min_length=1)
    kwargs: dict[str, JsonValue]
    time_limit: int = Field(ge=1)

    @abstractmethod
    def open(self) -> Session: ...

    @property
    def zero_sum_seats(self) -> bool:
        return False

    @property
    def spec(self) -> Spec:
        return self.layout.spec

    @cached_property
    def layout(self) -> Layout:
        try:
            with closing(self.open()) as session:
                seats = session.seats()
            each = encodings(list(seats.values()))
        except Exception as error:  # the user's code may raise anything
            raise InputError(f"env.id={self.id}: {str(error).rstrip('. ')}.") from error
        widest = max((encoding.shape for encoding in each), key=math.prod)
        spaces = list(seats.values())
        spec = Spec(
            observation_shape=widest,
            planes=widest if len(widest) == 3 else NO_PLANES,
            actions=max(encoding.actions for encoding in each),
            seats=len(seats),
            dtype=each[0].dtype,
            agents=tuple(seats),
            zero_sum=self.zero_sum_seats and len(seats) == 2,
            alike=all(pair == spaces[0] for pair in spaces),
        )
        return Layout(spec, each)


def open_table(env: Environment, seeds: Ints) -> Table:
    if isinstance(env, Game):
        return GameTable(env, seeds)
    assert isinstance(env, Outside)
    return OutsideTable(env, seeds)


class OutsideTable:
    """Steps its environments one by one. A seat with less to see or do is padded."""

    states = None

    def __init__(self, env: Outside, seeds: Ints) -> None:
        self._id, self._spec, self._encodings = env.id, env.spec, env.layout.encodings
        self._sessions = [env.open() for _ in seeds]
        self._every = np.arange(len(seeds))
        self.seat, self.ending = np.zeros((2, len(seeds)), np.int16)
        self._raw = [np.zeros((len(seeds), *e.raw_shape), e.dtype) for e in self._encodings]
        self._legal = np.zeros((len(seeds), self._spec.actions), np.bool_)
        self._usual = [np.arange(self._spec.actions) < e.actions for e in self._encodings]
        self._legal[:] = self._usual[0]
        self._masks = self._spec.seats > 1  # until one comes, every move stays legal
        for game, seed in enumerate(seeds.tolist()):
            self._sessions[game].reset(seed)
            self._note(game)

    def observe(self, observation: Array, legal: Bools) -> None:
        observation[:], legal[:], *_ = self.turn(self._every)

    def step(self, action: Ints, reward: Floats) -> None:
        reward[:] = self.move(self._every, action)

    def turn(self, games: Ints) -> Turn:
        spec, seat = self._spec, self.seat[games]
        if spec.seats == 1:
            observation = np.ascontiguousarray(self._encodings[0].encoded(self._raw[0][games]))
        else:
            observation = np.zeros((len(games), *spec.observation_shape), spec.dtype)
            for index, encoding in enumerate(self._encodings):
                own = encoding.encoded(self._raw[index][games[seat == index]])
                observation[seat == index, : own.shape[1]] = own
        if spec.dtype == "float32" and not np.isfinite(observation).all():
            raise TrainingError(f"{self._id} gave an observation that is NaN or infinite.")
        return Turn(observation, self._legal[games], seat)

    def move(self, games: Ints, action: Ints) -> Floats:
        rewards = []
        for game, move in zip(games.tolist(), action.tolist(), strict=True):
            session = self._sessions[game]
            rewards.append(session.step(move + self._encodings[session.seat].first_action))
            self._note(game)
        reward = np.array(rewards, np.float32).reshape(len(games), self._spec.seats)
        if not np.isfinite(reward).all():
            raise TrainingError(f"{self._id} gave a reward that is NaN or infinite.")
        return reward

    def outcome(self, games: Ints, returns: Floats) -> tuple[Array, Bools]:
        if self._spec.seats > 1:
            return returns[:, 0], returns[:, 0] > returns[:, 1:].max(axis=1)
        won = [bool(self._sessions[game].info.get("is_success")) for game in games]
        return returns[:, 0], np.array(won, np.bool_)

    def picture(self, game: int) -> Bytes:
        return np.array(self._sessions[game].env.render(), np.uint8)[..., :3]

    def reset(self, games: Ints) -> None:
        for game in games.tolist():
            self._sessions[game].reset(None)
            self._note(game)

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        pass

    def close(self) -> None:
        for session in self._sessions:
            session.close()

    def _note(self, game: int) -> None:
        """Copies at once, since an environment may reuse its arrays."""
        session = self._sessions[game]
        seat = self.seat[game] = session.seat
        self.ending[game] = session.ending
        if session.ending == _TERMINAL:
            return  # nothing is learned from this observation, and some environments give none
        encoding = self._encodings[seat]
        self._raw[seat][game], mask = encoding.raw(session.observation)
        if mask is None:
            mask = session.info.get("action_mask")
        self._masks |= mask is not None
        if self._masks:
            self._legal[game] = self._usual[seat]
        if mask is not None and np.any(mask):
            self._legal[game, : encoding.actions] = mask
        elif mask is not None and not session.ending:
            raise TrainingError(f"{self._id} gave an action_mask that allows no move.")
