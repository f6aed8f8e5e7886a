"""The on-policy buffer: each step enters exactly one gradient, at most `max_lag` updates late."""

from collections.abc import Iterator

from snake_rl.arrays import State
from snake_rl.buffers.buffer import Pace
from snake_rl.buffers.rollout import Rollout, side_by_side

# A Ray call costs about a millisecond, so a rollout carries several batches where the lag allows.
_MOST_BATCHES = 4
# More games act faster, but each then moves less often, and episodes trail the policy.
_MOST_GAMES = 4096


class Queue:
    """A batch is `games` games by `time` steps, however many workers there are.

    Rollouts are learned from in the order in which they were asked for. So if those in flight hold
    no more than `max_lag + 1` batches, no batch is more than `max_lag` updates old.
    """

    def __init__(self, games: int, time: int, max_lag: int, workers: int, cores: int) -> None:
        self._games, self._time = games, time
        window = max_lag + 1
        if max_lag == 0 and workers:
            # Lock-step: the workers share each batch. The cores must not matter here.
            shares = [len(range(worker, games, workers)) for worker in range(min(workers, games))]
            self.pace = Pace(tuple(shares), time, together=len(shares), in_flight=len(shares))
            return
        # One rollout for each worker that has a core, and one for the learner to work on.
        wanted = min(workers, cores) + 1
        batches = max(1, min(_MOST_BATCHES, window // wanted))
        across = max(
            n
            for n in range(1, batches + 1)
            if batches % n == 0 and (n == 1 or n * games * workers <= _MOST_GAMES)
        )
        self.pace = Pace(
            games=(across * games,) * max(1, workers),
            time=time * batches // across,
            together=1,
            in_flight=min(wanted, window // batches),
        )

    def batches(self, rollouts: list[Rollout]) -> Iterator[Rollout]:
        whole = side_by_side(rollouts)
        time, games = whole.action.shape
        for start in range(0, time, self._time):
            for first in range(0, games, self._games):
                yield whole.tile(
                    range(start, start + self._time), range(first, first + self._games)
                )

    def state(self) -> State:
        """Nothing waits here between updates."""
        return {}

    def restore(self, state: State) -> None:
        pass
