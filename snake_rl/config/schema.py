"""The types and ranges of the settings in `conf/config.yaml`."""

import math
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from snake_rl.algorithms.algorithm import Algorithm
from snake_rl.games.game import Game
from snake_rl.networks.models import Model
from snake_rl.settings import Settings

type Decay = Annotated[float, Field(ge=0, lt=1)]
type Seconds = Annotated[float, Field(gt=0)]
# YAML 1.1 reads 6e7 as text.
type Steps = Annotated[
    int, Field(ge=1), BeforeValidator(lambda v: float(v) if type(v) is str else v)
]
type Text = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]


class Stop(Settings):
    steps: Steps | None
    seconds: Seconds | None
    default_steps: Steps

    def progress(self, steps: int, seconds: float) -> float:
        """The share of the way to the nearest limit."""
        if self.steps is None and self.seconds is None:
            return steps / self.default_steps
        return max(steps / (self.steps or math.inf), seconds / (self.seconds or math.inf))


class Interval(Settings):
    seconds: Seconds


class LadderSettings(Settings):
    share: float = Field(ge=0, le=0.5)
    games: int = Field(ge=2, le=10_000)


class OptimiserSettings(Settings):
    precondition: bool
    beta1: Decay
    beta2: Decay
    max_gradient_norm: float = Field(gt=0)
    refresh: int = Field(ge=1)
    covariance_decay: Decay


class WandbSettings(Settings):
    mode: Literal["auto", "online", "offline", "disabled"]
    project: Text = Field(pattern=r"^[^/\\#?%:]{1,128}$", description=r"a name without / \ # ? % :")
    entity: Text | None
    group: Text | None


class Config(Settings):
    """Everything that defines a run."""

    algo: Algorithm
    env: Game
    model: Model
    seed: int = Field(ge=0, lt=2**63)
    workers: Annotated[int, Field(ge=0, le=4096)] | Literal["auto"] = Field(
        description="auto, 0 (no Ray, one process) or more, up to 4096"
    )
    max_lag: int = Field(ge=0, le=65536)
    device: Literal["auto", "cpu", "cuda"]
    precision: Literal["auto", "float32", "bfloat16"]
    threads: Annotated[int, Field(ge=1, le=1024)] | Literal["auto"] = Field(
        description="auto, or 1 to 1024"
    )
    run_dir: Text | None
    resume: Text | None
    init_from: Text | None
    stop: Stop
    checkpoint: Interval
    report: Interval
    optimiser: OptimiserSettings
    wandb: WandbSettings
    ladder: LadderSettings

    @model_validator(mode="after")
    def _the_algorithm_suits_the_game(self) -> Self:
        if (seats := self.env.spec.seats) not in self.algo.seats:
            algo, env = type(self.algo).__name__, type(self.env).__name__
            raise ValueError(f"{algo} cannot learn {env}, a game for {seats}. Use algo=alphazero")
        return self
