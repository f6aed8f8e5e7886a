"""DQN's buffer: replay of recent steps, and of demonstrations, which are kept for good."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from snake_rl.arrays import Floats, Ints, State
from snake_rl.buffers.rollout import Rollout
from snake_rl.buffers.steps import Steps, Transitions
from snake_rl.envs.table import Turn
from snake_rl.games.game import Spec

_PRETRAINING_AT_ONCE = 16  # updates, between which the run can report or stop
_LEAST_ERROR = 1e-3  # so that every step can come again


class ReplaySettings(Protocol):
    window: int
    start: int
    batch: int
    reuse: float
    n_step: int
    discount: float
    priority_exponent: float
    demonstration_share: float
    pretraining: int


@dataclass(frozen=True)
class Sample:
    transitions: Transitions
    demonstrated: int  # the first so many come from demonstrations
    priority: Floats  # in proportion to each one's chance, with a mean of 1 for each source
    report: Callable[[Floats], None]  # takes their errors, from which come new priorities
    version: int  # of the weights that played the newest rollout
    stored: int  # steps in the replay


class Experience:
    def __init__(
        self, spec: Spec, settings: ReplaySettings, demonstrations: Rollout | None, seed: int
    ) -> None:
        self._spec, self._settings = spec, settings
        self._played = Steps(spec, settings.window)
        self._shown: Steps | None = None
        if demonstrations:
            self._shown = Steps(spec, demonstrations.steps + len(demonstrations.cut_at))
            self._shown.add(demonstrations)
        self._random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[0xD09]))
        self._steps = self._pretrained = 0
        self._owed = 0.0  # uses that have been earned, and are too few for a batch

    @property
    def wants_play(self) -> bool:
        return not self._shown or self._steps > 0 or self._pretrained >= self._settings.pretraining

    def batches(self, rollouts: list[Rollout]) -> Iterator[Sample]:
        settings = self._settings
        if not rollouts:
            for _ in range(min(_PRETRAINING_AT_ONCE, settings.pretraining - self._pretrained)):
                yield self._sample(settings.batch, version=self._pretrained)
                self._pretrained += 1
        shown = round(settings.demonstration_share * settings.batch) if self._shown else 0
        for rollout in rollouts:
            self._played.add(rollout)
            self._steps += rollout.steps
            self._owed += settings.reuse * max(0, min(rollout.steps, self._steps - settings.start))
            while self._owed >= settings.batch and self._played.priorities.total:
                self._owed -= settings.batch
                yield self._sample(shown, rollout.version)

    def state(self) -> State:
        return {
            "played": self._played.state(),
            "shown": self._shown.state() if self._shown else None,
            "random": self._random.bit_generator.state,
            "counts": [self._steps, self._pretrained, self._owed],
        }

    def restore(self, state: State) -> None:
        self._played.restore(state["played"])
        if state["shown"]:
            self._shown = Steps(self._spec, len(state["shown"]["links"]))
            self._shown.restore(state["shown"])
        self._random.bit_generator.state = state["random"]
        self._steps, self._pretrained, self._owed = state["counts"]

    def _sample(self, shown: int, version: int) -> Sample:
        settings = self._settings
        drawn: list[tuple[Steps, Ints]] = [
            (steps, steps.priorities.draw(count, self._random))
            for steps, count in ((self._shown, shown), (self._played, settings.batch - shown))
            if steps is not None and count
        ]

        def report(error: Floats) -> None:
            if settings.priority_exponent:
                priority = (np.abs(error) + _LEAST_ERROR) ** settings.priority_exponent
                for steps, places in drawn:
                    steps.prioritise(places, priority[: len(places)])
                    priority = priority[len(places) :]

        parts = [s.transitions(places, settings.n_step, settings.discount) for s, places in drawn]
        chances = [steps.priorities.values[places].astype(np.float32) for steps, places in drawn]
        priority = np.concatenate([each * (len(each) / each.sum()) for each in chances])
        return Sample(_joined(parts), shown, priority, report, version, len(self._played))


def _joined(parts: list[Transitions]) -> Transitions:
    if len(parts) == 1:
        return parts[0]

    def turn(turns: list[Turn]) -> Turn:
        return Turn(*(np.concatenate([each[field] for each in turns]) for field in range(3)))

    return Transitions(
        turn([part.now for part in parts]),
        np.concatenate([part.action for part in parts]),
        np.concatenate([part.reward for part in parts]),
        turn([part.later for part in parts]),
        np.concatenate([part.discount for part in parts]),
    )
