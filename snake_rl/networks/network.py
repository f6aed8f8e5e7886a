"""A torso with an algorithm's heads: one for all the seats, or one for each."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn

from snake_rl.arrays import Array, Ints, Weights
from snake_rl.games.game import Spec
from snake_rl.networks.models import Blueprint, Head, Model
from snake_rl.networks.sparse_mlp import FEWEST_ROWS, load_kernels, sparse_mlp, suits
from snake_rl.networks.sparse_products import PER_BYTE
from snake_rl.networks.torsos import MLPTorso, initialised


class Networks(nn.Module, ABC):
    """What a run trains. Calling it with `observation` [batch, *shape] and `seat` [batch] gives
    each head's output as [size, batch].

    The batch comes last because torch vectorises along the last axis, and heads are narrow.
    """

    def __init__(self, heads: Mapping[str, Head]) -> None:
        super().__init__()
        self.device, self._dtype = torch.device("cpu"), torch.float32
        ends = accumulate(head.size for head in heads.values())
        self._rows = {
            name: slice(end - head.size, end)
            for (name, head), end in zip(heads.items(), ends, strict=True)
        }

    @abstractmethod
    def place(self, device: torch.device, dtype: torch.dtype) -> None: ...

    @abstractmethod
    def joined(self, x: Tensor, seat: Ints | None) -> Tensor:
        """From `inputs` to all the heads' outputs, one below another."""

    def inputs(self, observation: Array | Tensor) -> Tensor:
        """[batch, size], for `joined`: floats, or bytes that it converts itself."""
        if isinstance(observation, np.ndarray):
            observation = observation.reshape(len(observation), math.prod(observation.shape[1:]))
            if (
                observation.dtype == np.uint8
                and self._dtype is torch.float32
                and self.device.type == "cpu"
            ):
                return torch.from_numpy(
                    observation if observation.flags.writeable else observation.copy()
                )
        given = torch.as_tensor(observation, device=self.device)
        x = given.flatten(1).to(self._dtype)
        return x if given.is_floating_point() else x.mul_(1 / 255)

    def by_head[Rows: (Array, Tensor)](self, joined: Rows) -> dict[str, Rows]:
        """Views, so writing to them fills `joined`."""
        return {name: joined[rows] for name, rows in self._rows.items()}

    def forward(self, observation: Array | Tensor, seat: Ints | None = None) -> dict[str, Tensor]:
        return self.by_head(self.joined(self.inputs(observation), seat))

    def weights(self) -> Weights:
        tensors = self.state_dict().items()
        return {name: tensor.float().cpu().numpy().copy() for name, tensor in tensors}

    @torch.no_grad()
    def load(self, weights: Weights) -> None:
        for name, parameter in self.named_parameters():
            parameter.copy_(torch.tensor(weights[name]))


class Network(Networks):
    def __init__(self, model: Model, spec: Spec, heads: Mapping[str, Head]) -> None:
        super().__init__(heads)
        self.torso, self._sees_bytes = model.torso(spec), spec.dtype == "uint8"
        scale = [[head.scale] for head in heads.values() for _ in range(head.size)]
        self.heads = initialised(nn.Linear(self.torso.width, len(scale)), gain=0.01)
        self.scale = nn.Buffer(torch.tensor(scale), persistent=False)
        self._sparse: list[Tensor] = []  # the parameters, where `sparse_mlp` is to be used

    def place(self, device: torch.device, dtype: torch.dtype) -> None:
        """The heads stay in float32: bfloat16's three digits would drown an advantage, which is
        a small difference of two large values."""
        self.to(device)
        self.torso.to(dtype)
        self.device, self._dtype, self._sparse = device, dtype, []
        on_cpu = device.type == "cpu" and dtype is torch.float32 and self._sees_bytes
        if on_cpu and type(self.torso) is MLPTorso and suits(self.torso.linears):
            self._sparse = list(self.parameters())
            load_kernels(self._sparse)

    def joined(self, x: Tensor, seat: Ints | None) -> Tensor:
        if x.dtype is torch.uint8:
            if self._sparse and x.shape[0] >= FEWEST_ROWS:
                return sparse_mlp(x, self._sparse).mul_(self.scale)
            x = torch.from_numpy(x.numpy() * PER_BYTE)  # in one pass; torch takes two
        features, heads = self.torso.forward(x).float(), self.heads
        return torch.addmm(heads.bias.unsqueeze(1), heads.weight, features.t()).mul_(self.scale)


class BySeat(Networks):
    def __init__(self, model: Model, spec: Spec, heads: Mapping[str, Head]) -> None:
        super().__init__(heads)
        self._networks = [Network(model, spec, heads) for _ in range(spec.seats)]
        self.seats = nn.ModuleList(self._networks)

    def place(self, device: torch.device, dtype: torch.dtype) -> None:
        self.device, self._dtype = device, dtype
        for network in self._networks:
            network.place(device, dtype)

    def joined(self, x: Tensor, seat: Ints | None) -> Tensor:
        rows = [np.flatnonzero(seat == index) for index in range(len(self._networks))]
        parts = [
            network.joined(x[own], None) for network, own in zip(self._networks, rows, strict=True)
        ]
        order = torch.from_numpy(np.concatenate(rows).argsort()).to(self.device)
        return torch.cat(parts, dim=1).index_select(1, order)


def new_network(blueprint: Blueprint) -> Networks:
    """With the run's initial weights. Torch's global random stream is left as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(blueprint.seed)
        kind = BySeat if blueprint.by_seat else Network
        return kind(blueprint.model, blueprint.spec, blueprint.heads)
