"""What a worker sends to the learner."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import Array, Bools, Floats, Ints


@dataclass(frozen=True)
class Rollout:
    """Consecutive steps of a batch of games. After an episode's end comes the next one's start,
    so the observation at which a time limit cut an episode is kept on the side."""

    observation: Array  # [time + 1, games, *shape]; the last is where play goes on
    legal: Bools  # [time + 1, games, actions]
    seat: Ints  # [time + 1, games]
    action: Ints  # [time, games]
    reward: Floats  # [time, games, seats]
    ending: Ints  # [time, games] of Ending
    extras: dict[str, Array]  # the behaviour's, each [time, games, ...]
    cut_at: Ints  # [cuts, 2]: the time and game of each truncation
    cut_observation: Array  # [cuts, *shape]
    cut_legal: Bools  # [cuts, actions]
    cut_seat: Ints  # [cuts]
    version: int  # of the weights that played it: the updates that they had been through
    id: tuple[int, int, int] = (0, 0, 0)  # the worker, its incarnation, and the rollouts before

    @property
    def steps(self) -> int:
        return self.action.size

    def positions(self) -> tuple[Array, Ints]:
        """Every observation and its seat, for one pass of a network. The cuts' come last."""
        time, games, *shape = self.observation.shape
        flat = np.empty((time * games + len(self.cut_at), *shape), self.observation.dtype)
        flat[: time * games].reshape(self.observation.shape)[:] = self.observation
        flat[time * games :] = self.cut_observation
        return flat, np.concatenate([self.seat.ravel(), self.cut_seat])

    def tile(self, time: range, games: range) -> Rollout:
        """A rectangle of this rollout. It shares the memory."""
        steps = np.s_[time.start : time.stop, games.start : games.stop]
        positions = np.s_[time.start : time.stop + 1, games.start : games.stop]
        cut_at = self.cut_at - (time.start, games.start)
        inside = ((cut_at >= 0) & (cut_at < (len(time), len(games)))).all(axis=1)
        return Rollout(
            observation=self.observation[positions],
            legal=self.legal[positions],
            seat=self.seat[positions],
            action=self.action[steps],
            reward=self.reward[steps],
            ending=self.ending[steps],
            extras={name: extra[steps] for name, extra in self.extras.items()},
            cut_at=cut_at[inside],
            cut_observation=self.cut_observation[inside],
            cut_legal=self.cut_legal[inside],
            cut_seat=self.cut_seat[inside],
            version=self.version,
        )


def side_by_side(rollouts: Sequence[Rollout]) -> Rollout:
    """Rollouts of one length as a single one, with all their games and the oldest version."""
    if len(rollouts) == 1:
        return rollouts[0]
    firsts = np.cumsum([0, *(rollout.action.shape[1] for rollout in rollouts[:-1])])

    def joined(field: str, axis: int = 1) -> Array:
        return np.concatenate([getattr(rollout, field) for rollout in rollouts], axis)

    return Rollout(
        observation=joined("observation"),
        legal=joined("legal"),
        seat=joined("seat"),
        action=joined("action"),
        reward=joined("reward"),
        ending=joined("ending"),
        extras={
            name: np.concatenate([rollout.extras[name] for rollout in rollouts], axis=1)
            for name in rollouts[0].extras
        },
        cut_at=np.concatenate(
            [np.add(r.cut_at, (0, first)) for r, first in zip(rollouts, firsts, strict=True)]
        ),
        cut_observation=joined("cut_observation", axis=0),
        cut_legal=joined("cut_legal", axis=0),
        cut_seat=joined("cut_seat", axis=0),
        version=min(rollout.version for rollout in rollouts),
    )
