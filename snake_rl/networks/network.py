"""A torso with an algorithm's heads."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from snake_rl.arrays import Floats
from snake_rl.config.schema import Config
from snake_rl.games.game import Spec
from snake_rl.networks.models import Head, Model
from snake_rl.networks.torsos import initialised

type Weights = dict[str, Floats]  # by parameter name, always float32


class Network(nn.Module):
    def __init__(self, model: Model, spec: Spec, heads: Mapping[str, Head]) -> None:
        super().__init__()
        self.torso = model.torso(spec)
        self._names = list(heads)
        self._sizes = [head.size for head in heads.values()]
        self.heads = initialised(nn.Linear(self.torso.width, sum(self._sizes)), gain=0.01)
        scale = [[head.scale] for head in heads.values() for _ in range(head.size)]
        self.scale = nn.Buffer(torch.tensor(scale), persistent=False)
        self.device = torch.device("cpu")
        self._dtype = torch.float32

    def place(self, device: torch.device, dtype: torch.dtype) -> None:
        """The heads stay in float32: bfloat16's three digits would drown an advantage, which is
        a small difference of two large values."""
        self.to(device)
        self.torso.to(dtype)
        self.device, self._dtype = device, dtype

    def forward(self, observation: Tensor) -> dict[str, Tensor]:
        """`observation`: [batch, *shape] of uint8. Each output is [size, batch].

        The batch comes last because torch vectorises along the last axis, and heads are narrow.
        """
        x = observation.flatten(1).to(self._dtype).mul_(1 / 255)
        features = self.torso(x).float()
        output = torch.addmm(self.heads.bias[:, None], self.heads.weight, features.T) * self.scale
        return dict(zip(self._names, output.split_with_sizes(self._sizes), strict=True))

    def weights(self) -> Weights:
        return {name: tensor.float().cpu().numpy() for name, tensor in self.state_dict().items()}

    @torch.no_grad()
    def load(self, weights: Weights) -> None:
        for name, parameter in self.named_parameters():
            parameter.copy_(torch.tensor(weights[name]))


def new_network(config: Config) -> Network:
    """With the run's initial weights. Torch's global random stream is left as it was."""
    spec = config.env.spec
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(config.seed)
        return Network(config.model, spec, config.algo.heads(spec))
