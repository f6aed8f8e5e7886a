"""The driver: checks a run, starts its runtime, and keeps its folder, wandb and display current."""

import dataclasses
import time
from pathlib import Path
from typing import Any

from snake_rl.config import registry, trust
from snake_rl.config.fit import require_resumable, require_same_network
from snake_rl.config.plain import GROUPS, to_plain
from snake_rl.config.schema import Config
from snake_rl.display.display import Display, open_display
from snake_rl.errors import InputError
from snake_rl.evaluation.demonstrations import read_demonstrations
from snake_rl.evaluation.opponents import saved_opponent
from snake_rl.evaluation.players import built_in_player
from snake_rl.runs.checkpoint import Checkpoint, read_to_resume
from snake_rl.runs.run import CHECKPOINTS, OPPONENT, Run, open_checkpoint
from snake_rl.runs.tracking import Tracker, choose_mode, tracking
from snake_rl.runs.writer import RunWriter, claim
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.interrupts import Interrupts, deferred_interrupts
from snake_rl.runtime.runtime import Runtime, check_machine, open_runtime

_FIRST_REPORT = 0.25  # seconds


def drive(config: Config) -> Run:
    check_machine(config)
    inputs = Inputs() if config.resume else _inputs(config, _initial_weights(config))
    mode = choose_mode(config)
    with claim(config) as writer, deferred_interrupts() as interrupts:
        run = writer.run
        if config.resume:
            inputs = _inputs(config, _checkpoint_to_resume(config, run))
        config = config.model_copy(update={"run_dir": str(run.path), "resume": None})
        plain = to_plain(config)
        trust.remember(name for group in GROUPS for name in registry.imports(group, plain[group]))
        if inputs.rival:
            writer.keep_opponent(inputs.rival)
        writer.begin(config, inputs.start.env_steps if inputs.start else 0)
        status = "failed"
        with open_display(config, run) as display:
            try:
                with (
                    open_runtime(config, inputs) as runtime,
                    tracking(run, config, mode) as tracker,
                ):
                    interrupts.listen()
                    display.started(runtime.ready(interrupts.check), tracker.description)
                    if not run.checkpoints:
                        writer.save(runtime.snapshot())
                    status = _train(config, runtime, writer, tracker, display, interrupts)
            except KeyboardInterrupt:
                status = "interrupted"
            finally:
                summary = _summary(run, status)
                writer.summarise(summary)
                display.ended(summary)
    if status == "interrupted":
        raise KeyboardInterrupt
    return run


def _train(
    config: Config,
    runtime: Runtime,
    writer: RunWriter,
    tracker: Tracker,
    display: Display,
    interrupts: Interrupts,
) -> str:
    """Returns how the run ended."""
    interval = min(config.report.seconds, config.checkpoint.seconds)
    seconds = min(interval, _FIRST_REPORT)
    saved = time.monotonic()
    while True:
        line = runtime.advance(seconds)
        seconds = interval
        writer.log(line)
        tracker.log(line)
        display.update(line)
        finished, interrupted = line["progress"] >= 1, interrupts.requested
        if finished or interrupted or time.monotonic() - saved >= config.checkpoint.seconds:
            writer.save(runtime.snapshot())
            saved = time.monotonic()
        if finished or interrupted:
            return "finished" if finished else "interrupted"


def _inputs(config: Config, start: Checkpoint | None) -> Inputs:
    resumed = bool(start and start.state)
    rival = demonstrations = None
    if (name := config.opponent) and not built_in_player(name, config.env):
        if config.resume and resumed and Run(Path(config.resume)).config.opponent == name:
            name = str(Path(config.resume, CHECKPOINTS, OPPONENT))
        rival = saved_opponent(name, config.env)
    if (file := config.algo.demonstration_file()) and not resumed:  # or else the buffer has them
        demonstrations = read_demonstrations(Path(file), config.env)
    return Inputs(start, rival, demonstrations)


def _initial_weights(config: Config) -> Checkpoint | None:
    if not config.init_from:
        return None
    source = open_checkpoint(config.init_from)
    require_same_network(config, source.config)
    return dataclasses.replace(source, env_steps=0, seconds=0.0, state={})


def _checkpoint_to_resume(config: Config, run: Run) -> Checkpoint | None:
    if not run.checkpoints and not run.metrics:  # it was stopped while starting
        return _initial_weights(config)
    checkpoint = read_to_resume(run.latest)
    require_resumable(config, checkpoint.config)
    if config.stop.progress(checkpoint.env_steps, checkpoint.seconds) >= 1:
        raise InputError(
            f"{run.path} has reached its limit, at {checkpoint.env_steps} steps and "
            f"{checkpoint.seconds:.0f} seconds. Give a later stop.steps or stop.seconds."
        )
    return checkpoint


def _summary(run: Run, status: str) -> dict[str, Any]:
    """The last metrics, with the speed taken over the whole run."""
    last = (run.metrics or [{"env_steps": 0, "seconds": 0.0}])[-1]
    speed = last["env_steps"] / last["seconds"] if last["seconds"] else 0.0
    return {"status": status, **last, "steps_per_second": speed}
