"""A network of one tanh layer."""

import math
from typing import TYPE_CHECKING

from snake_rl.games.game import Spec
from snake_rl.networks.models import Model

if TYPE_CHECKING:
    from snake_rl.networks.torsos import Torso


class Tanh(Model):
    width: int

    def torso(self, spec: Spec) -> Torso:
        # Imported here, so that checking a config stays quick and central workers need no torch.
        from torch import Tensor, nn

        from snake_rl.networks.torsos import Torso

        class TanhTorso(Torso):
            def __init__(self, inputs: int, width: int) -> None:
                super().__init__()
                self.layer, self.width = nn.Linear(inputs, width), width

            def forward(self, x: Tensor) -> Tensor:
                return self.layer.forward(x).tanh()

        return TanhTorso(math.prod(spec.observation_shape), self.width)
