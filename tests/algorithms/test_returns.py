from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from snake_rl.algorithms.returns import generalised_advantages, search_returns
from tests.support import random_rollout

ON, DEATH, CUT = 0, 1, 2


def returns(reward, ending, value, gae_lambda, cut_value=(), seat=None, zero_sum=False):
    """The λ-returns of one game, with a discount of a half."""
    ending = np.int8(ending)[:, None]
    rollout = replace(
        random_rollout(len(ending), 1),
        reward=np.float32(reward).reshape(len(ending), 1, -1),
        ending=ending,
        seat=np.int8(seat or [0] * len(value))[:, None],
        cut_at=np.argwhere(ending == CUT),
        cut_seat=np.zeros(len(cut_value), np.int8),
    )
    values = np.float32([*value, *cut_value])
    advantage = generalised_advantages(rollout, values, 0.5, gae_lambda, zero_sum)
    return (advantage[:, 0] + value[:-1]).tolist()


def test_with_lambda_1_only_the_last_value_counts():
    assert returns([1, 2, 4], [ON, ON, ON], [64, 64, 64, 8], 1) == [4, 6, 8]


def test_with_lambda_0_each_step_looks_one_ahead():
    assert returns([1, 2, 4], [ON, ON, ON], [64, 10, 20, 8], 0) == [6, 12, 8]


def test_in_between_the_two_are_mixed():
    # 1 + ½ (½ × 10 + ½ × 12)
    assert returns([1, 2], [ON, ON], [64, 10, 20], 0.5) == [6.5, 12]


def test_nothing_crosses_a_death():
    assert returns([1, -4, 1000], [ON, DEATH, ON], [0, 0, 512, 0], 1) == [-1, -4, 1000]


def test_a_time_limit_bootstraps_from_its_own_last_observation():
    # 512 is the value of the next episode's first observation, and 1000 its reward.
    assert returns([1, 0, 1000], [ON, CUT, ON], [0, 0, 512, 0], 1, cut_value=[8]) == [3, 4, 1000]


def test_endings_on_the_last_step_ignore_the_value_after_the_rollout():
    assert returns([1], [DEATH], [0, 512], 1) == [1]
    assert returns([1], [CUT], [0, 512], 1, cut_value=[8]) == [5]


def test_each_seat_has_its_own_rewards_and_is_discounted_by_its_own_moves():
    reward = [[0, 0], [4, 0], [0, 0], [-16, 16]]  # seat 1 moves twice in a row
    found = returns(reward, [ON, ON, ON, DEATH], [64] * 5, 1, seat=[0, 1, 1, 0, 0])
    assert found == [4 - 8, 8, 16, -16]


def test_a_waiting_seat_has_minus_the_mover_s_value_only_in_a_zero_sum_game():
    game = ([[0, 0]], [ON], [64, 8], 1)
    assert returns(*game, seat=[0, 1], zero_sum=True) == [-4]
    assert returns(*game, seat=[0, 1], zero_sum=False) == [64]


@given(
    st.tuples(st.integers(1, 9), st.integers(1, 4), st.integers(1, 3)),
    st.floats(0, 1),
    st.floats(0, 1),
    st.integers(0, 999),
)
def test_advantages_are_discounted_sums_of_errors(shape, discount, gae_lambda, seed):
    time, games, seats = shape
    rollout, random = random_rollout(time, games, seed, seats=seats), np.random.default_rng(seed)
    value = random.normal(size=(time + 1, games)).astype(np.float32)
    last = random.normal(size=len(rollout.cut_at)).astype(np.float32)
    cuts = {tuple(at): index for index, at in enumerate(rollout.cut_at.tolist())}

    def expected(start, game):
        seat, error = rollout.seat[start, game], -value[start, game]
        for now in range(start, time):
            error += rollout.reward[now, game, seat]
            if rollout.ending[now, game] == DEATH:
                return error
            if (cut := cuts.get((now, game))) is not None:
                return error + discount * last[cut] if rollout.cut_seat[cut] == seat else 0
            if rollout.seat[now + 1, game] == seat:
                later = value[now + 1, game] + gae_lambda * expected(now + 1, game)
                return error + discount * later
        return 0

    found = generalised_advantages(rollout, np.append(value, last), discount, gae_lambda, False)
    for place, advantage in np.ndenumerate(found):
        assert advantage == pytest.approx(expected(*place), abs=1e-4)


def searched(value, reward, seat, ending, discount=1.0, trace=1.0):
    value, reward, seat, ending = (
        np.array(each)[:, None] for each in (value, reward, seat, ending)
    )
    trace = np.broadcast_to(np.reshape(trace, (-1, 1)), value.shape)
    return search_returns(value, reward, seat, ending, discount, trace).ravel().tolist()


def test_a_result_reaches_each_step_with_its_seat_s_sign():
    # Seat 1 moves twice in a row and wins. The last step belongs to the next game.
    reward = [[0, 0], [0, 0], [-1, 1], [0, 0]]
    assert searched([9, 9, 9, 0.25], reward, [0, 1, 1, 0, 1], [0, 0, 1, 0]) == [-1, 1, 1, 0.25]


def test_the_search_s_value_stands_at_a_time_limit_and_where_the_trace_is_cut():
    reward, seat = [[1], [1], [1], [-5]], [0] * 5
    assert searched([9, 8, 9, 9], reward, seat, [0, 2, 0, 1], discount=0.5) == [5, 8, -1.5, -5]
    assert searched([2, 8, 9, 9], reward, seat, [0, 0, 0, 1], trace=[0.5, 0, 1, 1]) == [
        5.5,
        8,
        -4,
        -5,
    ]
