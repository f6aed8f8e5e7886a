"""Drawing places in proportion to their priorities, in logarithmic time."""

import numpy as np

from snake_rl.arrays import Array, Ints
from snake_rl.compiled import kernel
from snake_rl.lanes import prefetch

_FAN = 8  # children of a node: one cache line
_AHEAD = 16  # places, that are fetched while earlier ones are assigned


@kernel
def _assign(sums: Ints, first: int, places: Ints, values: Ints) -> None:
    """Neighbours send their changes up the tree together."""
    change = 0
    for index in range(len(places)):
        coming = first + places[min(index + _AHEAD, len(places) - 1)]
        prefetch(sums, coming)
        prefetch(sums, coming // _FAN)
        node = first + places[index]
        change += values[index] - sums[node]
        sums[node], node = values[index], node // _FAN
        if index + 1 == len(places) or (first + places[index + 1]) // _FAN != node:
            while node:
                sums[np.uint64(node)] += change
                node //= _FAN
            change = 0


@kernel
def _descend(sums: Ints, first: int, reach: Ints, nodes: Ints) -> None:
    """All the draws go down a level together, so that their waits for memory overlap."""
    while nodes[0] < first:
        for index in range(len(nodes)):
            left, eldest = reach[index], nodes[index] * _FAN
            child, passed, total = eldest, 0, 0
            for sibling in range(_FAN - 1):
                total += sums[np.uint64(eldest + sibling)]
                beyond = total <= left
                passed, child = total if beyond else passed, child + beyond
            reach[index], nodes[index] = left - passed, child
            prefetch(sums, child * _FAN)


class Priorities:
    """A tree of sums, in which node n has the children from 8n on. They are whole numbers, so no
    rounding builds up, and a place of priority 0 is never drawn."""

    def __init__(self, capacity: int) -> None:
        self._first = _FAN
        while self._first < capacity:
            self._first *= _FAN
        room = np.zeros(self._first + capacity + 2 * _FAN, np.int64)
        self._sums = room[-room.ctypes.data // room.itemsize % _FAN :]  # from a cache line's start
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
