"""Local and central inference, side by side, with a small network and a large one."""

import argparse

from rich import box
from rich.console import Console
from rich.table import Table

from experiments.benchmarks.measure import measure

CASES: dict[str, dict[str, object]] = {
    "A2C on Snake, `mlp`": {},
    "AlphaZero on Connect Four, `resnet`": {
        "algo": "alphazero",
        "env": "connect4",
        "model": "resnet",
        "algo.games": 64,
        "algo.batch": 256,
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="of each run")
    parser.add_argument("--workers", type=int, default=4)
    options = parser.parse_args()
    table = Table("Run", "Inference", "Steps/s", "Start-up", "Peak PSS", box=box.MARKDOWN)
    for name, settings in CASES.items():
        for inference in ("local", "central"):
            chosen = settings | {"inference": inference, "workers": options.workers}
            result = measure("ours", options.seconds, 0, chosen)
            speed, memory = f"{result.steps_per_second:,.0f}", f"{result.peak_memory / 1e9:.2f} GB"
            table.add_row(name, inference, speed, f"{result.start_up:.1f} s", memory)
    Console(width=160).print(table)


if __name__ == "__main__":
    main()
