"""Torsos: flat observations [batch, inputs] in, features [batch, width] out."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from snake_rl.games.game import Spec


class Torso(nn.Module):
    width: int


def initialised[Layer: nn.Linear | nn.Conv2d](layer: Layer, gain: float = math.sqrt(2)) -> Layer:
    nn.init.orthogonal_(layer.weight, gain)
    if layer.bias is not None:
        nn.init.zeros_(layer.bias)
    return layer


class _Residual(nn.Module):
    """Starts as the identity, so that a deep stack trains with no normalisation layers
    (Zhang, Dauphin and Ma, 2019), and acting and learning see the same function."""

    def __init__(self, layer: Callable[[], nn.Linear] | Callable[[], nn.Conv2d]) -> None:
        super().__init__()
        self.first = initialised(layer())
        self.second = initialised(layer(), gain=0)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(self.second(self.first(x).relu_()).add_(x))


class MLPTorso(Torso):
    def __init__(self, spec: Spec, hidden: Sequence[int]) -> None:
        super().__init__()
        sizes = [math.prod(spec.observation_shape), *hidden]
        self.layers = nn.ModuleList(initialised(nn.Linear(*pair)) for pair in pairwise(sizes))
        self.width, self._layers = hidden[-1], list(self.layers)

    def forward(self, x: Tensor) -> Tensor:
        for layer in self._layers:  # a module's look-ups and hooks cost as much as a small product
            weights = layer._parameters
            x = linear(x, weights["weight"], weights["bias"]).relu_()  # type: ignore[arg-type]
        return x


class ResidualMLPTorso(Torso):
    def __init__(self, spec: Spec, width: int, blocks: int) -> None:
        super().__init__()
        self.stem = initialised(nn.Linear(math.prod(spec.observation_shape), width))
        self.blocks = nn.Sequential(
            *(_Residual(lambda: nn.Linear(width, width)) for _ in range(blocks))
        )
        self.width = width

    def forward(self, x: Tensor) -> Tensor:
        features: Tensor = self.blocks(self.stem(x).relu_())
        return features


class CNNTorso(Torso):
    """For images: convolutions that shrink a large picture as they go, then a dense layer."""

    def __init__(self, spec: Spec, channels: Sequence[int], width: int) -> None:
        super().__init__()
        self.planes = spec.planes
        depth, *sides = spec.planes
        self.layers = nn.ModuleList()
        for before, after in pairwise([depth, *channels]):
            stride = 4 if min(sides) >= 64 else 2 if min(sides) >= 12 else 1
            reach = max(1, stride - 1)
            self.layers.append(initialised(nn.Conv2d(before, after, 2 * reach + 1, stride, reach)))
            sides = [math.ceil(side / stride) for side in sides]
        others = math.prod(spec.observation_shape) - math.prod(spec.planes)
        self.dense = initialised(nn.Linear(channels[-1] * math.prod(sides) + others, width))
        self.width = width
        self.to(memory_format=torch.channels_last)

    def forward(self, x: Tensor) -> Tensor:
        split = math.prod(self.planes)
        planes = x[:, :split].unflatten(1, self.planes)
        for layer in self.layers:
            planes = layer(planes).relu_()
        return torch.relu_(self.dense(torch.cat([planes.flatten(1), x[:, split:]], dim=1)))


class ResNetTorso(Torso):
    """Convolutions over the planes. The rest of the observation joins at the dense layer."""

    SUMMARY_CHANNELS = 4

    def __init__(self, spec: Spec, channels: int, blocks: int, width: int) -> None:
        super().__init__()
        self.planes = spec.planes
        depth, rows, columns = spec.planes
        others = math.prod(spec.observation_shape) - math.prod(spec.planes)
        self.stem = initialised(nn.Conv2d(depth, channels, 3, padding=1))
        self.blocks = nn.Sequential(
            *(_Residual(lambda: nn.Conv2d(channels, channels, 3, padding=1)) for _ in range(blocks))
        )
        self.summary = initialised(nn.Conv2d(channels, self.SUMMARY_CHANNELS, 1))
        self.dense = initialised(nn.Linear(self.SUMMARY_CHANNELS * rows * columns + others, width))
        self.width = width
        self.to(memory_format=torch.channels_last)

    def forward(self, x: Tensor) -> Tensor:
        split = math.prod(self.planes)
        planes = x[:, :split].unflatten(1, self.planes)
        summary = self.summary(self.blocks(self.stem(planes).relu_())).relu_()
        return torch.relu_(self.dense(torch.cat([summary.flatten(1), x[:, split:]], dim=1)))
