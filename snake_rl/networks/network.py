"""A torso with an algorithm's heads: one for all the seats, or one for each."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from snake_rl.arrays import Array, Ints, Weights
from snake_rl.games.game import Spec
from snake_rl.networks.models import Blueprint, Head, Model
from snake_rl.networks.torsos import initialised


class Networks(nn.Module, ABC):
    """What a run trains. Calling it with `observation` [batch, *shape] and `seat` [batch] gives
    each head's output as [size, batch].

    The batch comes last because torch vectorises along the last axis, and heads are narrow.
    """

    device = torch.device("cpu")

    @abstractmethod
    def place(self, device: torch.device, dtype: torch.dtype) -> None: ...

    def weights(self) -> Weights:
        tensors = self.state_dict().items()
        return {name: tensor.float().cpu().numpy().copy() for name, tensor in tensors}

    @torch.no_grad()
    def load(self, weights: Weights) -> None:
        for name, parameter in self.named_parameters():
            parameter.copy_(torch.tensor(weights[name]))


class Network(Networks):
    def __init__(self, model: Model, spec: Spec, heads: Mapping[str, Head]) -> None:
        super().__init__()
        self.torso = model.torso(spec)
        self._names = list(heads)
        self._sizes = [head.size for head in heads.values()]
        self.heads = initialised(nn.Linear(self.torso.width, sum(self._sizes)), gain=0.01)
        scale = [[head.scale] for head in heads.values() for _ in range(head.size)]
        self.scale = nn.Buffer(torch.tensor(scale), persistent=False)
        self._dtype = torch.float32

    def place(self, device: torch.device, dtype: torch.dtype) -> None:
        """The heads stay in float32: bfloat16's three digits would drown an advantage, which is
        a small difference of two large values."""
        self.to(device)
        self.torso.to(dtype)
        self.device, self._dtype = device, dtype

    def forward(self, observation: Array | Tensor, seat: Ints | None = None) -> dict[str, Tensor]:
        given = torch.as_tensor(observation, device=self.device)
        x = given.flatten(1).to(self._dtype)
        features = self.torso(x if given.is_floating_point() else x.mul_(1 / 255)).float()
        output = torch.addmm(self.heads.bias[:, None], self.heads.weight, features.T) * self.scale
        return dict(zip(self._names, output.split_with_sizes(self._sizes), strict=True))


class BySeat(Networks):
    def __init__(self, networks: Sequence[Network]) -> None:
        super().__init__()
        self.seats = nn.ModuleList(networks)
        self._networks = list(networks)

    def place(self, device: torch.device, dtype: torch.dtype) -> None:
        self.device = device
        for network in self._networks:
            network.place(device, dtype)

    def forward(self, observation: Array, seat: Ints) -> dict[str, Tensor]:
        rows = [np.flatnonzero(seat == index) for index in range(len(self._networks))]
        parts = [
            network(observation[own]) for network, own in zip(self._networks, rows, strict=True)
        ]
        order = torch.from_numpy(np.concatenate(rows).argsort()).to(self.device)
        return {
            name: torch.cat([part[name] for part in parts], dim=1).index_select(1, order)
            for name in parts[0]
        }


def new_network(blueprint: Blueprint) -> Networks:
    """With the run's initial weights. Torch's global random stream is left as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(blueprint.seed)
        count = blueprint.spec.seats if blueprint.by_seat else 1
        networks = [Network(blueprint.model, blueprint.spec, blueprint.heads) for _ in range(count)]
    return BySeat(networks) if blueprint.by_seat else networks[0]
