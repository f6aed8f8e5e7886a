"""A ring of steps, each linked to the same seat's next one, so an observation is stored once."""

from dataclasses import dataclass

import numpy as np

from snake_rl.arrays import Array, Floats, Ints, State
from snake_rl.buffers.priorities import Priorities
from snake_rl.buffers.rollout import Rollout
from snake_rl.compiled import inlined, kernel
from snake_rl.envs.table import Turn
from snake_rl.games.game import Ending, Spec
from snake_rl.lanes import CACHE_LINE, prefetch

# `reward` is all that the seat got until its next move, which is `ahead` places on.
LINK = np.dtype([("reward", "f4"), ("ahead", "i4"), ("action", "i4"), ("seat", "i4")])
_UNKNOWN, _NO_MORE = 0, -1  # values of `ahead`
_UNIT = 2**16  # the priority of an error of 1
_MOST_PRIORITY = 2**32
_AHEAD = 16  # draws, whose links are fetched while earlier ones are followed
_LINKS_A_LINE = CACHE_LINE // LINK.itemsize


@dataclass(frozen=True)
class Transitions:
    now: Turn
    action: Ints
    reward: Floats  # discounted, over the seat's moves from `now` to `later`
    later: Turn
    discount: Floats  # of the value of `later`; 0 if the episode ended first


def bytes_per_step(spec: Spec) -> int:
    return spec.observation_bytes + spec.actions + LINK.itemsize + 10


@inlined
def _close(links: Array, step: int, ahead: int, ready: Ints, count: int) -> int:
    links[step % len(links)]["ahead"], ready[count] = ahead, step % len(links)
    return count + 1


@kernel
def _link(
    links: Array, first: int, cuts: Ints, reward: Floats, ending: Ints, waiting: Ints, ready: Ints
) -> int:
    """For a rollout stored from step `first` on. `waiting` [games, seats] has each seat's latest
    step, or -1; `cuts` [time, games] the step of an episode's last observation. The places whose
    link became known are listed in `ready`, and counted."""
    count, step = 0, first
    for game in range(ending.shape[1]):
        for time in range(len(ending)):
            latest, mover = waiting[game], links[step % len(links)]["seat"]
            if latest[mover] >= 0:
                count = _close(links, latest[mover], step - latest[mover], ready, count)
            latest[mover] = step
            for seat in range(len(latest)):
                if latest[seat] < 0:
                    continue
                links[latest[seat] % len(links)]["reward"] += reward[time, game, seat]
                if ending[time, game] == Ending.TERMINAL:
                    count = _close(links, latest[seat], _NO_MORE, ready, count)
                elif ending[time, game] and links[cuts[time, game] % len(links)]["seat"] == seat:
                    count = _close(
                        links, latest[seat], cuts[time, game] - latest[seat], ready, count
                    )
                if ending[time, game]:
                    latest[seat] = -1
            step += 1
    return count


@kernel
def _follow(
    links: Array, steps: int, decay: float, later: Ints, reward: Floats, discount: Floats
) -> None:
    """Move each of `later` on by up to `steps` links, and sum the rewards on the way."""
    for index in range(len(later)):
        coming = later[min(index + _AHEAD, len(later) - 1)]
        for offset in range(0, min(steps, _AHEAD) + _LINKS_A_LINE - 1, _LINKS_A_LINE):
            prefetch(links, coming + offset)
        place, total, left = later[index], 0.0, 1.0
        for _ in range(steps):
            link = links[np.uint64(place)]
            if link["ahead"] == _UNKNOWN:
                break
            total += left * link["reward"]
            if link["ahead"] == _NO_MORE:
                left = 0.0
                break
            left *= decay
            place += link["ahead"]
            if place >= len(links):
                place -= len(links)
        later[index], reward[index], discount[index] = place, total, left


