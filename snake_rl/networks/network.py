"""A torso with an algorithm's heads: one for all the seats, or one for each."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from snake_rl.arrays import Array, Floats, Ints, Weights
from snake_rl.games.game import Spec
from snake_rl.networks.models import Blueprint, Head, Heads, Model
from snake_rl.networks.sparse_mlp import SparsePass, load_kernels, suits
from snake_rl.networks.sparse_products import PER_BYTE
from snake_rl.networks.torsos import initialised

type Gradients = Sequence[Tensor]  # by each of a network's parameters, in their order
type Backward = Callable[[Floats], Gradients]


class Networks(nn.Module, ABC):
    """What a run trains. Calling it with `observation` [batch, *shape] and `seat` [batch] gives
    each head's output as [size, batch].

    The batch comes last because torch vectorises along the last axis, and heads are narrow.
    """

    def __init__(self, heads: Mapping[str, Head]) -> None:
        super().__init__()
        self.device, self._dtype = torch.device("cpu"), torch.float32
        self._layout = Heads(heads)

    @abstractmethod
    def place(self, device: torch.device, dtype: torch.dtype) -> None: ...

    @abstractmethod
    def joined(self, x: Tensor, seat: Ints | None) -> Tensor:
        """From `inputs` to all the heads' outputs, one below another."""

    def inputs(self, observation: Array | Tensor) -> Tensor:
        """[batch, size], as the torso takes them."""
        if isinstance(observation, np.ndarray):
            observation = observation.reshape(len(observation), math.prod(observation.shape[1:]))
            if (
                observation.dtype == np.uint8
                and self._dtype is torch.float32
                and self.device.type == "cpu"
            ):
                return torch.from_numpy(observation * PER_BYTE)  # in one pass; torch takes two
        given = torch.as_tensor(observation, device=self.device)
        x = given.flatten(1).to(self._dtype)
        return x if given.is_floating_point() else x.mul_(1 / 255)

    def by_head[Rows: (Array, Tensor)](self, joined: Rows) -> dict[str, Rows]:
        return self._layout.split(joined)

    def forward(self, observation: Array | Tensor, seat: Ints | None = None) -> dict[str, Tensor]:
        return self.by_head(self.joined(self.inputs(observation), seat))

    def outputs(self, observation: Array, seat: Ints | None) -> Floats:
        """As `joined`, from arrays to an array, by the fastest means."""
        with torch.no_grad():
            return self.joined(self.inputs(observation), seat).cpu().numpy()

    def traced(self, observation: Array, seat: Ints | None) -> tuple[Floats, Backward]:
        """The same, and a function that carries a gradient by them back to the parameters. With
        few actions and a small network, autograd on a loss takes over a tenth of an update."""
        joined = self.joined(self.inputs(observation), seat)

        def backward(by_output: Floats) -> Gradients:
            slope = torch.from_numpy(by_output.ravel()).to(self.device)
            return torch.autograd.grad(torch.dot(joined.view(-1), slope), self._listed)

        return joined.detach().cpu().numpy(), backward

    @cached_property
    def _listed(self) -> list[Tensor]:
        return list(self.parameters())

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
        self.torso = model.torso(spec)
        scale = self._layout.scale
        self.heads = initialised(nn.Linear(self.torso.width, len(scale)), gain=0.01)
        self.scale = nn.Buffer(torch.tensor(scale), persistent=False)
        self._suited, self._sparse = suits(model, spec), False

    def place(self, device: torch.device, dtype: torch.dtype) -> None:
        """The heads stay in float32: bfloat16's three digits would drown an advantage, which is
        a small difference of two large values."""
        self.to(device)
        self.torso.to(dtype)
        self.device, self._dtype = device, dtype
        self._sparse = self._suited and (device.type, dtype) == ("cpu", torch.float32)
        if self._sparse:
            load_kernels(learning=self.heads.weight.requires_grad)

    def outputs(self, observation: Array, seat: Ints | None) -> Floats:
        if done := self._sparse_pass(observation):
            return done.outputs * self._layout.scale
        return super().outputs(observation, seat)

    def traced(self, observation: Array, seat: Ints | None) -> tuple[Floats, Backward]:
        if not (done := self._sparse_pass(observation)):
            return super().traced(observation, seat)

        def backward(by_output: Floats) -> Gradients:
            return [
                torch.from_numpy(each) for each in done.gradients(by_output * self._layout.scale)
            ]

        return done.outputs * self._layout.scale, backward

    def _sparse_pass(self, observation: Array) -> SparsePass | None:
        if not self._sparse or observation.dtype != np.uint8:
            return None
        parameters = [each.detach().numpy() for each in self._listed]
        return SparsePass(observation, parameters, torch.get_num_threads())

    def joined(self, x: Tensor, seat: Ints | None) -> Tensor:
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
