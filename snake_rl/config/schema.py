"""The types and ranges of the settings in `conf/config.yaml`."""

import math
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from snake_rl.algorithms.algorithm import Algorithm
from snake_rl.games.game import NO_PLANES, Environment, Game
from snake_rl.networks.models import Blueprint, Model
from snake_rl.networks.optimiser_settings import OptimiserSettings
from snake_rl.settings import Settings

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


class CheckpointSettings(Interval):
    keep: Annotated[int, Field(ge=3)] | None = Field(description="3 or more, or null to keep all")


class Faults(Settings):
    patience: Seconds
    retries: int = Field(ge=0)


class LadderSettings(Settings):
    share: float = Field(ge=0, le=0.5)
    games: int = Field(ge=2, le=10_000)


class WandbSettings(Settings):
    mode: Literal["auto", "online", "offline", "disabled"]
    project: Text = Field(pattern=r"^[^/\\#?%:]{1,128}$", description=r"a name without / \ # ? % :")
    entity: Text | None
    group: Text | None


class Config(Settings):
    """Everything that defines a run."""

    algo: Algorithm
    env: Environment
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
    inference: Literal["local", "central"]
    networks: Literal["auto", "shared", "by_seat"]
    opponent: Text | None
    opponent_seat: Literal["both", "first", "second"]
    run_dir: Text | None
    resume: Text | None
    init_from: Text | None
    upload_to: Text | None
    stop: Stop
    faults: Faults
    checkpoint: CheckpointSettings
    report: Interval
    optimiser: OptimiserSettings
    wandb: WandbSettings
    ladder: LadderSettings

    @property
    def by_seat(self) -> bool:
        """Each seat has a network of its own."""
        spec = self.env.spec
        wanted = not spec.alike if self.networks == "auto" else self.networks == "by_seat"
        return wanted and spec.seats > 1

    @property
    def blueprint(self) -> Blueprint:
        spec = self.env.spec
        return Blueprint(self.model, spec, self.algo.heads(spec), self.by_seat, self.seed)

    @model_validator(mode="after")
    def _the_parts_suit_each_other(self) -> Self:
        algo, env, spec = self.algo, self.env, self.env.spec
        name, copies = type(algo).__name__, isinstance(env, Game)
        no_copies = (
            f"a Game, whose positions can be copied; a {type(env).__name__} environment's cannot"
        )
        problems = {
            f"{name} searches, which needs {no_copies}. Use a2c, ppo or dqn": (
                algo.searches and not copies
            ),
            f"algo.opening needs {no_copies}": algo.opening and not copies,
            f"{name} plays every seat with one network, so it takes no opponent or by_seat": (
                algo.searches and (self.by_seat or self.opponent)
            ),
            f"an opponent needs a game for two, and this is one for {spec.seats}": (
                self.opponent and spec.seats != 2
            ),
            f"{type(self.model).__name__} needs images, and these observations have the shape "
            f"{spec.observation_shape}. Use model=mlp": (
                self.model.needs_planes and spec.planes == NO_PLANES
            ),
        }
        for problem, found in problems.items():
            if found:
                raise ValueError(problem)
        return self
