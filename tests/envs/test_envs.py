import numpy as np

from snake_rl.config.registry import make_game
from snake_rl.envs.envs import Envs
from snake_rl.envs.episodes import RecentEpisodes, episode_type


def test_episodes_add_up_to_the_steps_and_rewards_that_were_seen():
    random = np.random.default_rng(0)
    envs = Envs(game := make_game("snake", size=4, death_reward=-5), 8, random)
    reward, ending = np.empty((8, 1), np.float32), np.empty(8, np.int8)
    returns, lengths, seen = np.zeros(8), np.zeros(8), 0
    for _ in range(300):
        finished = envs.step(random.integers(3, size=8, dtype=np.int32), reward, ending)
        returns += reward[:, 0]
        lengths += 1
        assert (finished is None) == (not ending.any())
        if finished:
            assert finished.episodes["return"].tolist() == returns[ending > 0].tolist()
            assert finished.episodes["length"].tolist() == lengths[ending > 0].tolist()
            assert not game.score(envs.table.states)[ending > 0].any()
            returns[ending > 0] = lengths[ending > 0] = 0
            seen += len(finished.games)
    assert seen > 100


def scoring(*scores):
    return np.array([(0, 1, score, False, 0) for score in scores], episode_type(1))


def test_recent_episodes_are_the_new_ones_made_up_with_earlier_ones():
    recent = RecentEpisodes(at_least=2)
    assert recent.read() == {}
    recent.add(scoring(1, 2, 6))
    assert recent.read()["mean_score"] == 3
    assert recent.read()["mean_score"] == 4
    recent.add(scoring(10))
    assert recent.read()["mean_score"] == 8
