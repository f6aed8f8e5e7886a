"""The settings of `model`. Torch is imported only when a torso is built."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np
from pydantic import Field

from snake_rl.arrays import Array, Floats
from snake_rl.games.game import Spec
from snake_rl.settings import Settings

if TYPE_CHECKING:
    from torch import Tensor

    from snake_rl.networks.torsos import Torso

type Width = Annotated[int, Field(ge=1, le=8192)]
type Blocks = Annotated[int, Field(ge=1, le=64)]


@dataclass(frozen=True)
class Head:
    """A linear output of the network."""

    size: int
    scale: float = 1.0  # lets small weights express large values


class Heads:
    """The heads' outputs, one below another in a matrix [outputs, batch]."""

    def __init__(self, heads: Mapping[str, Head]) -> None:
        ends = accumulate(head.size for head in heads.values())
        self._rows = {
            name: slice(end - head.size, end)
            for (name, head), end in zip(heads.items(), ends, strict=True)
        }
        scale = [[head.scale] for head in heads.values() for _ in range(head.size)]
        self.scale: Floats = np.array(scale, np.float32)

    def split[Rows: (Array, Tensor)](self, joined: Rows) -> dict[str, Rows]:
        """Views, so writing to them fills `joined`."""
        return {name: joined[rows] for name, rows in self._rows.items()}


class Model(Settings):
    needs_planes: ClassVar[bool] = False

    @abstractmethod
    def torso(self, spec: Spec) -> Torso: ...


@dataclass(frozen=True)
class Blueprint:
    """All that a run's networks are built from."""

    model: Model
    spec: Spec
    heads: dict[str, Head]
    by_seat: bool
    seed: int


class MLP(Model):
    hidden: list[Width] = Field(min_length=1, max_length=64)

    def torso(self, spec: Spec) -> Torso:
        from snake_rl.networks.torsos import MLPTorso

        return MLPTorso(spec, self.hidden)


class ResidualMLP(Model):
    width: Width
    blocks: Blocks

    def torso(self, spec: Spec) -> Torso:
        from snake_rl.networks.torsos import ResidualMLPTorso

        return ResidualMLPTorso(spec, self.width, self.blocks)


class Gated(Model):
    width: Width
    gates: Width
    blocks: Blocks
    line_channels: int = Field(ge=0, le=256)

    def torso(self, spec: Spec) -> Torso:
        from snake_rl.networks.gated import GatedTorso

        return GatedTorso(spec, self.width, self.gates, self.blocks, self.line_channels)


class CNN(Model):
    needs_planes: ClassVar[bool] = True

    channels: list[Annotated[int, Field(ge=1, le=1024)]] = Field(min_length=1, max_length=64)
    width: Width

    def torso(self, spec: Spec) -> Torso:
        from snake_rl.networks.torsos import CNNTorso

        return CNNTorso(spec, self.channels, self.width)


class ResNet(Model):
    needs_planes: ClassVar[bool] = True

    channels: int = Field(ge=1, le=1024)
    blocks: Blocks
    width: Width

    def torso(self, spec: Spec) -> Torso:
        from snake_rl.networks.torsos import ResNetTorso

        return ResNetTorso(spec, self.channels, self.blocks, self.width)
