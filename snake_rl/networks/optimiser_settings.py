"""The settings of `optimiser`, apart from it so that checking them imports no torch."""

from typing import Annotated

from pydantic import Field

from snake_rl.settings import Settings

type Decay = Annotated[float, Field(ge=0, lt=1)]


class OptimiserSettings(Settings):
    precondition: bool
    beta1: Decay
    beta2: Decay
    max_gradient_norm: float = Field(gt=0)
    refresh: int = Field(ge=1)
    covariance_decay: Decay
