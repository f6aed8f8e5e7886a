import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from snake_rl import InputError

SNAKE = "snake_rl/Snake-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [SNAKE, "snake_rl/SnakeClassic-v0"])
@pytest.mark.parametrize("size", [4, 10, 32])
def test_gymnasium_s_checker_passes(name, size):
    check_env(gymnasium.make(name, size=size).unwrapped)


def test_info_has_a_mask_to_sample_with_and_the_food_eaten():
    env = gymnasium.make(SNAKE, size=4)
    env.action_space.seed(0)
    _, info = env.reset(seed=1)
    eaten = most = 0
    for _ in range(300):
        _, reward, terminated, truncated, info = env.step(
            env.action_space.sample(info["action_mask"])
        )
        eaten += reward == 1
        assert info["score"] == eaten
        if terminated or truncated:
            (_, info), eaten, most = env.reset(), 0, max(most, eaten)
    assert most > 2


def test_rendering():
    text, picture = (gymnasium.make(SNAKE, size=5, render_mode=m) for m in ("ansi", "rgb_array"))
    text.reset(seed=0)
    picture.reset(seed=0)
    cells = np.array([line.split() for line in text.render().splitlines()])
    (row, column), *others = np.argwhere(cells == "*")
    assert cells.shape == (5, 5)
    assert not others
    assert picture.render()[64 * row + 32, 64 * column + 32].tolist() == [240, 80, 80]


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_the_vector_face_plays_the_same_games_as_the_single_one(mode):
    single = gymnasium.make(SNAKE, size=4)
    vector = gymnasium.make_vec(SNAKE, 1, size=4, autoreset_mode=mode)
    for seed in range(30):
        assert np.array_equal(single.reset(seed=seed)[0], vector.reset(seed=seed)[0][0])
        random, over = np.random.default_rng(seed), False
        while not over:
            action = random.integers(3, size=1)
            observation, *outcome, info = single.step(action[0])
            observations, *outcomes, infos = vector.step(action)
            assert outcome == [each[0] for each in outcomes]
            if (over := any(outcome[1:])) and mode is AutoresetMode.SAME_STEP:
                assert infos["score"][0] == 0
                observations, infos = infos["final_obs"], infos["final_info"]
            assert np.array_equal(observation, observations[0])
            assert info["score"] == infos["score"][0]
        if mode is AutoresetMode.NEXT_STEP:
            assert not any(each[0] for each in vector.step(action)[1:4])


def test_the_vector_face_works_under_gymnasium_s_wrappers():
    envs = DictInfoToList(
        RecordEpisodeStatistics(gymnasium.make_vec(SNAKE, 8, size=4, death_reward=-3))
    )
    envs.reset(seed=0)
    ended = []
    for _ in range(20):
        observation, *_, infos = envs.step(np.ones(8, int))
        assert observation in envs.observation_space
        ended += [info for info in infos if "episode" in info]
    assert ended
    assert all(info["episode"]["r"] == info["score"] - 3 for info in ended)


def test_a_reset_mask_restarts_only_those_games():
    envs = gymnasium.make_vec(SNAKE, 2, autoreset_mode=AutoresetMode.DISABLED)
    before, _ = envs.reset(seed=0)
    after, _ = envs.reset(options={"reset_mask": np.array([True, False])})
    assert (before == after).all(axis=1).tolist() == [False, True]


@pytest.mark.parametrize("action", [3, -1, 1.0, "1", None, [1], np.array([1, 1]), np.array(1.5)])
def test_a_bad_action_is_refused(action):
    env = gymnasium.make(SNAKE).unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError, match="is not an action"):
        env.step(action)


@pytest.mark.parametrize("actions", [[0, 3], [-1, 0], [0], [0.0, 1.0], [[0], [1]], [0, 2**32]])
def test_bad_actions_are_refused(actions):
    envs = gymnasium.make_vec(SNAKE, 2)
    envs.reset(seed=0)
    with pytest.raises(InputError, match="is not an action"):
        envs.step(actions)


@pytest.mark.parametrize("size", [3, 33, "large"])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InputError, match=f"size={size}"):
        gymnasium.make(SNAKE, size=size)
