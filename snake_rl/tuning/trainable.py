"""One trial, in an actor of Tune's: an ordinary run, which is scored at each rung."""

import io
import math
import shutil
import sys
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import ray
from ray import tune
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from snake_rl.config.schema import Config
from snake_rl.driver import Stage, Stages, stages
from snake_rl.errors import InputError, TrainingError
from snake_rl.evaluation.episodes import evaluate
from snake_rl.evaluation.limits import evaluation_stream
from snake_rl.evaluation.matches import match
from snake_rl.evaluation.players import mcts_player, random_player
from snake_rl.games.game import Game
from snake_rl.job import Job
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runs.run import IDENTITY, open_checkpoint
from snake_rl.runs.skill import skill
from snake_rl.tuning.ledger import LEDGER, RUNGS, Trial

_GAMES, _OUTSIDE_GAMES, _PLAYOUTS = 256, 32, 64


@dataclass(frozen=True)
class Order:
    """What the sweep tells a trial."""

    trial: Trial  # as the ledger has it
    config: Config | None  # unless it has ended already
    metric: str | None
    minimise: bool
    folder: Path  # on the sweep's node
    node: str  # its id


class Trainable(tune.Trainable):
    """A trial from before a resume first gives its stored scores again, for ASHA to judge by."""

    def setup(self, config: dict[str, Any]) -> None:
        self._order: Order = config["order"]
        self._trial, self._told = self._order.trial.model_copy(deep=True), 0
        self._running: Stages[Any] | None = None
        self._folder = self._order.folder

    def step(self) -> dict[str, Any]:
        trial = self._trial
        if self._told == len(trial.scores) and trial.status == "running":
            try:
                self._train()
            except (InputError, TrainingError) as error:
                trial.status, trial.error = "failed", " ".join(str(error).split())
                self._end()
        self._told = told = min(self._told + 1, len(trial.scores))
        sign = -1 if self._order.minimise else 1
        return {
            "trial": trial.model_dump_json(),
            "rung": RUNGS[told - 1] / RUNGS[0] if told and not trial.error else 0,
            "merit": sign * trial.scores[told - 1] if told and not trial.error else -math.inf,
            "done": trial.status != "running" and told == len(trial.scores),
        }

    def reset_config(self, new_config: dict[str, Any]) -> bool:
        """The process is used again, which saves each trial some seconds of imports."""
        self._end()
        self.setup(new_config)
        return True

    def cleanup(self) -> None:
        self._end()
        if wandb := sys.modules.get("wandb"):
            wandb.teardown()  # before Ray kills its service, which it would then complain of

    def _end(self) -> None:
        if self._running:
            with suppress(StopIteration):
                self._running.send(True)
            self._running = None
        if (folder := self._folder) != self._order.folder:
            self._folder = self._order.folder
            packed = Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()
            there = NodeAffinitySchedulingStrategy(self._order.node, soft=False)
            ray.get(_unpack.options(scheduling_strategy=there).remote(packed, self._folder))
            shutil.rmtree(folder.parent)

    def _train(self) -> None:
        """Until the next line of metrics, so that Tune can stop it soon."""
        trial = self._trial
        self._running = self._running or self._started()
        try:
            stage = next(self._running)
        except StopIteration as end:
            stage = Stage(end.value.summary | {"progress": 1}, partial(open_checkpoint, end.value))
            trial.status = "finished"
        if passed := sum(rung <= stage.line["progress"] for rung in RUNGS[len(trial.scores) :]):
            trial.scores += [self._score(stage)] * passed
        if trial.status == "finished":
            self._end()

    def _started(self) -> Stages[Any]:
        order = self._order
        assert order.config
        if not (order.folder.parent / LEDGER).exists():  # another node, with a disk of its own
            self._folder = Path(tempfile.mkdtemp(), order.folder.name)
            self._folder.mkdir()
        resume = str(self._folder) if (self._folder / IDENTITY).exists() else None
        config = order.config.model_copy(update={"run_dir": str(self._folder), "resume": resume})
        return stages(Job(config, again=True, quiet=True))

    def _score(self, stage: Stage) -> float:
        if not (metric := self._order.metric):
            return judged(stage.snapshot())
        if (value := (stage.line | {"skill": skill(stage.line)}).get(metric)) is None:
            raise InputError(f"it has no metric {metric}, only {', '.join(stage.line)}.")
        return float(value)


@ray.remote(num_cpus=0)  # trials may hold every core
def _unpack(packed: bytes, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)  # an earlier start of the same trial
    zipfile.ZipFile(io.BytesIO(packed)).extractall(folder)


def judged(checkpoint: Checkpoint) -> float:
    """The bare network's greedy play, on the same games for every trial. Unlike the score in
    training, this neither trails the agent nor depends on how much it explores."""
    from snake_rl.evaluation.agent import Agent

    agent, env = Agent(checkpoint), checkpoint.config.env
    games = _GAMES if isinstance(env, Game) else _OUTSIDE_GAMES
    if env.spec.seats == 1:
        return float(evaluate(agent, games)["mean_score"])
    opponent = mcts_player(env, _PLAYOUTS) if isinstance(env, Game) else random_player
    return float(match(env, agent.player(0), opponent, games, evaluation_stream(0))["score"])
