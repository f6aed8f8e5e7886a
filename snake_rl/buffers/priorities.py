"""Drawing places in proportion to their priorities, in logarithmic time."""

import numpy as np

from snake_rl.arrays import Array, Ints
from snake_rl.compiled import kernel

_FAN = 8  # children of a node: one cache line


@kernel
def _assign(sums: Ints, first: int, places: Ints, values: Ints) -> None:
    for index in range(len(places)):
        node = first + places[index]
        change = values[index] - sums[node]
        while node:
            sums[node] += change
            node //= _FAN


@kernel
def _descend(sums: Ints, first: int, reach: Ints, nodes: Ints) -> None:
    """All the draws go down a level together, so that their waits for memory overlap."""
    while nodes[0] < first:
        for index in range(len(nodes)):
            left, child = reach[index], nodes[index] * _FAN
            passed, total = 0, 0
            for sibling in range(child, child + _FAN - 1):
                total += sums[sibling]
                beyond = total <= left
                passed, child = total if beyond else passed, child + beyond
            reach[index], nodes[index] = left - passed, child


class Priorities:
    """A tree of sums, in which node n has the children from 8n on. They are whole numbers, so no
    rounding builds up, and a place of priority 0 is never drawn."""

    def __init__(self, capacity: int) -> None:
        self._first = _FAN
        while self._first < capacity:
            self._first *= _FAN
        self._sums = np.zeros(self._first + capacity + _FAN, np.int64)
        self.values = self._sums[self._first : self._first + capacity]  # change only by `assign`

    @property
    def total(self) -> int:
        return int(self._sums[1])

    def assign(self, places: Ints, values: Array | int) -> None:
        wanted = np.empty(len(places), np.int64)
        wanted[:] = values
        _assign(self._sums, self._first, places, wanted)

    def draw(self, count: int, random: np.random.Generator) -> Ints:
        """One from each of `count` equal parts of the total, which must be above 0."""
        shares = (np.arange(count) + random.random(count)) / count
        reach = np.minimum((shares * self.total).astype(np.int64), self.total - 1)
        nodes = np.ones(count, np.int64)
        _descend(self._sums, self._first, reach, nodes)
        return nodes - self._first
