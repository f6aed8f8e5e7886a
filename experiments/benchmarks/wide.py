"""Every algorithm, game and torso, each beside its arithmetic limit; then the other interfaces."""

import argparse
import itertools
import sys

from rich import box
from rich.console import Console
from rich.table import Table

from experiments.benchmarks import interfaces
from experiments.benchmarks.arithmetic import limit
from experiments.benchmarks.measure import Result, measure
from snake_rl.config.compose import compose

CELLS = [
    "algo=a2c",
    "algo=a2c workers=0",
    "algo=a2c workers=16",
    "algo=a2c env.size=6",
    "algo=a2c env.size=20",
    "algo=a2c model=resnet workers=0",
    "algo=a2c env=snake_classic",
    "algo=a2c env=gomoku6",
    "algo=ppo",
    "algo=ppo model=residual_mlp",
    "algo=ppo env=snake_classic model=cnn",
    "algo=ppo env=tictactoe",
    "algo=ppo env=gomoku15",
    "algo=ppo env=gymnasium env.id=CartPole-v1",
    "algo=dqn",
    "algo=dqn workers=0",
    "algo=dqn env=connect4",
    "algo=dqn env=othello",
    "algo=alphazero env=connect4",
    "algo=alphazero env=connect4 workers=16",
    "algo=alphazero env=tictactoe workers=0",
    "algo=alphazero env=gomoku6",
    "algo=alphazero env=gomoku15",
    "algo=alphazero env=othello6 model=residual_mlp",
    "algo=alphazero env=snake env.size=6",
]


# So that no cell's time includes compiling its learner's kernels.
_WARM_UPS: list[dict[str, object]] = [
    {"algo": "a2c"},
    {"algo": "dqn"},
    {"algo": "alphazero", "env": "tictactoe"},
]


def calls_per_step(result: Result) -> float:
    calls = sum(
        line.get("network_calls_per_second", 0) * (line["seconds"] - before["seconds"])
        for before, line in itertools.pairwise([{"seconds": 0}, *result.lines])
    )
    return float(calls / result.lines[-1]["env_steps"]) or 1


def training(cells: list[str], seconds: float) -> Table:
    table = Table("Cell", "Steps/s", "Limit", "Share", "Start-up", "Memory", box=box.MARKDOWN)
    for settings in _WARM_UPS:
        measure("ours", 0.01, 0, settings | {"workers": 0})
    for cell in cells:
        result = measure("ours", seconds, 0, dict(each.split("=", 1) for each in cell.split()))
        speed, most = result.steps_per_second, limit(compose(cell.split()), calls_per_step(result))
        row = [f"`{cell}`", f"{speed:,.0f}", f"{most:,.0f}", f"{speed / most:.0%}"]
        row += [f"{result.start_up:.0f} s", f"{result.peak_memory / 1e9:.1f} GB"]
        print(*row, file=sys.stderr)
        table.add_row(*row)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cells", nargs="*", help="settings in quotes, to time only those")
    parser.add_argument("--seconds", type=float, default=6, help="of training in each cell")
    options = parser.parse_args()
    Console(width=160).print(training(options.cells or CELLS, options.seconds))
    if not options.cells:
        interfaces.main()


if __name__ == "__main__":
    main()
