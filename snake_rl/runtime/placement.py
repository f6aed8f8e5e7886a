"""What a run asks Ray for, given the nodes that it has now."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.runtime.plan import Plan, make_plan


@dataclass(frozen=True)
class Placement:
    # On a cluster, actors reserve cores, so that jobs share it and an autoscaler sees the demand.
    # On one machine they reserve none: an actor that reserves a missing core waits for ever.
    elastic: bool
    cpus: int  # the learner's
    gpus: float  # the learner's, and as much again for a central predictor
    node: str | None  # where the learner would rather be


def place(
    config: Config, nodes: Sequence[dict[str, Any]], here: str, elastic: bool
) -> tuple[Plan, Placement]:
    """`nodes` are the live ones of `ray.nodes()`, and `here` is the id of the driver's."""
    cpus = {node["NodeID"]: int(node["Resources"].get("CPU", 0)) for node in nodes}
    with_gpu = [node["NodeID"] for node in nodes if node["Resources"].get("GPU", 0) >= 1]
    if config.device == "cuda" and not with_gpu and not elastic:
        raise InputError("device=cuda: Ray finds no GPU here.")
    gpu = config.device == "cuda" or (config.device == "auto" and bool(with_gpu))
    gpus = gpu / (2 if config.inference == "central" else 1)
    total = sum(cpus.values())
    plan = make_plan(config, max(1, total))
    if not elastic:
        return plan, Placement(elastic, 0, gpus, None)
    largest = max((cpus[node] for node in (with_gpu if gpu else cpus)), default=0)
    reserved = max(0, min(plan.threads, largest, total - 1))
    threads = max(1, reserved) if config.threads == "auto" else plan.threads
    # Beside the driver, checkpoints cross no network, and the head is the node least likely to go.
    node = here if not gpu and cpus.get(here, 0) >= reserved else None
    return replace(plan, threads=threads, cores=plan.workers), Placement(True, reserved, gpus, node)
