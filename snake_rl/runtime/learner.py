"""The learner owns the model: batches in, versioned weights out."""

import math

import numpy as np
import torch

from snake_rl.algorithms.algorithm import Metrics, scheduled
from snake_rl.arrays import State, Weights
from snake_rl.buffers.buffer import Batch
from snake_rl.compiled import wake
from snake_rl.config.schema import Config
from snake_rl.errors import TrainingError
from snake_rl.networks.hardware import choose_device, choose_dtype
from snake_rl.networks.network import new_network
from snake_rl.networks.optimiser import Optimiser


class Learner:
    def __init__(self, config: Config, weights: Weights | None = None) -> None:
        self._algo = config.algo
        self._objective = config.algo.objective(config.env.spec)
        self.device = choose_device(config.device)
        self.dtype = choose_dtype(config.precision, self.device, config.env.spec)
        self._network = new_network(config.blueprint)
        if weights:
            self._network.load(weights)
        self._network.place(self.device, torch.float32)
        self._optimiser = Optimiser(config.optimiser, dict(self._network.named_parameters()))
        self._network.place(self.device, self.dtype)
        self._parameters: list[torch.Tensor] = list(self._network.parameters())
        self._masters = list(self._optimiser.parameters.values())
        self.version = 0  # the updates so far
        wake()

    def update(self, batch: Batch, progress: float) -> Metrics:
        rate = self._algo.lr * scheduled(1, self._algo.lr_final_share, progress)
        with torch.enable_grad():
            found, metrics = self._objective(self._network, batch, progress)
            if isinstance(found, torch.Tensor):
                found = torch.autograd.grad(found, self._parameters)
        norm = self._optimiser.step(found, rate)
        if not math.isfinite(norm):
            raise self._diverged("the loss")
        with torch.no_grad():
            torch._foreach_copy_(self._parameters, self._masters)
        self.version += 1
        return lambda: metrics() | {"lr": rate, "gradient_norm": norm}

    def weights(self) -> Weights:
        weights = self._optimiser.weights()
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise self._diverged("a weight")
        return weights

    def state(self) -> State:
        """All but the weights."""
        return {
            "version": self.version,
            "optimiser": self._optimiser.state(),
            "objective": self._objective.state(),
        }

    def restore(self, state: State) -> None:
        self.version = state["version"]
        self._optimiser.restore(state["optimiser"])
        self._objective.restore(state["objective"])

    def _diverged(self, what: str) -> TrainingError:
        return TrainingError(
            f"{what} turned NaN or infinite at update {self.version + 1}. "
            "The last good checkpoint is kept; try a lower algo.lr."
        )
