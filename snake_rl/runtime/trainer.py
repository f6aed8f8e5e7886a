"""The training loop, the same in one process and inside the learner's Ray actor."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from snake_rl.arrays import State
from snake_rl.config.schema import Config, Stop
from snake_rl.evaluation.ladder import Ladder
from snake_rl.runs.checkpoint import Checkpoint
from snake_rl.runtime.crew import Crew
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.learner import Learner
from snake_rl.runtime.meter import Meter
from snake_rl.runtime.plan import Plan
from snake_rl.runtime.worker import Played


class Trainer:
    """Asks the workers in turn for rollouts, each with the weights of that moment, and learns from
    them in the order asked. Timing decides nothing, so one seed and one plan give one run."""

    def __init__(self, config: Config, plan: Plan, crew: Crew, inputs: Inputs) -> None:
        start, spec = inputs.start, config.env.spec
        self._config, self._plan, self._crew = config, plan, crew
        self._learner = Learner(config, start.weights if start else None)
        feed = replace(plan.feed(config), demonstrations=inputs.demonstrations)
        self._buffer = config.algo.buffer(config.env, feed, config.seed)
        self._pace = config.algo.pace(feed)
        self._in_flight: deque[Callable[[], Played]] = deque()
        self._meter = Meter(workers := len(self._pace.games), spec.seat_names)
        self._horizon = config.stop  # schedules follow the limits of the first launch
        self._steps = self._asked = self._incarnation = 0
        self._seconds = 0.0
        self._origin: float | None = None  # the clock's reading at 0 seconds of training
        self._ladder = (
            Ladder(config) if config.env.kind == "board" and config.ladder.share else None
        )
        states = self._restore(start) if start and start.state else [None] * workers
        started = [
            crew.call(index, "begin", games, (index, self._incarnation), workers, states[index])
            for index, games in enumerate(self._pace.games)
        ]
        for wait in started:
            wait()

    def hardware(self) -> str:
        return f"{self._learner.device}, {str(self._learner.dtype).removeprefix('torch.')}"

    def advance(self, seconds: float) -> dict[str, Any]:
        """Train for about this long, or to the run's limit. Returns a line of metrics."""
        if self._origin is None:
            self._origin = time.perf_counter() - self._seconds
            self._meter.start(self._steps, self._seconds)
        until = time.perf_counter() + seconds
        while True:
            self._learn_from_next_rollouts()
            now = time.perf_counter()
            self._seconds = now - self._origin
            progress = self._config.stop.progress(self._steps, self._seconds)
            if now >= until or progress >= 1:
                break
        line = self._meter.read(self._steps, self._seconds)
        if self._ladder:
            line |= self._ladder.climb(self._learner.weights, self._seconds)
        return line | {"updates": self._learner.version, "progress": min(progress, 1)}

    def _learn_from_next_rollouts(self) -> None:
        learner, meter = self._learner, self._meter
        progress = self._horizon.progress(self._steps, self._seconds)
        played = self._next_rollouts(progress) if self._buffer.wants_play else []
        with meter.timing("learning"):
            for batch in self._buffer.batches([each.rollout for each in played]):
                lag = learner.version - batch.version
                meter.count_update(lag, learner.update(batch, progress))
        for each in played:
            self._steps += each.rollout.steps
            meter.count_play(each.episodes, each.seconds, each.work)

    def _next_rollouts(self, progress: float) -> list[Played]:
        pace, version = self._pace, self._learner.version
        with self._meter.timing("serving"):
            weights = self._crew.serve(self._learner.weights())
            while len(self._in_flight) < pace.in_flight:
                worker = self._asked % len(pace.games)
                self._in_flight.append(
                    self._crew.call(worker, "play", weights, version, pace.time, progress)
                )
                self._asked += 1
        with self._meter.timing("waiting"):
            return [self._in_flight.popleft()() for _ in range(pace.together)]

    def snapshot(self) -> Checkpoint:
        """Rollouts in flight are not in it. They have not been counted either."""
        workers = [self._crew.call(index, "state") for index in range(len(self._pace.games))]
        state: State = {
            "learner": self._learner.state(),
            "buffer": self._buffer.state(),
            "workers": [wait() for wait in workers],
            "games": list(self._pace.games),
            "horizon": self._horizon.model_dump(),
            "incarnation": self._incarnation,
            "episodes": self._meter.episodes,
        }
        weights = self._learner.weights()
        if ladder := self._ladder:
            last = self._config.stop.progress(self._steps, self._seconds) >= 1
            ladder.challenge(weights, self._steps, self._seconds, last)
            state |= {"ladder": ladder.state(), "best": ladder.best}
        return Checkpoint(self._config, self._steps, self._seconds, weights, state)

    def _restore(self, checkpoint: Checkpoint) -> list[State | None]:
        """Returns the workers' states, if they fit the workers that there are now."""
        state = checkpoint.state
        self._steps, self._seconds = checkpoint.env_steps, checkpoint.seconds
        self._learner.restore(state["learner"])
        self._buffer.restore(state["buffer"])
        self._horizon = Stop(**state["horizon"])
        self._incarnation = state["incarnation"] + 1
        self._meter.episodes = state["episodes"]
        if self._ladder and "ladder" in state:
            self._ladder.restore(state["ladder"])
            self._ladder.best = state["best"]
        fits = tuple(state["games"]) == self._pace.games
        return state["workers"] if fits else [None] * len(self._pace.games)
