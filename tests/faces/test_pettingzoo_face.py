import numpy as np
import pytest
from pettingzoo.test import api_test

import snake_rl
from snake_rl import InputError
from snake_rl.config import registry
from tests.support import GAMES

FOR_TWO = [name for name in GAMES if registry.make_game(name).spec.seats == 2]


@pytest.mark.filterwarnings("ignore::UserWarning")  # its advice against dicts and empty boards
@pytest.mark.parametrize("name", FOR_TWO)
def test_pettingzoo_s_own_test(name):
    api_test(snake_rl.pettingzoo_env(name), num_cycles=300)


def test_a_game_from_start_to_end():
    env = snake_rl.pettingzoo_env("tictactoe", render_mode="ansi")
    env.reset(seed=0)
    moves, rewards = iter([0, 3, 1, 4, 8, 5]), {}
    for agent in env.agent_iter():
        _, rewards[agent], over, _, _ = env.last()
        env.step(None if over else next(moves))
    assert rewards == {"player_0": -1, "player_1": 1}
    assert env.render() == "X X .\nO O O\n. . X\n"
    with pytest.raises(InputError, match="has finished"):
        env.step(2)


def test_each_seat_sees_its_own_stones_first():
    env = snake_rl.pettingzoo_env("gomoku", size=5, in_a_row=3)
    env.reset()
    env.step(7)
    waiting, moving = env.observe("player_0"), env.observe("player_1")
    assert np.argwhere(waiting["observation"]).tolist() == [[0, 1, 2]]
    assert np.argwhere(moving["observation"]).tolist() == [[1, 1, 2]]
    assert (waiting["action_mask"].sum(), moving["action_mask"].sum()) == (0, 24)


@pytest.mark.parametrize("move", [4, 9, -1, 1.0, None, "2"])
def test_an_illegal_move_is_named_and_changes_nothing(move):
    env = snake_rl.pettingzoo_env("tictactoe", render_mode="ansi")
    env.reset()
    env.step(4)
    with pytest.raises(InputError, match=f"move {move!r} is illegal"):
        env.step(move)
    assert (env.agent_selection, env.render()) == ("player_1", ". . .\n. X .\n. . .\n")
