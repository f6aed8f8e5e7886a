"""The buffer of self-play: each step joins a growing window, and earns a set number of uses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import State
from snake_rl.buffers.positions import Examples, Positions
from snake_rl.buffers.rollout import Rollout


@dataclass(frozen=True)
class Lesson:
    examples: Examples
    version: int  # of the weights that played the newest rollout
    window: int  # steps
    positions: int  # the different ones among them


class Replay:
    wants_play = True

    def __init__(
        self,
        positions: Positions,
        label: Callable[[Rollout], Examples],
        window: Callable[[int], int],
        batch: int,
        reuse: float,
        seed: int,
    ) -> None:
        """`window` gives the steps to keep, from the steps seen."""
        self._positions, self._label, self._window = positions, label, window
        self._batch, self._reuse = batch, reuse
        self._random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[0x4E91]))
        self._owed = 0.0  # uses that have been earned, and are too few for a batch

    def batches(self, rollouts: list[Rollout]) -> Iterator[Lesson]:
        positions = self._positions
        for rollout in rollouts:
            window = self._window(positions.seen + rollout.steps)
            positions.add(self._label(rollout), window)
            due, self._owed = divmod(self._owed + self._reuse * rollout.steps, self._batch)
            places = positions.draw(int(due) * self._batch, self._random)
            for batch in places.reshape(-1, self._batch):
                examples = positions.examples(batch, self._random)
                yield Lesson(examples, rollout.version, window, len(positions))

    def state(self) -> State:
        return {
            "positions": self._positions.state(),
            "random": self._random.bit_generator.state,
            "owed": self._owed,
        }

    def restore(self, state: State) -> None:
        self._positions.restore(state["positions"])
        self._random.bit_generator.state = state["random"]
        self._owed = state["owed"]
