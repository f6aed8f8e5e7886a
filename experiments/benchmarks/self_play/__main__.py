"""Simulations a second of Connect Four self-play: snake-rl, pgx + mctx and OpenSpiel in turn.

All have the same untrained network and the same simulations a move. Each peer first tries several
settings briefly, and its fastest gets a full run. Needs Linux, the `peers` dependency group, and an
otherwise idle machine.
"""

import argparse
import sys
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from experiments.benchmarks.self_play.task import CORES, NETWORKS, Speed, measure

NAMES = {"ours": "snake-rl", "pgx_mctx": "pgx + mctx", "openspiel": "OpenSpiel"}


def candidates(contender: str, network: str) -> list[dict[str, Any]]:
    """With one process, XLA spreads over the cores itself."""
    if contender != "pgx_mctx":
        return [{"processes": CORES}]
    small, large = (256, 1024) if network == "mlp" else (16, 64)
    tries = [(CORES, small // 4, "float32"), (CORES, small, "float32"), (CORES, large, "float32")]
    tries += [(1, large, "float32"), (CORES, small, "bfloat16")]
    return [dict(zip(("processes", "games", "precision"), each, strict=True)) for each in tries]


def trial(contender: str, network: str, seconds: float, options: dict[str, Any]) -> Speed:
    speed = measure(contender, network, seconds, options)
    print(f"{network} {contender} {options}: {speed.simulations:,.0f}/s", file=sys.stderr)
    return speed


def table(results: dict[str, dict[str, Speed]]) -> Table:
    columns = "Simulations/s", "Network calls/s", "Precision", "snake-rl's lead"
    rows = Table("Network", "Contender", "Settings", *columns, box=box.MARKDOWN)
    for network, speeds in results.items():
        for contender, speed in speeds.items():
            rows.add_row(
                network,
                NAMES[contender],
                " ".join(f"{key}={value}" for key, value in speed.options.items()),
                f"{speed.simulations:,.0f}",
                f"{speed.calls:,.0f}",
                speed.precision,
                f"{speeds['ours'].simulations / speed.simulations:.2f}" * (contender != "ours"),
            )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15, help="of each full run")
    parser.add_argument("--try-seconds", type=float, default=3, help="of each brief one")
    parser.add_argument("--networks", nargs="+", choices=list(NETWORKS), default=list(NETWORKS))
    options = parser.parse_args()

    results: dict[str, dict[str, Speed]] = {network: {} for network in options.networks}
    for network, speeds in results.items():
        for contender in NAMES:
            best, *others = choices = candidates(contender, network)
            if others:
                tries = [trial(contender, network, options.try_seconds, each) for each in choices]
                best = max(tries, key=lambda speed: speed.simulations).options
            speeds[contender] = trial(contender, network, options.seconds, best)
    Console(width=160).print(table(results))


if __name__ == "__main__":
    main()
