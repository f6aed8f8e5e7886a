import dataclasses
from functools import cache

import numpy as np
import pytest

from snake_rl.config.registry import make_game
from snake_rl.games.game import ENDING, SEAT, Ending, reseed
from snake_rl.games.move_lists import positions_after
from snake_rl.games.othello import Othello
from snake_rl.games.random_play import open_randomly
from snake_rl.games.snake_rules import HUNGER
from snake_rl.search import simulate
from snake_rl.search.cache import CachedGuesser
from snake_rl.search.guidance import Guidance
from snake_rl.search.pure import pure_mcts
from snake_rl.search.search import Search, halving_schedule
from tests.games.tictactoe_solver import solved_positions

GUIDANCE = Guidance(discount=1, bounded=True, exploration=1.5, untried_penalty=0.2, temperature=1)
METHODS = {
    "best": lambda search, states, n, random: search.best(states, n, random),
    "puct": lambda search, states, n, random: search.puct(states, n, 0.25, random),
    "gumbel": lambda search, states, n, random: search.gumbel(states, n, 16, 0.1, random),
}


class Constant:
    """A network that says the same of every position."""

    def __init__(self, logits, value=0.0):
        self.logits, self.value, self.batches = np.float32(logits), value, []

    def __call__(self, observation, seat):
        self.batches.append(count := len(observation))
        value = np.full((1, count), self.value, np.float32)
        return {"policy": np.tile(self.logits[:, None], count), "value": value}


def think(game, states, simulations, method="best", network=None, seed=0, **guidance):
    network = network or Constant(np.zeros(game.spec.actions))
    search = Search(game, network, dataclasses.replace(GUIDANCE, **guidance))
    before = states.copy()
    verdict = METHODS[method](search, states, simulations, np.random.default_rng(seed))
    assert np.array_equal(states, before)
    assert verdict.policy.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert not verdict.policy[~game.look(states)[1]].any()
    return verdict


@pytest.mark.parametrize("method", METHODS)
def test_every_proof_in_tictactoe_is_true_even_with_a_network_that_lies(method):
    game, solved = make_game("tictactoe"), solved_positions()
    states = positions_after(game, [moves for moves, _ in solved], str)
    verdict = think(game, states, 300, method, Constant(np.arange(9) / 3, value=0.5))
    assert verdict.proven.mean() > 0.8
    for index in verdict.proven.nonzero()[0]:
        results = solved[index][1]
        assert verdict.value[index] == results[verdict.action[index]] == max(results.values())


class SilentPasses(Othello):
    """The same seat moves again where the other would have to pass."""

    def step(self, states, action, reward):
        super().step(states, action, reward)
        must = self.look(states)[1][:, self.pass_move]
        self.__class__.__base__.step(
            self, rows := states[must], np.full(len(rows), 16), reward.copy()
        )
        states[must] = rows


@pytest.mark.parametrize("game", [Othello(size=4), SilentPasses(size=4)])
def test_values_keep_their_signs_across_passes(game):
    passes = []

    @cache
    def exact(row):
        state = np.array([row], np.int16)
        (moves,) = game.look(state)[1][0].nonzero()
        after = state.repeat(len(moves), axis=0)
        rewards = game.move(after, moves)[:, row[SEAT]]
        passes.append(game.pass_move in moves or row[SEAT] in after[:, SEAT])
        return max(
            reward
            if child[ENDING]
            else exact(tuple(child)) * (1 if child[SEAT] == row[SEAT] else -1)
            for reward, child in zip(rewards, after, strict=True)
        )

    random = np.random.default_rng(0)
    states = game.new_states(100, random)
    open_randomly(game, states, np.full(100, 6), random)
    verdict = think(game, states, 3000)
    assert verdict.proven.all()
    assert verdict.value.tolist() == [exact(tuple(row)) for row in states]
    assert {-1, 1} <= set(verdict.value)
    assert sum(passes) > 100


def test_a_win_in_one_is_found_whatever_the_prior_and_ends_the_search():
    game = make_game("connect4")
    states = positions_after(game, [[6, 0, 6, 0, 6, 1]], str)
    verdict = think(game, states, 600, network=Constant([9, 9, 9, 9, 9, 9, -50]))
    assert (verdict.action[0], verdict.value[0], verdict.proven[0]) == (6, 1, True)
    assert verdict.simulations < 20


