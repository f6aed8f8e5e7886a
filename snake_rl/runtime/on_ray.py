"""Training on Ray, as the driver sees it: one actor, the learner, which runs the workers."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ray
from ray.exceptions import ObjectLostError, RayActorError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from snake_rl.config.schema import Config
from snake_rl.errors import InputError, LearnerLostError, TrainingError
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runtime.actors import LearnerActor, spawn
from snake_rl.runtime.cluster import connected, named_cluster
from snake_rl.runtime.crew import Roll
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.placement import place

_QUIET = 10.0  # seconds that actors may take to start, before the user is told what is missing
_LOST = (RayActorError, ObjectLostError, ray.exceptions.OutOfMemoryError)


class OnRay:
    def __init__(self, config: Config, inputs: Inputs) -> None:
        nodes = [node for node in ray.nodes() if node["Alive"]]
        here, elastic = ray.get_runtime_context().get_node_id(), named_cluster() or len(nodes) > 1
        plan, self._place = place(config, nodes, here, elastic)
        options: dict[str, Any] = {"num_cpus": self._place.cpus, "num_gpus": self._place.gpus}
        options["scheduling_strategy"] = "DEFAULT"  # and not the placement group of a Tune trial
        if self._place.node:
            options["scheduling_strategy"] = NodeAffinitySchedulingStrategy(
                self._place.node, soft=True, _spill_on_unavailable=True
            )
        self._learner = spawn(LearnerActor, **options)
        self._address = self._learner.address.remote()
        self._started = self._learner.start.remote(config, plan, self._place, inputs)
        self._workers = len(config.algo.pace(plan.feed(config)).games)
        self._present, self._changed, self._told = 0, time.monotonic(), -1

    def ready(self, waiting: Callable[[list[str]], None]) -> str:
        told, place = False, self._place
        while not ray.wait([self._address], timeout=0.1)[0]:
            late = not told and time.monotonic() - self._changed > _QUIET
            need = f"a node with {place.cpus} CPU and {place.gpus:g} GPU free, for the learner"
            waiting([f"Waiting for {need}. {_capacity()}"] if late else [])
            told |= late
        while not ray.wait([self._started], timeout=0.1)[0]:
            waiting([])
        _result(self._started)
        self._changed = time.monotonic()
        while not (roll := self.roll()).ready:
            waiting(roll.news)
            time.sleep(0.05)
        waiting(roll.news)
        where = f" at {_result(self._address)}" if place.elastic else ""
        workers = f"{self._workers} worker{'s' * (self._workers > 1)}"
        return f"{workers} on Ray, and the learner{where} on {self._call('hardware')}"

    def roll(self) -> Roll:
        roll: Roll = self._call("roll")
        if roll.workers != self._present:
            self._present, self._changed = roll.workers, time.monotonic()
        settled = time.monotonic() - self._changed > _QUIET
        if self._place.elastic and settled and roll.workers != self._told:
            self._told, missing = roll.workers, self._workers - roll.workers
            if missing and ray.available_resources().get("CPU", 0) < missing:
                roll.news.append(
                    f"{roll.workers} of {self._workers} workers are playing. Waiting for "
                    f"{missing} CPU, one for each of the rest. {_capacity()}"
                )
        return roll

    def advance(self, seconds: float) -> bool:
        return bool(self._call("advance", seconds))

    def report(self) -> dict[str, Any] | None:
        line: dict[str, Any] | None = self._call("report")
        return line

    def snapshot(self, hurry: bool = False) -> Checkpoint:
        checkpoint: Checkpoint = self._call("snapshot", hurry)
        return checkpoint

    def clip(self) -> bytes | None:
        clip: bytes | None = self._call("clip")
        return clip

    def close(self) -> None:
        ray.kill(self._learner)

    def _call(self, method: str, *arguments: Any) -> Any:
        return _result(self._learner.call.remote(method, *arguments))


def _capacity() -> str:
    free, whole = ray.available_resources(), ray.cluster_resources()
    parts = (f"{free.get(name, 0):g} of {whole.get(name, 0):g} {name}" for name in ("CPU", "GPU"))
    return f"The cluster has {' and '.join(parts)} free."


def _result(reference: Any) -> Any:
    try:
        return ray.get(reference)
    except RayError as error:
        cause = error.cause if isinstance(error, RayTaskError) else error
        if isinstance(cause, TrainingError | InputError):
            raise cause from None
        if isinstance(cause, _LOST) and not getattr(cause, "actor_init_failed", False):
            who = "the learner" if cause is error else "the predictor"
            raise LearnerLostError(
                f"{who} died: it was killed, lost its machine or ran out of memory."
            ) from error
        raise


@contextmanager
def on_ray(config: Config) -> Iterator[Callable[[Inputs], OnRay]]:
    with connected():
        yield lambda inputs: OnRay(config, inputs)
