"""The Ray actors. Torch is imported inside those that need it, and never by the driver."""

import traceback
from contextlib import ExitStack
from functools import partial
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from snake_rl.arrays import Array, Ints, Weights
from snake_rl.config.schema import Config
from snake_rl.errors import TrainingError
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runtime.inference import Batcher, LocalInference, Outputs, needs_torch
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.memory import keep_freed_memory, require_room, settle
from snake_rl.runtime.placement import Placement
from snake_rl.runtime.plan import Plan
from snake_rl.runtime.ray_crew import Failure, RayCrew
from snake_rl.runtime.worker import Worker

_FOR_LIFE = ExitStack()


def _compute_with(threads: int) -> None:
    from snake_rl.networks.hardware import computing

    keep_freed_memory()
    _FOR_LIFE.enter_context(computing(threads))


class CentralInference:
    def __init__(self, predictor: Any) -> None:
        self._predictor = predictor

    def predict(self, name: str, observation: Array, seat: Ints) -> Outputs:
        outputs: Outputs = ray.get(self._predictor.predict.remote(name, observation, seat))
        return outputs

    def load(self, weights: Weights) -> None:
        ray.get(self._predictor.load.remote(weights))


def spawn(kind: type, *arguments: Any, **options: Any) -> Any:
    """The actor ends with the process that made it."""
    options = {"num_cpus": 0, "enable_task_events": False} | options
    return ray.remote(kind).options(**options).remote(*arguments)


class WorkerActor:
    def __init__(
        self, config: Config, rival: Checkpoint | None, central: CentralInference | None
    ) -> None:
        self._worker: Worker | Failure
        try:
            if with_torch := not central and needs_torch(config, rival):
                _compute_with(threads=1)
            else:
                keep_freed_memory()
            inference = central or LocalInference(config, rival, "cpu", with_torch)
            self._worker = Worker(config, inference, rival)
            settle()
        except Exception as error:
            self._worker = _failure(error)

    def call(self, method: str, *arguments: Any) -> Any:
        if isinstance(self._worker, Failure):
            return self._worker
        try:
            return getattr(self._worker, method)(*arguments)
        except Exception as error:  # the user's environment may raise anything
            self._worker = _failure(error)
            return self._worker


def _failure(error: Exception) -> Failure:
    if isinstance(error, TrainingError):
        return Failure(str(error), final=True)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return Failure(f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})")


class PredictorActor(Batcher):
    def __init__(self, config: Config, rival: Checkpoint | None, threads: int) -> None:
        _compute_with(threads)
        super().__init__(LocalInference(config, rival, config.device))


class LearnerActor:
    """It makes the other actors, so they end with it, and a new learner starts clean."""

    def start(self, config: Config, plan: Plan, place: Placement, inputs: Inputs) -> None:
        require_room(config)
        central = None
        if config.inference == "central":
            here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), False)
            options = {"num_gpus": place.gpus, "scheduling_strategy": here}
            central = CentralInference(
                spawn(PredictorActor, config, inputs.rival, plan.threads, **options)
            )
        pace = config.algo.pace(plan.feed(config))
        # In lock-step every worker is needed, so none may wait for a core.
        elastic = place.elastic and pace.together == 1
        options = {"num_cpus": int(elastic), "scheduling_strategy": "SPREAD"}
        hire = partial(spawn, WorkerActor, config, inputs.rival, central, **options)
        crew = RayCrew(hire, pace, config.faults, elastic, central.load if central else None)

        from snake_rl.runtime.trainer import Trainer  # while the workers start

        _compute_with(plan.threads)
        self._trainer = Trainer(config, plan, crew, inputs)
        settle()

    def address(self) -> str:
        return str(ray.util.get_node_ip_address())

    def call(self, method: str, *arguments: Any) -> Any:
        return getattr(self._trainer, method)(*arguments)