class Steps:
    """A step can be drawn once its link is known. Links point to newer steps, so the ring never
    overwrites what an older step needs."""

    def __init__(self, spec: Spec, capacity: int) -> None:
        self._capacity = capacity
        self._observation = np.zeros((capacity, *spec.observation_shape), spec.dtype)
        self._legal = np.zeros((capacity, spec.actions), np.bool_)
        self._links = np.zeros(capacity, LINK)
        self.priorities = Priorities(capacity)
        self._top = _UNIT  # the priority of a new step: the highest of late
        self._seen = self._oldest = 0
        self._lanes: dict[str, State] = {}  # for each worker: its next rollout's id, and `waiting`

    def __len__(self) -> int:
        return min(self._seen - self._oldest, self._capacity)

    def add(self, rollout: Rollout) -> None:
        """The rollout, with its cuts, must fit in the ring. Its games go in one after another, so
        that a step's sequel is mostly in the same cache line."""
        first, steps, cuts = self._seen, rollout.steps, len(rollout.cut_at)
        new = np.zeros(steps + cuts, LINK)
        new["action"][:steps] = rollout.action.T.ravel()
        new["seat"][:steps], new["seat"][steps:] = rollout.seat[:-1].T.ravel(), rollout.cut_seat
        self._store(first, self._links, new)
        order = np.arange(steps).reshape(rollout.action.shape).T.ravel()
        for ring, played, last in (
            (self._observation, rollout.observation, rollout.cut_observation),
            (self._legal, rollout.legal, rollout.cut_legal),
        ):
            self._store(first, ring, played.reshape(-1, *ring.shape[1:]), order)
            self._store(first + steps, ring, last)
        self._seen += len(new)
        self.priorities.assign(self._places(first), 0)

        worker, incarnation, sequence = rollout.id
        lane = self._lanes.get(str(worker))
        waiting = np.full(rollout.reward.shape[1:], -1)
        if lane and lane["next"] == [incarnation, sequence]:
            waiting = np.where(lane["waiting"] >= self._seen - len(self), lane["waiting"], -1)
        self._lanes[str(worker)] = {"next": [incarnation, sequence + 1], "waiting": waiting}
        cut = np.zeros(rollout.ending.shape, np.int64)
        cut[tuple(rollout.cut_at.T)] = np.arange(first + steps, self._seen)
        ready = np.empty(steps + waiting.size, np.int64)
        # Copies, as Ray's arrays are read-only and numba would compile again for those.
        reward, ending = rollout.reward.copy(), rollout.ending.copy()
        count = _link(self._links, first, cut, reward, ending, waiting, ready)
        self.priorities.assign(ready[:count], self._top)

    def transitions(self, places: Ints, steps: int, decay: float) -> Transitions:
        later = places.copy()
        reward, discount = np.empty((2, len(places)), np.float32)
        _follow(self._links, steps, decay, later, reward, discount)
        action = self._links["action"][places]
        return Transitions(self._turn(places), action, reward, self._turn(later), discount)

    def prioritise(self, places: Ints, priority: Array) -> None:
        whole = np.fmin(np.fmax(priority * _UNIT, 1), _MOST_PRIORITY).astype(np.int64)  # NaN is 1
        self.priorities.assign(places, whole)
        self._top = max(int(whole.max(initial=1)), round(0.99 * self._top))

    def state(self) -> State:
        places = self._places(self._seen - len(self))
        return {
            "seen": self._seen,
            "top": self._top,
            "lanes": dict(self._lanes),
            "observation": self._observation.take(places, axis=0),
            "legal": self._legal.take(places, axis=0),
            "links": self._links.take(places),
            "priorities": self.priorities.values.take(places),
        }

    def restore(self, state: State) -> None:
        """The capacity may have changed. If it has shrunk, the newest steps stay."""
        self._seen, self._top, self._lanes = state["seen"], state["top"], dict(state["lanes"])
        kept = min(len(state["links"]), self._capacity)
        self._oldest, newest = self._seen - kept, slice(len(state["links"]) - kept, None)
        self._store(self._oldest, self._observation, state["observation"][newest])
        self._store(self._oldest, self._legal, state["legal"][newest])
        self._store(self._oldest, self._links, state["links"][newest])
        self.priorities.assign(self._places(self._oldest), state["priorities"][newest])

    def _places(self, step: int) -> Ints:
        """Of the steps from this one on."""
        return np.arange(step, self._seen) % self._capacity

    def _store(self, step: int, ring: Array, rows: Array, order: Ints | None = None) -> None:
        """Those of `rows` that `order` lists, or all of them."""
        order = np.arange(len(rows)) if order is None else order
        place = step % self._capacity
        fit = min(len(order), self._capacity - place)
        # In its default mode, `take` would copy twice.
        rows.take(order[:fit], axis=0, out=ring[place : place + fit], mode="clip")
        rows.take(order[fit:], axis=0, out=ring[: len(order) - fit], mode="clip")

    def _turn(self, places: Ints) -> Turn:
        return Turn(
            self._observation.take(places, axis=0),
            self._legal.take(places, axis=0),
            self._links["seat"][places],
        )
