"""snake-rl with its default settings, through the same calls that the launcher makes."""

import tempfile
from collections.abc import Callable, Sequence
from typing import Any

from experiments.benchmarks.trial import announce, run_trial
from snake_rl.driver import stages
from snake_rl.job import Job, job_for


def relayed(
    prepare: Callable[[Sequence[str]], Job],
    seconds: float,
    seed: int,
    settings: dict[str, Any],
    warm_up: bool = False,
) -> None:
    """Announces a run's metrics, counted from its first line if that is a `warm_up`."""
    with tempfile.TemporaryDirectory() as folder:
        fixed = {"seed": seed, "stop.seconds": seconds, "run_dir": folder, "wandb.mode": "offline"}
        job = prepare([f"{key}={value}" for key, value in (fixed | settings).items()])
        running, zero, ended = stages(job), {"env_steps": 0, "seconds": 0}, False
        while not ended:
            try:
                line = next(running).line
            except StopIteration as end:
                line, ended = end.value.metrics[-1], True
            if warm_up and not zero["seconds"] and not ended:
                zero = line
            else:
                announce(line | {key: line[key] - zero[key] for key in ("env_steps", "seconds")})


def train(seconds: float, seed: int, **settings: object) -> None:
    relayed(job_for, seconds, seed, settings)


if __name__ == "__main__":
    run_trial(train)
