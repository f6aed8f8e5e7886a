"""A window of recent positions and their targets, in which a repeated position is one entry."""

import math
from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import Array, Bools, Bytes, Floats, Ints, State
from snake_rl.compiled import kernel
from snake_rl.fingerprints import fingerprints, new_table, place_in
from snake_rl.games.game import Game, Spec
from snake_rl.games.symmetry import images


@dataclass(frozen=True)
class Examples:
    observation: Bytes  # [examples, size], flattened
    legal: Bools  # [examples, actions]
    policy: Floats  # [examples, actions]
    value: Floats  # [examples]


def bytes_per_position(spec: Spec) -> int:
    return math.prod(spec.observation_shape) + 5 * spec.actions + 16


@kernel
def _merge(
    keys: Array,
    count: Floats,
    targets: Floats,
    steps: Ints,
    new: int,
    window: int,
    table: Array,
    last: Ints,
) -> None:
    """Fold each earlier sighting into the next one. `steps` are the live entries, oldest first,
    and the last `new` of them have just been added. The other arrays are rings."""
    for step in steps[-new:]:
        key = keys[step % len(keys)]
        table[place_in(table, key)] = key
    for step in steps:
        entry = step % len(keys)
        place = place_in(table, keys[entry])
        if table[place] == 0:
            continue
        if last[place] >= 0:
            earlier = last[place] % len(keys)
            # Sightings fade as the window moves on, so that old targets give way to better ones.
            carried = count[earlier] * math.exp((last[place] - step) / window)
            count[entry], count[earlier] = 1 + carried, 0
            for index in range(targets.shape[1]):
                change = targets[earlier, index] - targets[entry, index]
                targets[entry, index] += change * carried / count[entry]
        last[place] = step


class Positions:
    """A ring with a place for each step. When a position comes again, in any symmetry, the new
    place takes the mean of the targets and the sum of the counts, and the old one falls empty."""

    def __init__(self, game: Game, capacity: int) -> None:
        self._symmetries, self._capacity = game.symmetries(), capacity
        size, actions = math.prod(game.spec.observation_shape), game.spec.actions
        self._rings: dict[str, Array] = {
            "key": np.zeros(capacity, np.uint64),
            "count": np.zeros(capacity, np.float32),
            "observation": np.zeros((capacity, size), np.uint8),
            "legal": np.zeros((capacity, actions), np.bool_),
            "targets": np.zeros((capacity, actions + 1), np.float32),  # the policy, then the value
        }
        self._live: Ints = np.empty(0, np.int64)  # the steps whose places are in use, oldest first
        self.seen = 0

    def __len__(self) -> int:
        return len(self._live)

    @property
    def counts(self) -> Floats:
        return self._rings["count"][self._live % self._capacity]

    def add(self, examples: Examples, window: int) -> None:
        """Afterwards, only positions seen in the last `window` steps are left."""
        new, rings = len(examples.value), self._rings
        steps = np.arange(self.seen, self.seen + new)
        self.seen += new
        for name, values in self._canonical(examples).items():
            rings[name][steps % self._capacity] = values
        kept = self._live[self._live.searchsorted(self.seen - min(window, self._capacity)) :]
        self._live = np.concatenate([kept, steps])
        table = new_table(2 * new)
        last = np.full(len(table), -1)
        _merge(rings["key"], rings["count"], rings["targets"], self._live, new, window, table, last)
        self._live = self._live[self.counts > 0]

    def draw(self, count: int, random: np.random.Generator) -> Ints:
        """Places for `examples`. A position's chance grows with the logarithm of its count."""
        reach = np.cumsum(1 + np.log(self.counts), dtype=np.float64)
        drawn = reach.searchsorted(np.sort(random.random(count)) * reach[-1])
        return random.permutation(self._live[drawn] % self._capacity)

    def examples(self, places: Ints, random: np.random.Generator) -> Examples:
        """Each in a random symmetry."""
        rings, symmetries = self._rings, self._symmetries
        symmetry = random.integers(len(symmetries), size=len(places))
        targets = rings["targets"][places]
        policy = np.ascontiguousarray(targets[:, :-1])
        return Examples(
            images(rings["observation"], places, symmetries.observation, symmetry),
            images(rings["legal"], places, symmetries.action, symmetry),
            images(policy, np.arange(len(places)), symmetries.action, symmetry),
            targets[:, -1].copy(),
        )

    def state(self) -> State:
        places = self._live % self._capacity
        rings = {name: ring.take(places, axis=0) for name, ring in self._rings.items()}
        return {"seen": self.seen, "steps": self._live, "rings": rings}

    def restore(self, state: State) -> None:
        """The capacity may have changed. If it has shrunk, the newest positions stay."""
        self.seen = state["seen"]
        first = state["steps"].searchsorted(self.seen - self._capacity)
        self._live = state["steps"][first:].copy()
        for name, ring in self._rings.items():
            ring[self._live % self._capacity] = state["rings"][name][first:]

    def _canonical(self, examples: Examples) -> dict[str, Array | int]:
        """Each example in the symmetry whose fingerprint is lowest."""
        orders, every = self._symmetries, np.arange(len(examples.value))
        keys = np.stack(
            [
                fingerprints(examples.observation.take(seen, axis=1))
                + 2 * fingerprints(examples.legal.take(moves, axis=1).view(np.uint8))
                for seen, moves in zip(orders.observation, orders.action, strict=True)
            ]
        )
        symmetry = keys.argmin(axis=0)
        policy = images(examples.policy, every, orders.action, symmetry)
        return {
            "key": keys.min(axis=0),
            "count": 1,
            "observation": images(examples.observation, every, orders.observation, symmetry),
            "legal": images(examples.legal, every, orders.action, symmetry),
            "targets": np.column_stack([policy, examples.value]),
        }
