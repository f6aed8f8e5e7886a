"""The Algorithm contract: heads, a behaviour, a buffer and an objective."""

from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np
from pydantic import Field

from snake_rl.arrays import Array, Floats, Ints, State
from snake_rl.buffers.buffer import Buffer, Feed, Pace
from snake_rl.envs.table import Turn
from snake_rl.games.game import Environment, Spec
from snake_rl.networks.models import Head
from snake_rl.networks.predictor import Predictor
from snake_rl.search.guidance import Guidance
from snake_rl.settings import Settings

if TYPE_CHECKING:
    from torch import Tensor

    from snake_rl.networks.network import Gradients, Networks

# Called only for the updates that are reported, so that the others do not pay for it.
type Metrics = Callable[[], dict[str, float]]


class Behaviour(Protocol):
    def begin_rollout(self, progress: float, rank: Floats) -> None:
        """`rank` [games] places each game among those of all the workers, from 0 to 1."""

    def explore(self, turn: Turn, random: np.random.Generator) -> tuple[Ints, dict[str, Array]]:
        """An action for each game, as int32, and the extras that the objective will need."""

    def greedy(self, turn: Turn) -> Ints:
        """The action thought best in each game."""

    def end_rollout(self) -> dict[str, int]:
        """Forget what these weights said. Returns counts of the work done, to report as rates."""


class Objective(Protocol):
    def __call__(
        self, network: Networks, batch: Any, progress: float
    ) -> tuple[Tensor | Gradients, Metrics]:
        """The loss, or else its gradients. `progress` goes from 0 to 1 over the run."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


def scheduled(start: float, final: float, progress: float) -> float:
    """A straight line from `start` to `final`, and level after that."""
    return start + (final - start) * min(progress, 1)


class Algorithm(Settings):
    """The fields are the settings of `algo`. Only `objective` may import torch."""

    acting_dominates: ClassVar[bool] = False  # over learning, so every core should have a worker
    searches: ClassVar[bool] = False  # so it needs a Game, and plays every seat with one network

    lr: float = Field(gt=0)
    lr_final_share: float = Field(gt=0, le=1)
    opening: int = Field(ge=0, le=1024)

    @abstractmethod
    def heads(self, spec: Spec) -> dict[str, Head]: ...

    @abstractmethod
    def behaviour(self, env: Environment, predictor: Predictor) -> Behaviour: ...

    @abstractmethod
    def pace(self, feed: Feed) -> Pace: ...

    @abstractmethod
    def buffer(self, env: Environment, feed: Feed, seed: int) -> Buffer: ...

    @abstractmethod
    def objective(self, spec: Spec) -> Objective: ...

    @abstractmethod
    def guidance(self, spec: Spec) -> Guidance:
        """How a search should read the heads."""

    def usual_simulations(self) -> int:
        """For each move of a trained agent, unless the user says otherwise."""
        return 0

    def demonstration_file(self) -> str | None:
        """Of recorded games, which reach the buffer in its Feed."""
        return None

    def memory(self, spec: Spec) -> int:
        """The bytes that the buffer may grow to."""
        return 0
