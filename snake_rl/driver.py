"""The driver: checks a run, starts its runtime, and keeps its folder, wandb and display current."""

import time
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

from snake_rl.config import registry, trust
from snake_rl.config.plain import GROUPS, to_plain
from snake_rl.config.schema import Config
from snake_rl.display.display import Display, open_display
from snake_rl.errors import InputError, LearnerLostError, TrainingError
from snake_rl.games.game import Game
from snake_rl.job import Job
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runs.mirror import Mirror
from snake_rl.runs.run import Run
from snake_rl.runs.tracking import Mode, Tracker, choose_mode
from snake_rl.runs.uploader import Uploader
from snake_rl.runs.writer import RunWriter, claim
from snake_rl.runtime.inputs import Inputs, read_inputs
from snake_rl.runtime.interrupts import Interrupts, deferred_interrupts
from snake_rl.runtime.runtime import Runtime, Runtimes, check_machine, open_runtimes

_SLICE = 0.25  # seconds of training, after which a signal is noticed


@dataclass(frozen=True)
class Stage:
    """A run that is under way."""

    line: dict[str, Any]  # its latest metrics
    snapshot: Callable[[], Checkpoint]


type Stages[Result] = Generator[Stage, bool | None, Result]


def drive(job: Job) -> Run:
    running = stages(job)
    try:
        while True:
            next(running)
    except StopIteration as end:
        run: Run = end.value
        return run


def stages(job: Job) -> Stages[Run]:
    """Pauses at each line of metrics but the last. Send it True to save the run and stop."""
    config = job.config
    check_machine(config)
    inputs = Inputs() if config.resume else read_inputs(config)
    mode = choose_mode(config)
    mirror = Mirror(config.upload_to) if config.upload_to else None
    if mirror and not config.resume:
        mirror.require_room_for(None)
    with claim(config, job.baseline) as writer, deferred_interrupts() as interrupts:
        run = writer.run
        if config.resume:
            inputs = read_inputs(config, run)
        uploader = Uploader(mirror, run)
        start = inputs.start
        if start and config.stop.progress(start.env_steps, start.seconds) >= 1:
            at = f"{start.env_steps} steps and {start.seconds:.0f} seconds"
            reached = f"{run.path} has reached its limit, at {at}."
            if not job.again:
                raise InputError(f"{reached} Give a later stop.steps or stop.seconds.")
            writer.summarise(_summary(run, "finished"))
            uploader.finish()
            if not job.quiet:
                print(reached)
            return run
        config = config.model_copy(update={"run_dir": str(run.path), "resume": None})
        plain = to_plain(config)
        trust.remember(name for group in GROUPS for name in registry.imports(group, plain[group]))
        if inputs.rival:
            writer.keep_opponent(inputs.rival)
        writer.begin(config, inputs.start)
        with open_display(config, run, job.quiet) as display:
            launch = _Launch(config, writer, uploader, display, interrupts)
            status = yield from launch.see_through(job.runtimes or open_runtimes, inputs, mode)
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

    def see_through(self, runtimes: Runtimes, inputs: Inputs, mode: Mode) -> Stages[str]:
        """Returns how the run ended."""
        status, run, tracker = "failed", self.writer.run, None
        try:
            with runtimes(self.config) as start, ExitStack() as stack:
                self.interrupts.listen()
                while True:
                    try:
                        with closing(start(inputs)) as runtime:
                            if not tracker:  # while the runtime starts
                                tracker = stack.enter_context(Tracker(run, self.config, mode))
                            status = yield from self._train(runtime, tracker)
                            break
                    except LearnerLostError as error:
                        inputs = self._recover(error)
                self.uploader.catch_up()  # now, as a job that is stopped has only three seconds
        except KeyboardInterrupt:
            status = "interrupted"
        finally:
            summary = _summary(run, status)
            self.writer.summarise(summary)
            self.display.tell(tracker.news() if tracker else [])
            self.display.ended(summary, playable=isinstance(self.config.env, Game))
            self.uploader.finish(quietly=status == "failed")
        return status

    def _recover(self, error: LearnerLostError) -> Inputs:
        self.interrupts.check()  # a signal to the whole group reaches the actors too
        self.losses += 1
        if self.losses > self.config.faults.retries:
            raise TrainingError(f"{self.losses} time(s) in a row, {error}") from None
        inputs = read_inputs(self.config, self.writer.run)
        self.writer.begin(self.config, inputs.start)
        self.display.tell([f"{str(error).capitalize()} Going on from step {inputs.env_steps}."])
        return inputs

    def _train(self, runtime: Runtime, tracker: Tracker) -> Stages[str]:
        config, writer, display = self.config, self.writer, self.display

        def waiting(news: list[str]) -> None:
            display.tell(news)
            self.interrupts.check()

        display.started(runtime.ready(waiting), tracker.mode)
        if not writer.run.checkpoints:
            writer.save(runtime.snapshot())
            self.uploader.request()
        now, status = time.monotonic(), None
        report_at = now + min(config.report.seconds, _SLICE)
        save_at = now + config.checkpoint.seconds
        while not status:
            finished = runtime.advance(min(_SLICE, min(report_at, save_at) - time.monotonic()))
            status = "finished" if finished else "interrupted" * self.interrupts.requested
            now = time.monotonic()
            if status or now >= min(report_at, save_at):
                report_at = now + config.report.seconds
                if line := runtime.report():
                    writer.log(line)
                    tracker.log(line)
                    display.update(line)
                    if not status and (yield Stage(line, lambda: runtime.snapshot(hurry=True))):
                        status = "stopped"
                display.tell(runtime.roll().news + self.uploader.news() + tracker.news())
            if status or now >= save_at:
                writer.save(runtime.snapshot(hurry=status == "interrupted"))
                self.uploader.request()
                save_at, self.losses = time.monotonic() + config.checkpoint.seconds, 0
        if status != "interrupted" and tracker.mode != "disabled":
            tracker.keep(writer.run.latest, self._clip(runtime))
        return status

    def _clip(self, runtime: Runtime) -> bytes | None:
        try:
            return runtime.clip()
        except Exception as error:  # a user's game may raise anything, and the run is whole
            reason = str(error).strip().rpartition("\n")[2] or type(error).__name__
            self.display.tell([f"wandb gets no clip: {reason}"])
            return None


def _summary(run: Run, status: str) -> dict[str, Any]:
    """The last metrics, with the speed taken over the whole run."""
    last = (run.metrics or [{"env_steps": 0, "seconds": 0.0}])[-1]
    speed = last["env_steps"] / last["seconds"] if last["seconds"] else 0.0
    return {"status": status, **last, "steps_per_second": speed}
