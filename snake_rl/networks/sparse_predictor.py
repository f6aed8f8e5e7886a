"""A predictor that needs no torch, whose import is most of a worker's start-up and memory."""

import math
from itertools import pairwise

import numpy as np

from snake_rl.arrays import Array, Floats, Ints, Weights
from snake_rl.networks.models import MLP, Blueprint, Heads
from snake_rl.networks.processor import uses_bfloat16
from snake_rl.networks.sparse_mlp import MOST_NARROW, SparsePass, load_kernels, suits


class SparsePredictor:
    """Its weights are zeros until it is given some."""

    @staticmethod
    def can_run(blueprint: Blueprint, precision: str) -> bool:
        return (
            suits(blueprint.model, blueprint.spec)
            and not blueprint.by_seat
            and not uses_bfloat16(precision, blueprint.spec)
            and len(Heads(blueprint.heads).scale) <= MOST_NARROW
        )

    def __init__(self, blueprint: Blueprint, weights: Weights | None = None) -> None:
        assert isinstance(blueprint.model, MLP)
        self._heads, hidden = Heads(blueprint.heads), blueprint.model.hidden
        names = [*(f"torso.layers.{depth}" for depth in range(len(hidden))), "heads"]
        sizes = [math.prod(blueprint.spec.observation_shape), *hidden, len(self._heads.scale)]
        self._weights: Weights = {}
        for name, (inputs, units) in zip(names, pairwise(sizes), strict=True):
            self._weights[f"{name}.weight"] = np.zeros((units, inputs), np.float32)
            self._weights[f"{name}.bias"] = np.zeros(units, np.float32)
        if weights:
            self.load(weights)
        load_kernels(learning=False)

    def load(self, weights: Weights) -> None:
        for name, own in self._weights.items():
            own[:] = weights[name]

    def __call__(self, observation: Array, seat: Ints) -> dict[str, Floats]:
        done = SparsePass(observation, list(self._weights.values()))
        return self._heads.split(done.outputs * self._heads.scale)
