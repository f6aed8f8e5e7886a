"""The driver: checks a run, starts its runtime, and keeps its folder, wandb and display current."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

from snake_rl.config import registry, trust
from snake_rl.config.plain import GROUPS, to_plain
from snake_rl.config.schema import Config
from snake_rl.display.display import Display, open_display
from snake_rl.errors import InputError, LearnerLostError, TrainingError
from snake_rl.runs.mirror import Mirror
from snake_rl.runs.run import Run
from snake_rl.runs.tracking import Mode, Tracker, choose_mode, tracking
from snake_rl.runs.uploader import Uploader
from snake_rl.runs.writer import RunWriter, claim
from snake_rl.runtime.inputs import Inputs, read_inputs
from snake_rl.runtime.interrupts import Interrupts, deferred_interrupts
from snake_rl.runtime.runtime import Runtime, check_machine, open_runtimes

_SLICE = 0.25  # seconds of training, after which a signal is noticed


def drive(config: Config, again: bool = False) -> Run:
    """`again` says that the command may have been run before, even to its end."""
    check_machine(config)
    inputs = Inputs() if config.resume else read_inputs(config)
    mode = choose_mode(config)
    mirror = Mirror(config.upload_to) if config.upload_to else None
    if mirror and not config.resume:
        mirror.require_room_for(None)
    with claim(config) as writer, deferred_interrupts() as interrupts:
        run = writer.run
        if config.resume:
            inputs = read_inputs(config, run)
        uploader = Uploader(mirror, run)
        start = inputs.start
        if start and config.stop.progress(start.env_steps, start.seconds) >= 1:
            at = f"{start.env_steps} steps and {start.seconds:.0f} seconds"
            reached = f"{run.path} has reached its limit, at {at}."
            if not again:
                raise InputError(f"{reached} Give a later stop.steps or stop.seconds.")
            writer.summarise(_summary(run, "finished"))
            uploader.finish()
            print(reached)
            return run
        config = config.model_copy(update={"run_dir": str(run.path), "resume": None})
        plain = to_plain(config)
        trust.remember(name for group in GROUPS for name in registry.imports(group, plain[group]))
        if inputs.rival:
            writer.keep_opponent(inputs.rival)
        writer.begin(config, inputs.start)
        with open_display(config, run) as display:
            status = _Launch(config, writer, uploader, display, interrupts).see_through(
                inputs, mode
            )
    if status == "interrupted":
        raise KeyboardInterrupt
    return run


@dataclass
class _Launch:
    config: Config
    writer: RunWriter
    uploader: Uploader
    display: Display
    interrupts: Interrupts
    losses: int = 0  # of the learner, since the last checkpoint

    def see_through(self, inputs: Inputs, mode: Mode) -> str:
        """Returns how the run ended."""
        status, run = "failed", self.writer.run
        try:
            with open_runtimes(self.config) as start, ExitStack() as stack:
                self.interrupts.listen()
                runtime = stack.enter_context(closing(start(inputs)))  # while wandb starts
                tracker = stack.enter_context(tracking(run, self.config, mode))
                status = self._with_restarts(runtime, start, tracker)
                self.uploader.catch_up()  # now, as a job that is stopped has only three seconds
        except KeyboardInterrupt:
            status = "interrupted"
        finally:
            summary = _summary(run, status)
            self.writer.summarise(summary)
            self.display.ended(summary)
            self.uploader.finish(quietly=status == "failed")
        return status

    def _with_restarts(
        self, runtime: Runtime, start: Callable[[Inputs], Runtime], tracker: Tracker
    ) -> str:
        try:
            while True:
                try:
                    return self._train(runtime, tracker)
                except LearnerLostError as error:
                    self.interrupts.check()  # a signal to the whole group reaches the actors too
                    self.losses += 1
                    if self.losses > self.config.faults.retries:
                        raise TrainingError(f"{self.losses} time(s) in a row, {error}") from None
                    runtime.close()
                    inputs = read_inputs(self.config, self.writer.run)
                    self.writer.begin(self.config, inputs.start)
                    what = str(error).capitalize()
                    self.display.tell([f"{what} Going on from step {inputs.env_steps}."])
                    runtime = start(inputs)
        finally:
            runtime.close()

    def _train(self, runtime: Runtime, tracker: Tracker) -> str:
        config, writer, display = self.config, self.writer, self.display

        def waiting(news: list[str]) -> None:
            display.tell(news)
            self.interrupts.check()

        display.started(runtime.ready(waiting), tracker.description)
        if not writer.run.checkpoints:
            writer.save(runtime.snapshot())
            self.uploader.request()
        now = time.monotonic()
        report_at = now + min(config.report.seconds, _SLICE)
        save_at = now + config.checkpoint.seconds
        while True:
            finished = runtime.advance(min(_SLICE, min(report_at, save_at) - time.monotonic()))
            interrupted, now = self.interrupts.requested and not finished, time.monotonic()
            saving = finished or interrupted or now >= save_at
            if saving or now >= report_at:
                report_at = now + config.report.seconds
                if line := runtime.report():
                    writer.log(line)
                    tracker.log(line)
                    display.update(line)
                display.tell(runtime.roll().news + self.uploader.news() + tracker.news)
                tracker.news.clear()
            if saving:
                writer.save(runtime.snapshot(hurry=interrupted))
                self.uploader.request()
                save_at, self.losses = time.monotonic() + config.checkpoint.seconds, 0
            if finished or interrupted:
                return "finished" if finished else "interrupted"


def _summary(run: Run, status: str) -> dict[str, Any]:
    """The last metrics, with the speed taken over the whole run."""
    last = (run.metrics or [{"env_steps": 0, "seconds": 0.0}])[-1]
    speed = last["env_steps"] / last["seconds"] if last["seconds"] else 0.0
    return {"status": status, **last, "steps_per_second": speed}
