"""The on-policy buffer: each step is learned from as it arrives, and then dropped."""

from collections.abc import Iterator
from dataclasses import replace

from snake_rl.arrays import State
from snake_rl.buffers.buffer import Feed, Pace
from snake_rl.buffers.rollout import Rollout, side_by_side

# A Ray call costs about a millisecond, so a rollout carries several batches where the lag allows.
_MOST_BATCHES = 4
# More games act faster, but each then moves less often, and episodes trail the policy.
_MOST_GAMES = 4096
_MOST_GAMES_IN_BATCHES = 32


class Queue:
    """A batch is `games` games by `time` steps, however many workers there are. It is learned from
    `epochs` times over, in `minibatches` groups of its games."""

    wants_play = True

    def __init__(self, games: int, time: int, epochs: int = 1, minibatches: int = 1) -> None:
        self._games, self._time = games, time
        self._epochs, self._minibatches = epochs, minibatches

    def pace(self, feed: Feed) -> Pace:
        """Rollouts are learned from in the order in which they were asked for. So a limit on the
        batches in flight keeps each within `max_lag` updates, at the first update that uses it."""
        games, time, workers = self._games, self._time, feed.workers
        window = feed.max_lag // (self._epochs * self._minibatches) + 1
        if window == 1 and workers:
            # Lock-step: the workers share each batch. The cores must not matter here.
            shares = [len(range(worker, games, workers)) for worker in range(min(workers, games))]
            return Pace(tuple(shares), time, together=len(shares), in_flight=len(shares))
        # One rollout for each worker that has a core, and one for the learner to work on.
        wanted = min(workers, feed.cores) + 1
        batches = max(1, min(_MOST_BATCHES, window // wanted))
        most = min(_MOST_GAMES, _MOST_GAMES_IN_BATCHES * games)
        across = max(
            n
            for n in range(1, batches + 1)
            if batches % n == 0 and (n == 1 or n * games * workers <= most)
        )
        return Pace(
            games=(across * games,) * max(1, workers),
            time=time * batches // across,
            together=1,
            in_flight=min(wanted, window // batches),
        )

    def batches(self, rollouts: list[Rollout]) -> Iterator[Rollout]:
        whole = side_by_side(rollouts)
        time, games = whole.action.shape
        width = self._games // self._minibatches
        for start in range(0, time, self._time):
            steps = range(start, start + self._time)
            for first in range(0, games, self._games):
                lefts = range(first, first + self._games, width)
                tiles = [whole.tile(steps, range(left, left + width)) for left in lefts]
                # A batch's own updates do not count toward its lag.
                for own, tile in enumerate(tiles * self._epochs):
                    yield replace(tile, version=tile.version + own) if own else tile

    def state(self) -> State:
        """Nothing waits here between updates."""
        return {}

    def restore(self, state: State) -> None:
        pass
