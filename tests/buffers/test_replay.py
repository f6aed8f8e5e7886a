import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from snake_rl.algorithms.self_play import labelled
from snake_rl.buffers.buffer import Feed
from snake_rl.buffers.positions import Examples, Positions
from snake_rl.config.compose import compose
from snake_rl.config.registry import make_game
from snake_rl.games.move_lists import positions_after
from snake_rl.networks.network import new_network
from tests.support import local_worker

GAME = make_game("connect4")


def examples(games, moves, values):
    observation, legal = GAME.look(positions_after(GAME, games, str))
    policy = np.eye(7, dtype=np.float32)[moves]
    return Examples(observation.reshape(len(games), -1), legal, policy, np.float32(values))


def sample(positions, count=4000):
    random = np.random.default_rng(0)
    return positions.examples(positions.draw(count, random), random)


def test_a_mirror_image_merges_and_comes_out_either_way_round():
    positions = Positions(GAME, 10_000)
    others = [[3, 3]] * 2000
    positions.add(examples([*others, [0], [6]], [3] * 2000 + [1, 4], [0] * 2000 + [1, 0]), 10_000)
    assert positions.counts[-1] == pytest.approx(2, abs=0.01)
    drawn = sample(positions)
    left, right = (drawn.observation[:, 42 + 35 + column] > 0 for column in (0, 6))
    assert drawn.policy[left].mean(axis=0) == pytest.approx([0, 0.5, 0.5, 0, 0, 0, 0], abs=0.01)
    assert drawn.policy[right].mean(axis=0) == pytest.approx([0, 0, 0, 0, 0.5, 0.5, 0], abs=0.01)
    assert drawn.value[left | right] == pytest.approx(0.5, abs=0.01)
    weights = 1 + np.log(positions.counts)
    assert [left.mean(), right.mean()] == pytest.approx(
        [weights[1] / weights.sum() / 2] * 2, abs=0.02
    )


def test_old_targets_fade_even_where_no_new_position_ever_comes():
    positions = Positions(GAME, 100)
    for value in [1] * 50 + [-1] * 50:
        positions.add(examples([[3]] * 10, [3] * 10, [value] * 10), 100)
    assert sample(positions, 1).value[0] < -0.9


@given(
    rollouts=st.lists(
        st.lists(st.integers(0, 27), min_size=1, max_size=8), min_size=1, max_size=12
    ),
    window=st.integers(8, 30),
    capacities=st.tuples(st.integers(30, 40), st.integers(30, 40)),
)
def test_the_window_holds_each_recent_position_once_across_resumes(rollouts, window, capacities):
    def moves(name):  # no two are mirror images
        return [name // 7 % 3, name % 7] + [3] * (name // 21)

    positions, seen = Positions(GAME, capacities[0]), []
    for index, names in enumerate(rollouts):
        positions.add(examples([moves(name) for name in names], [0] * len(names), names), window)
        seen += names
        state, positions = positions.state(), Positions(GAME, capacities[index % 2])
        positions.restore(state)
    assert len(positions) == len(set(seen[-window:]))
    assert set(sample(positions, 2000).value.round(3)) == set(seen[-window:])


def test_each_step_earns_its_reuse_and_the_window_grows_to_its_limit():
    settings = ["games=5", "unroll=3", "batch=8", "reuse=2.5", "window=100", "window_share=0.5"]
    config = compose(["algo=alphazero", "env=connect4", *(f"algo.{each}" for each in settings)])
    buffer, worker = config.algo.buffer(GAME, Feed(0, 1, 0), 0), local_worker(config, 5)
    weights, lessons = new_network(config.blueprint).weights(), []
    for _ in range(20):
        rollout = worker.play(weights, 0, 3).rollout
        assert len(labelled(rollout, 1, 0.5).value) == 15
        lessons += buffer.batches([rollout])
    assert len(lessons) == 20 * 15 * 2.5 // 8
    windows = [lesson.window for lesson in lessons]
    assert windows == sorted(windows)
    assert (windows[0], windows[-1]) == (15, 100)
