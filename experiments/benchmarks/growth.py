"""Time and memory at ten times the usual games, replay and simulations."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import psutil
from rich import box
from rich.console import Console
from rich.table import Table

from snake_rl.config.compose import compose
from snake_rl.runtime.in_process import in_process
from snake_rl.runtime.inputs import Inputs

_SEARCH = "algo=alphazero env=connect4"
# Settings, and the one that grows with its usual value.
CASES = [
    ("algo=a2c", "algo.games", 128),
    ("algo=dqn algo.unroll=8", "algo.games", 1024),
    (f"{_SEARCH} algo.unroll=4", "algo.games", 512),
    (f"{_SEARCH} algo.unroll=4", "algo.simulations", 16),
    ("algo=dqn", "algo.window", 500_000),
    (f"{_SEARCH} algo.window_share=1", "algo.window", 1_000_000),
]


def _filled(state: dict[str, Any], size: int) -> dict[str, Any]:
    """A buffer's state, with its content repeated until it is full: playing would take minutes."""
    if "positions" in state:
        own, rows = state["positions"], np.arange(size) % len(state["positions"]["steps"])
        rings = {name: ring[rows] for name, ring in own["rings"].items()}
        rings["key"] = np.random.default_rng(0).integers(2**63, size=size, dtype=np.uint64) | 1
        return state | {"positions": {"seen": size, "steps": np.arange(size), "rings": rings}}
    own, rows = state["played"], np.arange(size) % len(state["played"]["links"])
    arrays = {name: part[rows] for name, part in own.items() if isinstance(part, np.ndarray)}
    return state | {"played": own | arrays | {"seen": size, "lanes": {}}}


def measured(settings: str, key: str, value: int) -> tuple[float, int]:
    """Seconds a step, and the bytes that the process then holds."""
    fixed = ["workers=0", "threads=1", "ladder.share=0", "stop.steps=1e12"]
    with in_process(compose([*settings.split(), *fixed, f"{key}={value}"])) as start:
        trainer = start(Inputs())
        trainer.advance(0)
        if key == "algo.window":
            trainer._buffer.restore(_filled(trainer._buffer.state(), value))
        trainer.report()
        trainer.advance(2)
        line = trainer.report() or {}
        return 1 / line["steps_per_second"], psutil.Process().memory_info().rss


def main() -> None:
    table = Table("Run", "Ten times", "Time a step", "Memory", box=box.MARKDOWN)
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        for settings, key, usual in CASES:
            (time, memory), (more_time, more_memory) = (
                pool.submit(measured, settings, key, value).result()
                for value in (usual, 10 * usual)
            )
            sizes = f"{memory / 1e9:.2f} to {more_memory / 1e9:.2f} GB"
            table.add_row(f"`{settings}`", f"`{key}={usual}`", f"× {more_time / time:.2f}", sizes)
    Console(width=160).print(table)


if __name__ == "__main__":
    main()
