import csv

import numpy as np
import pytest
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.utils.pre_checks.env import check_multiagent_environments

import snake_rl
from snake_rl import InputError, baseline, report
from snake_rl.config.registry import make_game
from snake_rl.faces.rllib_faces import Batch, Seats
from snake_rl.runs.run import Run
from snake_rl.runtime.cluster import connected
from tests.support import refusal, same_weights

SMALL = ("algo.games=8", "algo.unroll=8", "ladder.games=2", "wandb.mode=disabled", "workers=0")


@pytest.fixture(scope="module")
def ray():
    with connected():
        yield


@pytest.mark.parametrize("algo", ["ppo", "impala", "dqn"])
def test_a_baseline_is_a_run_that_the_report_lays_beside_ours(ray, tmp_path, small_run, algo):
    own = ["algo.start=0", "algo.batch=16", "rllib.td_error_loss_fn=mse"] if algo == "dqn" else []
    for env in (["env.size=4"], ["env=tictactoe"]):
        run = Run(tmp_path / env[0])
        baseline.main([f"algo={algo}", *env, *SMALL, *own, "stop.steps=600", f"run_dir={run.path}"])
        assert run.summary["env_steps"] >= 600
        assert run.summary["episodes"] > 0
        assert not same_weights(run.checkpoints[0], run)
    assert snake_rl.load(run).analyse([[4]])[0].action != 4
    with pytest.raises(InputError, match="is a baseline"):
        snake_rl.train(f"resume={run.path}", "stop.steps=1e4")

    report.main([f"{tmp_path}/env.size=4", str(small_run.path), f"--out={tmp_path}/curves.csv"])
    rows = csv.DictReader((tmp_path / "curves.csv").read_text().splitlines())
    assert {row["group"] for row in rows} == {"a2c", f"rllib {algo}"}


@pytest.mark.parametrize("name", ["snake", "othello"])
def test_rllib_s_own_networks_train_on_the_registered_games(ray, name):
    snake_rl.register_rllib()
    config = PPOConfig().environment(f"snake_rl/{name}", env_config={"size": 4})
    config.env_runners(num_env_runners=0).training(train_batch_size=128, num_epochs=1)
    if name == "othello":
        config.multi_agent(policies={"both"}, policy_mapping_fn=lambda *_, **__: "both")
    algorithm = config.build_algo()
    assert algorithm.train()["env_runners"]["num_episodes"] > 0
    algorithm.stop()


def test_the_board_face_gives_each_seat_its_own_reward():
    check_multiagent_environments(Seats(make_game("connect4")))
    env = Seats(make_game("tictactoe"))
    for moves, rewards in (([0, 3, 1, 4, 8, 5], [-1, 1]), ([0, 0], [1, -1])):
        seen, _ = env.reset()
        for move in moves:
            (mover,) = seen
            seen, reward, terminated, _, _ = env.step({mover: move})
        assert (list(reward.values()), terminated["__all__"]) == (rewards, True)


def test_the_batch_face_counts_each_episode_once():
    env = Batch(make_game("snake_classic", size=4), 5, episodes=[])
    env.reset(seed=0)
    steps = [env.step(np.zeros(5, np.int64)) for _ in range(50)]  # straight up, into the wall
    episodes = np.concatenate(env.episodes)
    assert len(episodes) == sum(step[2].sum() for step in steps)
    assert set(episodes["length"]) == {1, 2, 3, 4}
    assert np.array_equal(episodes["return"], episodes["score"] - 1)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("algo=a2c", "use one of ppo, impala, dqn"),
        ("max_lag=3", "RLlib's ppo has no max_lag"),
        ("rllib.lamda_=0.5", "Did you mean rllib.lambda_?"),
        ("rllib.minibatch_size=99999999", "RLlib refuses"),
    ],
)
def test_a_setting_is_never_ignored(argument, message, capsys, tmp_path):
    assert message in refusal(baseline.main, capsys, argument, f"run_dir={tmp_path}/run")
    assert not list(tmp_path.iterdir())
