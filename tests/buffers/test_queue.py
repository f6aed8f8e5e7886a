import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from snake_rl.buffers.buffer import Feed
from snake_rl.buffers.queue import Queue
from tests.support import random_rollout

queues = st.fixed_dictionaries(
    {
        "games": st.integers(1, 9),
        "time": st.integers(1, 4),
        "max_lag": st.integers(0, 2) | st.integers(0, 40),
        "workers": st.integers(0, 20) | st.just(500),
        "cores": st.integers(1, 64),
    }
)


def paced(games, time, epochs=1, minibatches=1, **feed):
    queue = Queue(games, time, epochs, minibatches)
    return queue, queue.pace(Feed(**feed))


def transitions(rollout):
    """Each step, with the observation that followed it in its own episode."""
    following = rollout.observation[1:].copy()
    following[tuple(rollout.cut_at.T)] = rollout.cut_observation
    fields = [rollout.observation[:-1], rollout.legal[:-1], rollout.action, rollout.reward]
    fields += [rollout.ending, rollout.extras["probability"], following]
    return [tuple(row) for row in np.hstack([f.reshape(rollout.steps, -1) for f in fields])]


@given(queues, st.integers(1, 3), st.integers(1, 3))
def test_each_step_enters_one_minibatch_in_each_epoch(settings, epochs, minibatches):
    whole = settings | {"games": settings["games"] * minibatches}
    queue, pace = paced(**whole, epochs=epochs, minibatches=minibatches)
    games = pace.games[: pace.together]
    rollouts = [random_rollout(pace.time, count, seed) for seed, count in enumerate(games)]
    batches = list(queue.batches(rollouts))
    assert {batch.action.shape for batch in batches} == {(settings["time"], settings["games"])}
    assert sorted(step for batch in batches for step in transitions(batch)) == sorted(
        step for rollout in rollouts * epochs for step in transitions(rollout)
    )


@given(queues)
def test_what_is_in_flight_fits_within_the_lag(settings):
    pace = paced(**settings)[1]
    steps = sum(pace.games[index % len(pace.games)] * pace.time for index in range(pace.in_flight))
    assert pace.in_flight >= pace.together >= 1
    assert steps <= (settings["max_lag"] + 1) * settings["games"] * settings["time"]


def test_lock_step_does_not_depend_on_the_cores():
    paces = {paced(128, 32, max_lag=0, workers=3, cores=cores)[1] for cores in (1, 2, 64)}
    assert [pace.games for pace in paces] == [(43, 43, 42)]
