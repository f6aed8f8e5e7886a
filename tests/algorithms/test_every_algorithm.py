"""What holds of all the algorithms."""

import shutil
from pathlib import Path

import pytest

import snake_rl
from snake_rl.runs.run import Run
from tests.support import GAMES, TINY, TINY_ALPHAZERO, TINY_DQN, same_weights

ALGORITHMS = {
    "a2c": ("algo=a2c", *TINY[1:]),
    "ppo": ("algo=ppo", *TINY[1:]),
    "dqn": TINY_DQN,
    "alphazero": TINY_ALPHAZERO,
}


def train(folder, algo, *settings):
    fixed = ["workers=0", "ladder.share=0", "model=mlp", f"run_dir={folder}"]
    return snake_rl.train(*ALGORITHMS[algo], *fixed, *settings)


@pytest.mark.parametrize("algo", ALGORITHMS)
@pytest.mark.parametrize("env", GAMES)
def test_it_trains_on_every_game(tmp_path, algo, env):
    run = train(tmp_path, algo, f"env={env}", "stop.steps=128")
    assert run.summary["updates"] > 1
    assert not same_weights(run.checkpoints[0], run)


@pytest.mark.parametrize("algo", ALGORITHMS)
@pytest.mark.parametrize(
    ("case", "discount", "values", "best"),
    [
        ("delayed", 0.8, {(): 0.64, (1,): 0.8, (1, 0): 1}, 1),
        ("time_limit", 0.8, {(): 0.5}, 0),  # it would be under 0.25 if the limit were an end
        ("masked", 0.8, {(): 0.8}, 1),
        ("twice", 1, {(): 1, (1,): 1, (1, 1): -1}, 1),
    ],
)
def test_it_finds_known_values(tmp_path, monkeypatch, algo, case, discount, values, best):
    monkeypatch.setenv("SNAKE_RL_CONF", str(Path(__file__).parents[1] / "conf"))
    own = {
        "dqn": ["algo.n_step=1", "algo.target_every=5", "algo.epsilon_final=0.5"],
        "alphazero": ["algo.opening=0", "algo.reuse=1"],
    }.get(algo, ["algo.opening=0", "algo.entropy=0.001", "algo.discount_final=null"])
    settings = [f"algo.discount={discount}", "algo.value_scale=1", "algo.lr=0.01", *own]
    run = train(tmp_path, algo, "env=toy", f"env.case={case}", "stop.steps=8000", *settings)
    found = snake_rl.load(run).analyse(values, simulations=0)
    assert [each.value for each in found] == pytest.approx(list(values.values()), abs=0.08)
    assert found[0].action == best


@pytest.mark.parametrize(
    "settings",
    [
        ["ppo", "env=tictactoe", "networks=by_seat"],
        ["dqn", "env.size=4"],
        ["dqn", "env=othello6", "opponent=mcts:2"],
    ],
    ids=" ".join,
)
def test_a_resume_gives_the_weights_of_an_unbroken_run(tmp_path, settings):
    run = train(tmp_path / "run", *settings, "stop.steps=700", "checkpoint.seconds=0.0001")
    whole = Run(shutil.copytree(run.path, tmp_path / "whole"))
    run.latest.unlink()
    assert not same_weights(run, whole)
    snake_rl.train(f"resume={run.path}")
    assert same_weights(run, whole)


def test_a_saved_run_holds_a_seat_and_is_kept_for_a_resume(tmp_path):
    rival = train(tmp_path / "rival", "dqn", "env=tictactoe", "stop.steps=64")
    settings = [f"opponent={rival.path}", "opponent_seat=first", "algo.opening=0", "algo.lr=0.01"]
    run = train(tmp_path / "run", "ppo", "env=tictactoe", *settings, "stop.steps=4000")
    shutil.rmtree(rival.path)
    snake_rl.train(f"resume={run.path}", "stop.steps=5000")
    assert run.summary["win_rate"] > 0.9
    assert run.summary["mean_return"] == run.summary["second/mean_return"]
    assert "second/entropy" in run.summary
    assert "first/entropy" not in run.summary
