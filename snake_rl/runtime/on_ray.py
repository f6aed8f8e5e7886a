"""Training on Ray: an actor for each worker, and one for the learner, which calls them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import ray
from ray.exceptions import RayActorError, RayError, RayTaskError

from snake_rl.config.schema import Config
from snake_rl.errors import InputError, TrainingError
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runtime.actors import CentralInference, LearnerActor, PredictorActor, WorkerActor
from snake_rl.runtime.cluster import connected
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.plan import make_plan


class OnRay:
    def __init__(self, learner: Any, workers: int) -> None:
        self._learner, self._workers = learner, workers

    def ready(self, waiting: Callable[[], None]) -> str:
        hardware = self._learner.call.remote("hardware")
        while not ray.wait([hardware], timeout=0.1)[0]:
            waiting()
        return f"{self._workers} worker{'s' * (self._workers > 1)} on Ray, {_result(hardware)}"

    def advance(self, seconds: float) -> dict[str, Any]:
        line: dict[str, Any] = _result(self._learner.call.remote("advance", seconds))
        return line

    def snapshot(self) -> Checkpoint:
        checkpoint: Checkpoint = _result(self._learner.call.remote("snapshot"))
        return checkpoint


def _result(reference: Any) -> Any:
    try:
        return ray.get(reference)
    except RayError as error:
        cause = error.cause if isinstance(error, RayTaskError) else error
        if isinstance(cause, TrainingError):
            raise cause from None
        if isinstance(cause, RayActorError) and not cause.actor_init_failed:
            who = "the learner" if cause is error else "a worker or the predictor"
            raise TrainingError(f"{who} died: it was killed, or ran out of memory.") from error
        raise


@contextmanager
def on_ray(config: Config, inputs: Inputs) -> Iterator[OnRay]:
    with connected(), ExitStack() as actors:
        resources = ray.cluster_resources()
        cores = int(resources.get("CPU", 1))
        gpu = config.device != "cpu" and resources.get("GPU", 0) >= 1
        if config.device == "cuda" and not gpu:
            raise InputError("device=cuda: the Ray cluster has no GPU.")
        plan = make_plan(config, cores)

        def spawn(kind: type, *arguments: Any, **options: Any) -> Any:
            # An actor that reserves a core that does not exist waits for ever, so none does.
            options |= {"num_cpus": 0, "enable_task_events": False}
            actor: Any = ray.remote(kind).options(**options).remote(*arguments)
            actors.callback(ray.kill, actor)
            return actor

        central, share = None, float(gpu)
        if config.inference == "central":
            share /= 2
            central = CentralInference(
                spawn(PredictorActor, config, inputs.rival, plan.threads, num_gpus=share)
            )
        workers = [
            spawn(WorkerActor, config, inputs.rival, central, scheduling_strategy="SPREAD")
            for _ in config.algo.pace(plan.feed(config)).games
        ]
        learner = spawn(LearnerActor, config, plan, workers, central, inputs, num_gpus=share)
        yield OnRay(learner, len(workers))
