import numpy as np

from snake_rl.config.compose import compose
from snake_rl.games.game import Ending
from snake_rl.runtime.learner import Learner
from tests.support import local_worker

CONFIG = compose(["env.size=4"])
HUNGER = 104  # its place in the observation


def play(stream, steps=200):
    return local_worker(CONFIG, 16, stream).play(Learner(CONFIG).weights(), 7, steps).rollout


def test_a_cut_episode_s_last_observation_is_kept_beside_the_next_one_s_first():
    rollout = play((0, 0))
    time, game = rollout.cut_at.T
    assert len(time) == np.sum(rollout.ending == Ending.TRUNCATED) > 0
    assert (rollout.cut_observation[:, HUNGER] == 255).all()
    assert (rollout.observation[time + 1, game, HUNGER] == 0).all()
    assert (
        rollout.cut_observation[:, HUNGER - 1] == rollout.observation[time, game, HUNGER - 1]
    ).all()


def test_only_legal_moves_are_played():
    rollout = play((0, 0))
    assert not rollout.legal.all()
    assert np.take_along_axis(rollout.legal[:-1], rollout.action[..., None], 2).all()


def test_each_worker_and_incarnation_has_its_own_games():
    streams = [(0, 0), (0, 1), (1, 0), (0, 0)]
    assert len({play(stream, 5).observation.tobytes() for stream in streams}) == 3
