"""10×10 Snake: snake-rl, Stable-Baselines3 and RLlib in turn, on one game and network.

Each peer first tries several settings briefly. Its fastest and its best-learning ones then get a
full run. Needs Linux, the `peers` dependency group, and an otherwise idle machine.
"""

import argparse
import os
import sys
from typing import Any

import torch
from rich import box
from rich.console import Console
from rich.table import Table

from experiments.benchmarks.measure import Result, measure
from experiments.benchmarks.same_task import DEFAULTS
from snake_rl.networks.hardware import choose_device, choose_dtype

CORES = os.process_cpu_count() or 1
FOOD = 80
PEERS = ("sb3", "rllib")
THREADS = sorted({1, min(CORES, 8)})
# Games by steps. PPO's and DQN's minibatch and replay ratio are ours, whichever is tried.
SB3_SHAPES = {
    "a2c": [(256, 16), (1024, 8), (4096, 5), (16384, 5)],
    "ppo": [(512, 32), (4096, 4)],
    "dqn": [(1024, 32), (4096, 1), (16384, 1)],
}
# What the peers do without, or are run without. One more of our runs leaves it out too.
PLAIN: dict[str, dict[str, Any]] = {
    "ppo": {"optimiser.precondition": False},
    "dqn": {
        "optimiser.precondition": False,
        "algo.double": False,
        "algo.dueling": False,
        "algo.n_step": 1,
        "algo.priority_exponent": 0,
    },
}
NAMES = {"ours": "snake-rl", "sb3": "Stable-Baselines3", "rllib": "RLlib"}


def candidates(peer: str, algo: str) -> list[dict[str, Any]]:
    if peer == "rllib":
        return [{"runners": n, "games": games} for n in (0, min(CORES, 8)) for games in (64, 256)]
    native = choose_dtype("auto", choose_device("cpu"), DEFAULTS.env.spec) == torch.bfloat16
    return [
        {"games": games, "unroll": unroll, "threads": threads, "bfloat16": bfloat16}
        for games, unroll in SB3_SHAPES[algo]
        for threads in THREADS
        for bfloat16 in sorted({False, native})
    ]


def trial(contender: str, seconds: float, seed: int, options: dict[str, Any]) -> Result:
    result = measure(contender, seconds, seed, options)
    speed, score = result.steps_per_second, result.best_score
    print(f"{contender} {options}: {speed:,.0f} steps/s, {score:.1f} food", file=sys.stderr)
    return result


def table(results: dict[str, list[Result]]) -> Table:
    best = {
        peer: max(r.steps_per_second for r in results[peer]) for peer in PEERS if peer in results
    }
    peers = [peer for peer in PEERS if peer in best]
    columns = [
        "Steps/s",
        *(f"× {peer}" for peer in peers),
        f"To {FOOD} food",
        "Start-up",
        "Peak PSS",
    ]
    rows = Table("Contender", "Settings", *columns, box=box.MARKDOWN)
    for contender, runs in results.items():
        for result in runs:
            seconds = result.seconds_to(FOOD)
            rows.add_row(
                NAMES[contender],
                " ".join(f"{key}={value}" for key, value in result.options.items()),
                f"{result.steps_per_second:,.0f}",
                *(f"{result.steps_per_second / best[peer]:.2f}" for peer in peers),
                f"{seconds:.1f} s" if seconds else f"not reached (best {result.best_score:.0f})",
                f"{result.start_up:.1f} s",
                f"{result.peak_memory / 1e9:.2f} GB",
            )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="of each full run")
    parser.add_argument("--try-seconds", type=float, default=8, help="of each brief one")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--algo", choices=list(SB3_SHAPES), default="a2c")
    parser.add_argument("--workers", nargs="+", default=["auto", "16", "0"], help="ours")
    options = parser.parse_args()

    def run(contender: str, seconds: float, settings: dict[str, Any]) -> Result:
        return trial(contender, seconds, options.seed, {"algo": options.algo} | settings)

    run("ours", 0.1, {"workers": 0})  # fills the cache of compiled kernels
    results = {"ours": [run("ours", options.seconds, {"workers": n}) for n in options.workers]}
    if options.algo in PLAIN:
        results["ours"].append(run("ours", options.seconds, PLAIN[options.algo]))
    for peer in options.peers:
        tries = [run(peer, options.try_seconds, each) for each in candidates(peer, options.algo)]
        fastest = max(tries, key=lambda result: result.steps_per_second).options
        ablest = max(tries, key=lambda result: result.best_score).options
        chosen = [fastest] if fastest == ablest else [fastest, ablest]
        results[peer] = [run(peer, options.seconds, each) for each in chosen]
    Console(width=160).print(table(results))


if __name__ == "__main__":
    main()
