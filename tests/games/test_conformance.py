"""Every registered game keeps the contract, and the check notices one that does not."""

import numpy as np
import pytest

import snake_rl
from snake_rl.config import registry
from snake_rl.games.connect4 import ConnectFour
from snake_rl.games.game import ENDING, RANDOM, reseed
from snake_rl.games.random_play import play_out
from snake_rl.games.snake import Snake
from snake_rl.games.symmetry import Symmetries
from tests.support import GAMES


@pytest.mark.parametrize("name", GAMES)
def test_every_registered_game_conforms(name):
    snake_rl.check_game(registry.make_game(name))


def test_the_largest_and_smallest_boards_conform():
    for name, settings in [
        ("gomoku", {"size": 19, "in_a_row": 6}),
        ("gomoku", {"size": 2, "in_a_row": 2}),
        ("othello", {"size": 4}),
    ]:
        snake_rl.check_game(registry.make_game(name, **settings))


def test_reseeding_changes_a_snake_s_future():
    game = registry.make_game("snake", size=4)
    states = game.new_states(64, np.random.default_rng(0))
    reseeded = states.copy()
    reseed(reseeded, np.random.default_rng(1))
    ends = [play_out(game, each, np.random.default_rng(2)) for each in (states, states, reseeded)]
    assert np.array_equal(ends[0], ends[1])
    assert not np.array_equal(ends[0], ends[2])


class PaysBoth(ConnectFour):
    def step(self, states, action, reward):
        super().step(states, action, reward)
        np.abs(reward, out=reward)


class PlaysOn(ConnectFour):
    def step(self, states, action, reward):
        states[:, RANDOM] += states[:, ENDING]
        super().step(states, action, reward)


class ForgetsToMirrorMoves(ConnectFour):
    def symmetries(self):
        return Symmetries(super().symmetries().observation, np.tile(np.arange(7), (2, 1)))


class LeavesGaps(ConnectFour):
    def observe(self, states, observation, legal):
        kept = observation[:, 1].copy()
        super().observe(states, observation, legal)
        observation[:, 1] = kept


class ResetsAll(ConnectFour):
    def reset(self, states, which):
        super().reset(states, np.ones_like(which))


class HidesChance(Snake):
    has_chance = False


@pytest.mark.parametrize(
    ("game", "promise"),
    [
        (PaysBoth(), "the other's loss"),
        (PlaysOn(), "stays as it is"),
        (ForgetsToMirrorMoves(), "a symmetry turns"),
        (LeavesGaps(), "fills its arrays"),
        (ResetsAll(), "other rows alone"),
        (HidesChance(size=4, mask_fatal=True, death_reward=-1), "has_chance"),
    ],
)
def test_a_broken_promise_is_named(game, promise):
    with pytest.raises(AssertionError, match=promise):
        snake_rl.check_game(game)
