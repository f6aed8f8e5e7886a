"""The error rate on a file of solved positions, against the training time of each checkpoint."""

import argparse
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from snake_rl.envs.table import Turn
from snake_rl.errors import exit_on_error
from snake_rl.evaluation.agent import Agent
from snake_rl.evaluation.limits import evaluation_stream, require_game
from snake_rl.evaluation.solved import read_solved
from snake_rl.runs.checkpoint import read_checkpoint
from snake_rl.runs.run import Run


def table(run: Run, positions: Path, simulations: list[int], every: int) -> Table:
    solved = read_solved(positions, game := require_game(run.config.env, "a solved position"))
    columns = (f"Errors at {count} simulations" for count in simulations)
    rows = Table("Seconds", "Steps", *columns, box=box.MARKDOWN)
    for path in run.checkpoints[::-every][::-1]:
        checkpoint = read_checkpoint(path)
        agent, random = Agent(checkpoint), evaluation_stream(0)
        moves = (agent.player(count)(Turn.of(game, solved.states), random) for count in simulations)
        rates = (f"{solved.errors(action)['error_rate']:.2%}" for action in moves)
        rows.add_row(f"{checkpoint.seconds:.0f}", f"{checkpoint.env_steps:,}", *rates)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("positions", type=Path)
    parser.add_argument("--simulations", type=int, nargs="+", default=[0, 600])
    parser.add_argument("--every", type=int, default=1, choices=range(1, 101), metavar="N")
    options = parser.parse_args()
    with exit_on_error():
        rows = table(Run(options.run), options.positions, options.simulations, options.every)
    Console(width=160).print(rows)


if __name__ == "__main__":
    main()
