"""What every registered game promises."""

import numpy as np
import pytest

from snake_rl.config import registry
from snake_rl.games.game import ENDING, reseed


@pytest.fixture(params=registry.names("env"))
def game(request):
    return registry.make_game(request.param, size=4)


def play_out(game, states, seed=0):
    random = np.random.default_rng(seed)
    reward = np.empty((len(states), game.spec.seats), np.float32)
    while not states[:, ENDING].all():
        _, legal = game.look(states)
        assert legal.any(axis=1).all()
        game.step(states, (random.random(legal.shape) * legal).argmax(1).astype(np.int32), reward)
    return states


def test_a_copy_of_a_row_has_the_same_future_until_it_is_reseeded(game):
    states = game.new_states(64, np.random.default_rng(0))
    copy, reseeded = states.copy(), states.copy()
    reseed(reseeded, np.random.default_rng(1))
    assert np.array_equal(game.look(reseeded)[0], game.look(states)[0])
    ends = [game.look(play_out(game, each))[0].tobytes() for each in (states, copy, reseeded)]
    assert ends[0] == ends[1]
    assert (ends[0] != ends[2]) == game.has_chance


def test_a_finished_game_stays_as_it_is(game):
    states = play_out(game, game.new_states(64, np.random.default_rng(0)))
    before, reward = states.copy(), np.full((64, game.spec.seats), 9, np.float32)
    game.step(states, np.zeros(64, np.int32), reward)
    assert np.array_equal(states, before)
    assert not reward.any()


def test_reset_touches_only_the_chosen_rows(game):
    states = play_out(game, game.new_states(4, np.random.default_rng(0)))
    before = states.copy()
    game.reset(states, np.array([True, False, True, False]))
    assert np.array_equal(states[1::2], before[1::2])
    assert not states[::2, ENDING].any()


def test_observe_fills_its_arrays_and_writes_nothing_beyond_them(game):
    states = game.new_states(1, np.random.default_rng(0))
    observation = np.full((3, *game.spec.observation_shape), 77, np.uint8)
    game.observe(states, observation[1:2], np.empty((1, game.spec.actions), bool))
    assert (observation[::2] == 77).all()
    assert not (observation[1] == 77).any()
