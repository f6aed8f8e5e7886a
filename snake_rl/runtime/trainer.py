"""The training loop, the same in one process and inside the learner's Ray actor."""

import time
from dataclasses import replace
from typing import Any

from snake_rl.arrays import State
from snake_rl.config.schema import Config, Stop
from snake_rl.evaluation.clips import glimpse
from snake_rl.evaluation.ladder import ladder_for
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runtime.crew import Crew, Roll
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.learner import Learner
from snake_rl.runtime.meter import Meter
from snake_rl.runtime.plan import Plan


class Trainer:
    def __init__(self, config: Config, plan: Plan, crew: Crew, inputs: Inputs) -> None:
        start = inputs.start
        self._config, self._crew = config, crew
        self._learner = Learner(config, start.weights if start else None)
        feed = replace(plan.feed(config), demonstrations=inputs.demonstrations)
        self._buffer = config.algo.buffer(config.env, feed, config.seed)
        self._games = list(config.algo.pace(feed).games)
        self._meter = Meter(len(self._games), config.env.spec.seat_names)
        self._horizon = config.stop  # schedules follow the limits of the first launch
        self._steps, self._seconds = 0, 0.0
        self._origin: float | None = None  # the clock's reading at 0 seconds of training
        self._unreported = False
        self._ladder = ladder_for(config)
        if start and start.state:
            self._restore(start)
        else:
            crew.begin(0, [None] * len(self._games))

    def hardware(self) -> str:
        return f"{self._learner.device}, {str(self._learner.dtype).removeprefix('torch.')}"

    def roll(self) -> Roll:
        return self._crew.roll()

    def advance(self, seconds: float) -> bool:
        """Train for about this long. Returns whether the run has reached its limit."""
        if self._origin is None:
            self._origin = time.perf_counter() - self._seconds
            self._meter.start(self._steps, self._seconds)
        until = time.perf_counter() + seconds
        while True:
            learned, now = self._learn_from_next_rollouts(), time.perf_counter()
            if learned:
                self._seconds, self._unreported = now - self._origin, True
            if (finished := self._progress() >= 1) or now >= until:
                return finished

    def report(self) -> dict[str, Any] | None:
        """A line of metrics, unless nothing has happened since the last."""
        if not self._unreported:
            return None
        self._unreported = False
        line = self._meter.read(self._steps, self._seconds)
        if self._ladder:
            line |= self._ladder.climb(self._learner.weights, self._seconds)
        return line | {"updates": self._learner.version, "progress": min(self._progress(), 1)}

    def snapshot(self, hurry: bool = False) -> Checkpoint:
        """Rollouts in flight are not in it. They have not been counted either."""
        state: State = {
            "workers": self._crew.states(hurry),
            "learner": self._learner.state(),
            "buffer": self._buffer.state(),
            "games": self._games,
            "horizon": self._horizon.model_dump(),
            "incarnation": self._crew.incarnation,
            "episodes": self._meter.episodes,
        }
        weights = self._learner.weights()
        if ladder := self._ladder:
            if not hurry:
                ladder.challenge(weights, self._steps, self._seconds, last=self._progress() >= 1)
            state |= {"ladder": ladder.state(), "best": ladder.best}
        return Checkpoint(self._config, self._steps, self._seconds, weights, state)

    def clip(self) -> bytes | None:
        """A short GIF of the agent at play, if its game is a Game."""
        return glimpse(Checkpoint(self._config, 0, 0, self._learner.weights()))

    def _progress(self) -> float:
        return self._config.stop.progress(self._steps, self._seconds)

    def _learn_from_next_rollouts(self) -> bool:
        """False if they have not come yet."""
        learner, meter, played = self._learner, self._meter, []
        progress = self._horizon.progress(self._steps, self._seconds)
        if self._buffer.wants_play:
            with meter.timing("serving"):
                self._crew.ask(learner.weights, learner.version, progress)
            with meter.timing("waiting"):
                if not (played := self._crew.collect()):
                    return False
        with meter.timing("learning"):
            for batch in self._buffer.batches([each.rollout for each in played]):
                lag = learner.version - batch.version
                meter.count_update(lag, learner.update(batch, progress))
        for each in played:
            self._steps += each.rollout.steps
            meter.count_play(each.episodes, each.seconds, each.work)
        return True

    def _restore(self, checkpoint: Checkpoint) -> None:
        state = checkpoint.state
        self._steps, self._seconds = checkpoint.env_steps, checkpoint.seconds
        self._learner.restore(state["learner"])
        self._buffer.restore(state["buffer"])
        self._horizon = Stop(**state["horizon"])
        self._meter.episodes = state["episodes"]
        if self._ladder and "ladder" in state:
            self._ladder.restore(state["ladder"])
            self._ladder.best = state["best"]
        states = state["workers"] if state["games"] == self._games else [None] * len(self._games)
        self._crew.begin(state["incarnation"] + 1, states)
