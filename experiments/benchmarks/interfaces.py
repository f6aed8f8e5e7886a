"""How long the interfaces other than training take."""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from itertools import chain

import gymnasium
import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

import snake_rl
from snake_rl.evaluation.episodes import evaluate
from snake_rl.evaluation.matches import match
from snake_rl.evaluation.players import mcts_player
from snake_rl.runs.run import Run

SNAKE = "snake_rl/Snake-v0"


def single_steps(size: int) -> Callable[[], object]:
    env = gymnasium.make(SNAKE, size=size)
    env.reset(seed=0)

    def step() -> None:
        _, _, terminated, truncated, _ = env.step(0)  # circles until it starves
        if terminated or truncated:
            env.reset()

    return step


def vector_steps(size: int, games: int) -> Callable[[], object]:
    envs = gymnasium.make_vec(SNAKE, games, size=size)
    envs.reset(seed=0)
    return partial(envs.step, np.zeros(games, np.int64))


def command(*arguments: str) -> Callable[[], object]:
    return partial(subprocess.run, [sys.executable, *arguments], capture_output=True)


def cases(run: Run) -> Iterator[tuple[str, Callable[[], object]]]:
    yield "`import snake_rl`", command("-c", "import snake_rl")
    yield "`launch --help`", command("-m", "snake_rl.launch", "--help")
    yield "A config error", command("-m", "snake_rl.launch", "algo.lr=-1")
    for size in (10, 32):
        yield f"Gymnasium step, {size}×{size}", single_steps(size)
        yield f"Vector step of 4,096 games, {size}×{size}", vector_steps(size, 4096)
    agent = snake_rl.load(run)
    observation, legal = agent.game.look(agent.game.new_states(4096, np.random.default_rng(0)))
    yield "`agent.act` on 1", partial(agent.act, observation[0], legal[0])
    yield "`agent.act` on 4,096", partial(agent.act, observation, legal)
    yield "`snake_rl.load`, torch imported", partial(snake_rl.load, run)
    yield "Evaluating 1,000 games", partial(evaluate, agent, 1000)


def board_cases(run: Run) -> Iterator[tuple[str, Callable[[], object]]]:
    agent, random = snake_rl.load(run), np.random.default_rng(0)
    env = snake_rl.pettingzoo_env("connect4")

    def pettingzoo_game() -> None:
        env.reset()
        for move in (0, 1, 0, 1, 0, 1, 0):
            env.last()
            env.step(move)

    def analyse(games: int, simulations: int) -> None:
        agent.search.guesser.forget()
        agent.analyse(random.integers(7, size=(games, 6)), simulations)

    yield "A PettingZoo game of 7 moves", pettingzoo_game
    for games, simulations in ((1, 0), (1000, 0), (1, 600), (1000, 600), (1, 60_000)):
        name = f"`analyse` on {games:,}, with {simulations:,} simulations"
        yield name, partial(analyse, games, simulations)
    players = agent.player(0), mcts_player(agent.game, 1000)
    yield "100 games against `mcts:1000`", partial(match, agent.game, *players, 100, random)


def train(folder: str, *settings: str) -> Run:
    with redirect_stdout(sys.stderr):
        return snake_rl.train(*settings, "workers=0", "wandb.mode=disabled", f"run_dir={folder}")


def main() -> None:
    table = Table("Call", "Time", box=box.MARKDOWN)
    with tempfile.TemporaryDirectory() as folder:
        snake = train(f"{folder}/snake", "stop.steps=6e6")
        connect4 = train(f"{folder}/connect4", "algo=alphazero", "env=connect4", "stop.steps=1e5")
        for name, call in chain(cases(snake), board_cases(connect4)):
            timer = timeit.Timer(call)
            calls, _ = timer.autorange()
            seconds = min(timer.repeat(3, calls)) / calls
            scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms")
            table.add_row(name, f"{seconds * scale:,.1f} {unit}")
    Console().print(table)


if __name__ == "__main__":
    main()
