"""How long the interfaces other than training take."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from itertools import chain, count
from pathlib import Path

import gymnasium
import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

import snake_rl
from snake_rl.evaluation.agent import Agent
from snake_rl.evaluation.matches import match
from snake_rl.evaluation.players import mcts_player
from snake_rl.playing.sitting import Sitting
from snake_rl.runs.run import CONFIG, METRICS, Run, open_checkpoint
from snake_rl.runs.writer import RunWriter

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


def command(*arguments: str, status: int = 0) -> Callable[[], object]:
    def call() -> None:
        done = subprocess.run([sys.executable, *arguments], capture_output=True)
        assert done.returncode == status, done.stderr

    return call


def cases(run: Run) -> Iterator[tuple[str, Callable[[], object]]]:
    yield "`import snake_rl`", command("-c", "import snake_rl")
    yield "`launch --help`", command("-m", "snake_rl.launch", "--help")
    yield "A config error", command("-m", "snake_rl.launch", "algo.lr=-1", status=2)
    for size in (10, 32):
        yield f"Gymnasium step, {size}×{size}", single_steps(size)
        yield f"Vector step of 4,096 games, {size}×{size}", vector_steps(size, 4096)
    agent = snake_rl.load(run)
    observation, legal = agent.game.look(agent.game.new_states(4096, np.random.default_rng(0)))
    yield "`agent.act` on 1", partial(agent.act, observation[0], legal[0])
    yield "`agent.act` on 4,096", partial(agent.act, observation, legal)
    yield "`snake_rl.load`, torch imported", partial(snake_rl.load, run)
    yield "Saving a checkpoint", partial(RunWriter(run).save, open_checkpoint(run))


def answer(agent: Agent) -> None:
    agent.search.guesser.forget()
    Sitting(agent, 0, person=1).answer(600)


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
    yield "The page's answer, at 600 simulations", partial(answer, agent)
    players = agent.player(0), mcts_player(agent.game, 1000)
    yield "100 games against `mcts:1000`", partial(match, agent.game, *players, 100, random)


def run_cases(run: Run, folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    """Whole commands, from the shell's prompt to its return."""
    names = (str(folder / f"scratch{number}") for number in count())

    def launch(*settings: str, cold: bool = False) -> None:
        cache = {"NUMBA_CACHE_DIR": next(names)} if cold else {}
        arguments = [sys.executable, "-m", "snake_rl.launch", *settings]
        subprocess.run(arguments, env=os.environ | cache, capture_output=True, check=True)

    def fresh(*settings: str, cold: bool = False) -> None:
        launch("stop.steps=1", f"run_dir={next(names)}", *settings, cold=cold)

    def resume() -> None:
        copy = shutil.copytree(run.path, next(names))
        launch(f"resume={copy}", f"stop.steps={run.summary['env_steps'] + 1}")

    yield "A run of one rollout, with no kernel compiled yet", partial(fresh, cold=True)
    yield "The same, warm", fresh
    yield "The same, with `workers=0`", partial(fresh, "workers=0")
    yield "Resuming for one rollout, with `workers=0`", resume
    yield "`evaluate`, 1,000 games", command("-m", "snake_rl.evaluate", str(run.path))
    for number in range(100):
        copy = Path(shutil.copytree(run.path, folder / "many" / str(number)))
        config = (copy / CONFIG).read_text().replace("seed: 0", f"seed: {number}")
        (copy / CONFIG).write_text(config.replace("max_lag: 11", f"max_lag: {number % 10}"))
        last = run.metrics[-1]
        lines = (last | {"env_steps": n, "seconds": n, "mean_score": n % 97} for n in range(10_000))
        if number:
            (copy / METRICS).unlink()
            (copy / METRICS).hardlink_to(copy.with_name("0") / METRICS)
        else:
            (copy / METRICS).write_text("".join(json.dumps(line) + "\n" for line in lines))
    report = ["-m", "snake_rl.report", f"--out={folder}/report.html"]
    yield "`report` on one run", command(*report, str(run.path))
    yield "`report` on 100 runs of 10,000 lines", command(*report, f"{folder}/many")


def train(folder: str, *settings: str) -> Run:
    with redirect_stdout(sys.stderr):
        return snake_rl.train(*settings, "workers=0", "wandb.mode=disabled", f"run_dir={folder}")


def main() -> None:
    table = Table("Call", "Time", box=box.MARKDOWN)
    with tempfile.TemporaryDirectory() as folder:
        snake = train(f"{folder}/snake", "stop.steps=6e6")
        connect4 = train(f"{folder}/connect4", "algo=alphazero", "env=connect4", "stop.steps=1e5")
        for name, call in chain(
            cases(snake), board_cases(connect4), run_cases(snake, Path(folder))
        ):
            timer = timeit.Timer(call)
            calls, first = timer.autorange()
            seconds = (
                min([first, *timer.repeat(4 if first < 1 else 2 * (first < 3), calls)]) / calls
            )
            scale, unit = (
                (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
            )
            table.add_row(name, f"{seconds * scale:,.1f} {unit}")
    Console(width=160).print(table)


if __name__ == "__main__":
    main()
