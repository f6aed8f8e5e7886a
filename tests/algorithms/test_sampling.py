import numpy as np
import pytest

from snake_rl.algorithms.sampling import Sampling
from snake_rl.envs.table import Turn


def act(logits, legal, games=20_000):
    def predictor(observation, seat):
        return {"policy": np.tile(np.float32(logits)[:, None], games)}

    turn = Turn(None, np.tile(legal, (games, 1)), None)
    action, extras = Sampling(predictor).explore(turn, np.random.default_rng(0))
    return action, extras["probability"], Sampling(predictor).greedy(turn)


def test_moves_follow_the_softmax_of_the_legal_logits():
    action, probability, greedy = act([0, 1000, np.log(3)], [True, False, True])
    assert np.bincount(action) / len(action) == pytest.approx([0.25, 0, 0.75], abs=0.01)
    assert probability == pytest.approx(np.array([0.25, 0, 0.75])[action])
    assert set(greedy) == {2}


@pytest.mark.parametrize("logit", [-1e30, -np.inf, np.inf, np.nan])
def test_a_move_is_legal_whatever_the_network_says(logit):
    action, _, greedy = act([5, logit, logit], [False, True, True], games=100)
    assert {*action, *greedy} <= {1, 2}
