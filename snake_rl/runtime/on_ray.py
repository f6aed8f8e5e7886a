"""Training on Ray: an actor for each worker, and one for the learner, which calls them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import ray
from ray.exceptions import RayActorError, RayError, RayTaskError

from snake_rl.config.schema import Config
from snake_rl.errors import InputError, TrainingError
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runtime.cluster import connected
from snake_rl.runtime.plan import Plan, make_plan


class _RayCrew:
    def __init__(self, workers: list[Any]) -> None:
        self._workers = workers

    def call(self, worker: int, method: str, *arguments: Any) -> Callable[[], Any]:
        return partial(ray.get, self._workers[worker].call.remote(method, *arguments))


class _Actor:
    """Holds a Worker or a Trainer. They are imported here, so the driver never loads torch."""

    def __init__(self, threads: int) -> None:
        from snake_rl.networks.hardware import computing, keep_freed_memory

        keep_freed_memory()
        self._for_life = ExitStack()
        self._for_life.enter_context(computing(threads))
        self._held: object = None

    def call(self, method: str, *arguments: Any) -> Any:
        return getattr(self._held, method)(*arguments)


class WorkerActor(_Actor):
    def __init__(self, config: Config) -> None:
        super().__init__(threads=1)
        from snake_rl.runtime.worker import Worker

        self._held = Worker(config, "cpu")


class LearnerActor(_Actor):
    def __init__(
        self, config: Config, plan: Plan, workers: list[Any], start: Checkpoint | None
    ) -> None:
        super().__init__(plan.threads)
        from snake_rl.runtime.trainer import Trainer

        self._held = Trainer(config, plan, _RayCrew(workers), start)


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
            who = "the learner" if cause is error else "a worker"
            raise TrainingError(f"{who} died: it was killed, or ran out of memory.") from error
        raise


@contextmanager
def on_ray(config: Config, start: Checkpoint | None) -> Iterator[OnRay]:
    with connected(), ExitStack() as actors:
        resources = ray.cluster_resources()
        cores = int(resources.get("CPU", 1))
        gpu = config.device != "cpu" and resources.get("GPU", 0) >= 1
        if config.device == "cuda" and not gpu:
            raise InputError("device=cuda: the Ray cluster has no GPU.")
        plan = make_plan(config, cores)

        def spawn(kind: type, *arguments: Any, **options: Any) -> Any:
            actor: Any = (
                ray.remote(kind).options(enable_task_events=False, **options).remote(*arguments)
            )
            actors.callback(ray.kill, actor)
            return actor

        # An actor that reserves a core that does not exist waits for ever, so none reserves any.
        workers = [
            spawn(WorkerActor, config, num_cpus=0, scheduling_strategy="SPREAD")
            for _ in plan.buffer(config).pace.games
        ]
        learner = spawn(LearnerActor, config, plan, workers, start, num_cpus=0, num_gpus=int(gpu))
        yield OnRay(learner, len(workers))
