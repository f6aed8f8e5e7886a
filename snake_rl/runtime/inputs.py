"""What a run takes from files. The driver reads them all, so that nodes need no shared disk."""

from dataclasses import dataclass, replace
from pathlib import Path

from snake_rl.buffers.rollout import Rollout
from snake_rl.config.fit import require_resumable, require_same_network
from snake_rl.config.schema import Config
from snake_rl.errors import InputError
from snake_rl.evaluation.demonstrations import read_demonstrations
from snake_rl.evaluation.opponents import saved_opponent
from snake_rl.evaluation.players import built_in_player
from snake_rl.runs.checkpoint import Checkpoint, read_to_resume
from snake_rl.runs.run import CHECKPOINTS, OPPONENT, Run, open_checkpoint


@dataclass(frozen=True)
class Inputs:
    start: Checkpoint | None = None  # to resume, or else the one that `init_from` names
    rival: Checkpoint | None = None  # the saved run that `opponent` names
    demonstrations: Rollout | None = None

    @property
    def env_steps(self) -> int:
        return self.start.env_steps if self.start else 0


def read_inputs(config: Config, run: Run | None = None) -> Inputs:
    """To go on with `run`, or else to start afresh, as one that was stopped while starting does."""
    if run and run.baseline:
        raise InputError(f"{run.path} is a baseline, which cannot be resumed. Use init_from.")
    if run and (run.checkpoints or run.metrics):
        start = read_to_resume(run.latest)
        require_resumable(config, start.config)
        kept = run.path / CHECKPOINTS / OPPONENT
        same = kept.exists() and run.config.opponent == config.opponent
        return Inputs(start, _rival(config, str(kept) if same else None))
    file = config.algo.demonstration_file()
    demonstrations = read_demonstrations(Path(file), config.env) if file else None
    return Inputs(_initial_weights(config), _rival(config, None), demonstrations)


def _rival(config: Config, copy: str | None) -> Checkpoint | None:
    if not config.opponent or built_in_player(config.opponent, config.env):
        return None
    return saved_opponent(copy or config.opponent, config.env)


def _initial_weights(config: Config) -> Checkpoint | None:
    if not config.init_from:
        return None
    source = open_checkpoint(config.init_from)
    require_same_network(config, source.config)
    return replace(source, env_steps=0, seconds=0.0, state={})
