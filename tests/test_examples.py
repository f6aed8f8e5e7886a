"""The tutorial in docs/extending.md."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import snake_rl
from experiments.faults.launch import Launch
from snake_rl import InputError
from snake_rl.config.compose import compose

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_a_user_s_game_network_and_algorithm_train_on_ray_and_load_elsewhere(tmp_path, monkeypatch):
    folder = shutil.copytree(EXAMPLES, tmp_path / "my work, (1)")
    settings = ["env=nim", "model=tanh", "algo=boltzmann", "stop.steps=300_000", "run_dir=nim"]
    with Launch(*settings, "wandb.mode=disabled", cwd=folder) as launch:
        assert launch.finish() == 0, launch.errors
    command = [sys.executable, "-m", "snake_rl.evaluate", "nim", "--simulations", "50"]
    assert "as first" in subprocess.check_output(command, cwd=folder, text=True)

    monkeypatch.syspath_prepend(folder)
    agent = snake_rl.load(folder / "nim")
    snake_rl.check_game(agent.game)
    # With 10, 9, 7 and 6 stones, the winning move leaves a multiple of four.
    assert [each.action + 1 for each in agent.analyse([[], [0], [2], [1, 1]], 0)] == [2, 1, 3, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("_target_: nowhere.Thing", "cannot import env._target_=nowhere.Thing"),
        ("_target_: pathlib.Path", "not a subclass of Environment"),
        ("_target_: snake_rl.games.board.BoardGame", "lacks observe, spec"),
        ("_target_: [", "cannot read .*mine.yaml"),
        ("", "mine.yaml holds no settings"),
        ("defaults: [mine]", "among its own defaults"),
    ],
)
def test_a_bad_file_is_named_and_harms_no_other_choice(tmp_path, monkeypatch, text, message):
    (tmp_path / "conf/env").mkdir(parents=True)
    (tmp_path / "conf/env/mine.yaml").write_text(text)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        compose(["env=mine"])
    assert compose([]).env.size == 10


def test_a_file_from_a_windows_editor(tmp_path, monkeypatch):
    (tmp_path / "env").mkdir()
    (tmp_path / "env/mine.yaml").write_bytes(
        b"\xef\xbb\xbfdefaults: [snake, _self_]\r\n\r\nsize: 7\r\n"
    )
    monkeypatch.setenv("SNAKE_RL_CONF", str(tmp_path))
    assert compose(["env=mine"]).env.size == 7
