import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from snake_rl.config.registry import make_game
from snake_rl.evaluation.matches import match
from snake_rl.evaluation.players import mcts_player, random_player
from snake_rl.evaluation.statistics import elo_ratings, wilson_interval

GAME = make_game("tictactoe")


def test_random_play_has_tictactoe_s_known_odds_from_each_seat():
    result = match(GAME, random_player, random_player, 20_001, np.random.default_rng(0), opening=0)
    first, second = result["seats"]["first"], result["seats"]["second"]
    assert (first["episodes"], second["episodes"]) == (10_001, 10_000)
    assert (first["win_rate"], second["win_rate"]) == pytest.approx((0.585, 0.288), abs=0.015)
    assert result["score"] == (result["wins"] + result["draws"] / 2) / 20_001
    assert result["score_interval"][0] < 0.5 < result["score_interval"][1]


def test_each_opening_is_played_from_both_seats():
    def leftmost(turn, random):
        return turn.legal.argmax(axis=1)

    result = match(GAME, leftmost, leftmost, 202, np.random.default_rng(0), opening=3)
    assert result["score"] == 0.5
    assert 0 < result["seats"]["first"]["wins"] == result["seats"]["second"]["losses"] < 101


def test_the_stronger_player_wins_from_the_second_seat():
    game, random = make_game("othello", size=6), np.random.default_rng(0)
    result = match(game, mcts_player(game, 50), random_player, 40, random, seats=[1])
    assert list(result["seats"]) == ["second"]
    assert result["score"] > 0.8


@given(st.lists(st.integers(-600, 600), min_size=1, max_size=6))
def test_elo_recovers_the_ratings_behind_the_scores(others):
    true = np.array([0, *others])
    points = 1e7 / (1 + 10 ** ((true - true[:, None]) / 400)) * (1 - np.eye(len(true)))
    assert elo_ratings(points)[0] == pytest.approx(true, abs=0.5)


def test_elo_is_finite_after_a_whitewash_and_its_error_is_the_binomial_one():
    assert elo_ratings(np.array([[0, 0], [100, 0]]))[0][1] == pytest.approx(400 * np.log10(201))
    assert elo_ratings(np.array([[0, 49.5], [49.5, 0]]))[1] == pytest.approx([0, 34.74], abs=0.01)


def test_wilson_interval():
    assert wilson_interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert wilson_interval(10, 10) == pytest.approx((0.7225, 1), abs=1e-4)