def test_a_lost_game_is_dragged_out():
    game = make_game("tictactoe")
    # X . .
    # O X .   O must block the corner, and then X makes two threats.
    # . . .
    verdict = think(game, positions_after(game, [[0, 3, 4]], str), 2000)
    assert (verdict.action[0], verdict.value[0], verdict.proven[0]) == (8, -1, True)


def test_gumbel_draws_from_the_prior_where_all_values_are_equal():
    game, prior = make_game("connect4"), np.array([1, 2, 3, 8, 3, 2, 1]) / 20
    states = game.new_states(4000, np.random.default_rng(0))
    verdict = think(game, states, 8, "gumbel", Constant(np.log(prior)))
    assert verdict.simulations == 4000 * 8
    assert verdict.policy[0] == pytest.approx(prior, abs=1e-5)
    assert np.bincount(verdict.action) / 4000 == pytest.approx(prior, abs=0.025)


def test_sequential_halving():
    assert halving_schedule(4, 16).tolist() == [0] * 4 + [1] * 4 + [2, 2, 3, 3, 4, 4, 5, 5]
    assert halving_schedule(1, 3).tolist() == [0, 1, 2]


def test_root_noise_varies_the_visits():
    game = make_game("connect4")
    states = game.new_states(20, np.random.default_rng(0))
    assert len(np.unique(think(game, states, 50, "puct").policy, axis=0)) > 10
    assert len(np.unique(think(game, states, 50).policy, axis=0)) == 1


def test_one_position_is_searched_in_batches_and_as_it_is_among_others(monkeypatch):
    game, network = make_game("connect4"), Constant(np.arange(7) / 7, 0.1)
    states = positions_after(game, [[0], [3, 3], [1, 2, 3], [5]], str)
    alone = think(game, states[1:2], 600, network=network)
    assert alone.simulations == 600
    assert len(network.batches) < 150
    monkeypatch.setattr(simulate, "_MOST_LEAVES", 30)  # so the four take two turns
    together = think(game, states, 600, network=network)
    assert np.array_equal(together.policy[1], alone.policy[0])


def test_the_cache_evaluates_each_observation_once_and_survives_filling_up():
    def network(observation, seat=None):
        total = observation.astype(np.float32) @ np.float32([1, 256, 65536])
        return {"policy": np.stack([total, -total, total]), "value": total[None]}

    guidance, random = dataclasses.replace(GUIDANCE, bounded=False), np.random.default_rng(0)
    guesser = CachedGuesser(make_game("snake"), network, guidance)
    states = np.zeros((605_000, 6), np.int16)
    few = random.integers(3, size=(5000, 3), dtype=np.uint8)
    guesser(states[:5000], few)
    assert guesser.calls == 27
    guesser(states[:5000] + 1, few)  # the other seat may have another network
    assert guesser.calls == 54
    many = np.vstack([random.integers(256, size=(600_000, 3), dtype=np.uint8), few])
    logits, value = guesser(states, many)
    assert np.array_equal(value, network(many)["value"][0])
    assert np.array_equal(logits[:, 1], -value)


def test_search_cannot_see_where_food_will_appear():
    game = make_game("snake", size=4)
    states = game.new_states(200, np.random.default_rng(0))
    other_future = states.copy()
    reseed(other_future, np.random.default_rng(1))
    one, other = (think(game, each, 100, bounded=False) for each in (states, other_future))
    assert np.array_equal(one.policy, other.policy)
    assert not one.proven.any()
    assert not np.array_equal(one.policy, think(game, states, 100, seed=1, bounded=False).policy)


def test_edges_carry_reward_and_discount_and_a_time_limit_is_not_death():
    game = make_game("snake", size=4, mask_fatal=False)
    states = game.new_states(200, np.random.default_rng(0))
    states[:, HUNGER] = 31
    network = Constant([-30, 0, -30], value=10.0)
    verdict = think(game, states, 1, network=network, bounded=False, discount=0.5)
    reward = game.move(states, np.ones(200))[:, 0]
    assert set(states[:, ENDING]) == set(Ending)
    assert verdict.value == pytest.approx(reward + 5 * (states[:, ENDING] != Ending.TERMINAL))


def test_pure_mcts_gets_stronger_with_playouts():
    game, solved = make_game("tictactoe"), solved_positions()[::5]
    states = positions_after(game, [moves for moves, _ in solved], str)

    def errors(playouts):
        action = pure_mcts(game, states, playouts, np.random.default_rng(0))
        return sum(r[a] < max(r.values()) for (_, r), a in zip(solved, action, strict=True))

    assert errors(1) > 200 > errors(30) > 3 > errors(1000)
