"""The Ray actors. Torch is imported inside those that need it, and never by the driver."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import ray

from snake_rl.arrays import Array, Ints, Weights
from snake_rl.config.schema import Config
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runtime.inference import Batcher, LocalInference, Outputs
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.memory import keep_freed_memory
from snake_rl.runtime.plan import Plan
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


class _RayCrew:
    def __init__(self, workers: list[Any], central: CentralInference | None) -> None:
        self._workers, self._central = workers, central

    def call(self, worker: int, method: str, *arguments: Any) -> Callable[[], Any]:
        return partial(ray.get, self._workers[worker].call.remote(method, *arguments))

    def serve(self, weights: Weights) -> Weights | None:
        if not self._central:
            return weights
        self._central.load(weights)
        return None


class _Actor:
    _held: object

    def call(self, method: str, *arguments: Any) -> Any:
        return getattr(self._held, method)(*arguments)


class WorkerActor(_Actor):
    def __init__(
        self, config: Config, rival: Checkpoint | None, central: CentralInference | None
    ) -> None:
        if central:
            keep_freed_memory()
        else:
            _compute_with(threads=1)
        self._held = Worker(config, central or LocalInference(config, rival, "cpu"), rival)


class PredictorActor(Batcher):
    def __init__(self, config: Config, rival: Checkpoint | None, threads: int) -> None:
        _compute_with(threads)
        super().__init__(LocalInference(config, rival, config.device))


class LearnerActor(_Actor):
    def __init__(
        self,
        config: Config,
        plan: Plan,
        workers: list[Any],
        central: CentralInference | None,
        inputs: Inputs,
    ) -> None:
        from snake_rl.runtime.trainer import Trainer

        _compute_with(plan.threads)
        self._held = Trainer(config, plan, _RayCrew(workers, central), inputs)
