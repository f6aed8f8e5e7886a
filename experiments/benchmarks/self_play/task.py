"""What every contender is given, and how its processes are timed together."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snake_rl.config.compose import compose
from snake_rl.config.schema import Config

CORES = os.process_cpu_count() or 1
SIMULATIONS = 32
NETWORKS = {
    "mlp": ["model=mlp", "model.hidden=[256,256]"],
    "resnet": ["model=resnet", "model.channels=64", "model.blocks=4", "algo.games=32"],
}

# Each item is a stretch of play: its simulations and network calls, and the precision of those.
type Play = Iterator[tuple[int, int, str]]


@dataclass(frozen=True)
class Speed:
    options: dict[str, Any]
    simulations: float  # a second, over all the processes
    calls: float
    precision: str


def task(network: str) -> Config:
    settings = ["algo=alphazero", "env=connect4", f"algo.simulations={SIMULATIONS}"]
    return compose([*settings, *NETWORKS[network]])


def measure(contender: str, network: str, seconds: float, options: dict[str, Any]) -> Speed:
    """Several processes get a core each. None is timed until all have compiled and warmed up."""
    settings = dict(options)
    count, cores = settings.pop("processes"), sorted(os.sched_getaffinity(0))
    with ExitStack() as stack:
        processes = []
        for seed in range(count):
            pinned = ["taskset", "--cpu-list", str(cores[seed])] if count > 1 else []
            argument = json.dumps({"network": network, "seed": seed, **settings})
            command = [*pinned, sys.executable, "-m", f"{__package__}.{contender}", argument]
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                bufsize=1,
                cwd=Path(__file__).parents[3],
                env=os.environ | {"JAX_PLATFORMS": "cpu"},
            )
            processes.append(stack.enter_context(process))

        def answers() -> list[str]:
            lines = [process.stdout.readline() for process in processes if process.stdout]
            if not all(lines):
                raise SystemExit(f"{contender} {options} failed.")
            return lines

        answers()
        for process in processes:
            print(seconds, file=process.stdin)
        simulations, calls, precisions = zip(*map(json.loads, answers()), strict=True)
    return Speed(options, sum(simulations), sum(calls), precisions[0])


def serve(play: Callable[..., Play]) -> None:
    """The entry point of a contender's module."""
    stretches = play(**json.loads(sys.argv[1]))
    next(stretches)
    seconds = float(input("ready\n"))
    started, simulations, calls = time.perf_counter(), 0, 0
    for simulated, called, precision in stretches:
        simulations, calls = simulations + simulated, calls + called
        if (spent := time.perf_counter() - started) >= seconds:
            print(json.dumps([simulations / spent, calls / spent, precision]))
            return
