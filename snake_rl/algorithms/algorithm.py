"""The Algorithm contract: heads, a behaviour, a buffer and an objective."""

from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import numpy as np
from pydantic import Field

from snake_rl.arrays import Array, Bools, Bytes, Ints, State
from snake_rl.buffers.buffer import Buffer
from snake_rl.buffers.rollout import Rollout
from snake_rl.games.game import Spec
from snake_rl.networks.models import Head
from snake_rl.networks.predictor import Predictor
from snake_rl.settings import Settings

if TYPE_CHECKING:
    from torch import Tensor

    from snake_rl.networks.network import Network

# Called only for the updates that are reported, so that the others do not pay for it.
type Metrics = Callable[[], dict[str, float]]


class Behaviour(Protocol):
    def explore(
        self, predictor: Predictor, observation: Bytes, legal: Bools, random: np.random.Generator
    ) -> tuple[Ints, dict[str, Array]]:
        """An action for each game, as int32, and the extras that the objective will need."""

    def greedy(self, predictor: Predictor, observation: Bytes, legal: Bools) -> Ints:
        """The action thought best in each game."""


class Objective(Protocol):
    def __call__(self, network: Network, batch: Rollout, progress: float) -> tuple[Tensor, Metrics]:
        """A scalar with the gradient of the loss. `progress` goes from 0 to 1 over the run."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


def scheduled(start: float, final: float, progress: float) -> float:
    """A straight line from `start` to `final`, and level after that."""
    return start + (final - start) * min(progress, 1)


class Algorithm(Settings):
    """The fields are the settings of `algo`. Only `objective` may import torch."""

    lr: float = Field(gt=0)
    lr_final_share: float = Field(gt=0, le=1)

    @abstractmethod
    def heads(self, spec: Spec) -> dict[str, Head]: ...

    @abstractmethod
    def behaviour(self) -> Behaviour: ...

    @abstractmethod
    def buffer(self, max_lag: int, workers: int, cores: int) -> Buffer:
        """`cores` is how many workers can play at once. With 0 `workers`, the learner's process
        plays, and the pace must leave nothing in flight between updates."""

    @abstractmethod
    def objective(self) -> Objective: ...
