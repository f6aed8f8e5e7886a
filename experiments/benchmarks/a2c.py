"""A2C on 10×10 Snake: snake-rl, Stable-Baselines3 and RLlib in turn, on one game and network.

Each peer first tries several settings briefly. Its fastest and its best-learning ones then get a
full run. Needs Linux, the `peers` dependency group, and an otherwise idle machine.
"""

import argparse
import os
import sys
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from experiments.benchmarks.measure import Result, measure

CORES = os.process_cpu_count() or 1
FOOD = 80
OURS: list[dict[str, Any]] = [{"workers": "auto"}, {"workers": 16}, {"workers": 0}]
PEERS: dict[str, list[dict[str, Any]]] = {
    "sb3": [
        {"games": games, "unroll": unroll, "threads": threads}
        for games, unroll in [(256, 16), (1024, 8), (4096, 5), (16384, 5)]
        for threads in sorted({1, min(CORES, 8)})
    ],
    "rllib": [
        {"runners": runners, "games": games}
        for runners in (0, min(CORES, 8))
        for games in (64, 256)
    ],
}
NAMES = {"ours": "snake-rl", "sb3": "Stable-Baselines3 A2C", "rllib": "RLlib PPO"}


def trial(contender: str, seconds: float, seed: int, options: dict[str, Any]) -> Result:
    result = measure(contender, seconds, seed, options)
    speed, score = result.steps_per_second, result.best_score
    print(f"{contender} {options}: {speed:,.0f} steps/s, {score:.1f} food", file=sys.stderr)
    return result


def table(results: dict[str, list[Result]]) -> Table:
    best = {peer: max(r.steps_per_second for r in results[peer]) for peer in results.keys() & PEERS}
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
    options = parser.parse_args()

    trial("ours", 0.1, options.seed, {"workers": 0})  # fills the cache of compiled kernels
    results = {"ours": [trial("ours", options.seconds, options.seed, each) for each in OURS]}
    for peer in options.peers:
        tries = [trial(peer, options.try_seconds, options.seed, each) for each in PEERS[peer]]
        fastest = max(tries, key=lambda result: result.steps_per_second).options
        ablest = max(tries, key=lambda result: result.best_score).options
        chosen = [fastest] if fastest == ablest else [fastest, ablest]
        results[peer] = [trial(peer, options.seconds, options.seed, each) for each in chosen]
    Console(width=160).print(table(results))


if __name__ == "__main__":
    main()
