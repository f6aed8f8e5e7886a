from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from snake_rl.buffers.priorities import Priorities
from snake_rl.buffers.steps import Steps
from snake_rl.games.game import NO_PLANES, Spec
from tests.support import random_rollout

TERMINAL, CUT = 1, 2


@given(st.lists(st.integers(0, 5), min_size=1, max_size=600).filter(any))
def test_places_are_drawn_in_proportion_to_their_priorities(values):
    priorities = Priorities(len(values))
    priorities.assign(np.arange(len(values)), 7)
    priorities.assign(np.arange(len(values)), values)
    drawn = priorities.draw(sum(values), np.random.default_rng(0))
    assert np.bincount(drawn, minlength=len(values)).tolist() == values


@given(st.integers(1, 700), st.integers(0, 2**32))
def test_priorities_may_be_assigned_in_any_order_and_twice(capacity, seed):
    random, priorities = np.random.default_rng(seed), Priorities(capacity)
    places, values = random.integers(capacity, size=200), random.integers(1, 5, size=200)
    places[:100].sort()
    priorities.assign(places, values)
    latest = dict(zip(places.tolist(), values.tolist(), strict=True))
    assert Counter(priorities.draw(priorities.total, random).tolist()) == latest


def sequel(game, time, lane, steps):
    """The discounted reward, the later observation and its discount; None if they are unknown."""
    seat, reward = game.seat[time, lane], 0.0
    cuts = {tuple(at): index for index, at in enumerate(game.cut_at.tolist())}
    for now in range(time, len(game.action)):
        reward += game.reward[now, lane, seat]
        if game.ending[now, lane] == TERMINAL:
            return reward, None, 0
        if game.ending[now, lane] == CUT:
            cut = cuts[now, lane]
            return (reward, game.cut_observation[cut], 0.5) if game.cut_seat[cut] == seat else None
        if now + 1 < len(game.action) and game.seat[now + 1, lane] == seat:
            if steps > 1 and (rest := sequel(game, now + 1, lane, steps - 1)):
                return reward + 0.5 * rest[0], rest[1], 0.5 * rest[2]
            return reward, game.observation[now + 1, lane], 0.5
    return None


def drawable(steps, length):
    return steps.transitions(np.flatnonzero(steps.priorities.values), length, 0.5)


@given(
    seats=st.integers(1, 3),
    length=st.integers(1, 4),
    capacities=st.lists(st.sampled_from([19, 40, 500]), min_size=2, max_size=2),
    seed=st.integers(0, 999),
)
def test_transitions_follow_each_seat_across_rollouts_and_resumes(seats, length, capacities, seed):
    spec = Spec((5,), NO_PLANES, 3, seats)
    workers = [random_rollout(12, 2, seed + 1000 * index, seats=seats) for index in range(2)]
    steps = Steps(spec, capacities[0])
    for sequence in range(4):
        for index, whole in enumerate(workers):
            part = whole.tile(range(3 * sequence, 3 * sequence + 3), range(2))
            steps.add(replace(part, id=(index, 0, sequence)))
        state, steps = steps.state(), Steps(spec, capacities[sequence % 2])
        steps.restore(state)
    expected = {
        whole.observation[place].tobytes(): (whole.action[place], found)
        for whole in workers
        for place in np.ndindex(12, 2)
        if (found := sequel(whole, *place, length))
    }
    found = drawable(steps, length)
    assert len(found.action) == len(expected) or min(capacities) < 500
    for index, observation in enumerate(found.now.observation):
        action, (reward, later, discount) = expected[observation.tobytes()]
        assert (found.action[index], found.discount[index]) == (action, discount)
        assert found.reward[index] == pytest.approx(reward, abs=1e-5)
        assert later is None or np.array_equal(found.later.observation[index], later)


def test_nothing_is_linked_across_a_lost_rollout():
    steps, rollout = Steps(Spec((5,), NO_PLANES, 3, 1), 100), random_rollout(1, 1, seed=2)
    assert not rollout.ending.any()
    counts = []
    for identity in [(0, 0, 0), (0, 0, 1), (0, 0, 3), (0, 1, 4), (0, 1, 5)]:
        steps.add(replace(rollout, id=identity))
        counts.append(len(drawable(steps, 1).action))
    assert counts == [0, 1, 1, 1, 2]
