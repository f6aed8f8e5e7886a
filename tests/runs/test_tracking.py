import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image
from wandb.wandb_agent import Agent

import snake_rl
from experiments.faults.launch import Launch
from snake_rl.config.compose import compose
from snake_rl.config.folders import shipped
from snake_rl.config.plain import choice, dotted, to_plain
from snake_rl.games.snake import Snake
from snake_rl.runs.run import Run
from snake_rl.runs.tracking import choose_mode
from snake_rl.version import source_hash
from tests.support import TINY, in_wandb, tiny_run, wandb_records


def test_with_no_login_everything_goes_to_an_offline_run(tmp_path):
    run = tiny_run(
        tmp_path, *TINY, "stop.steps=500", "env.mask_fatal=false", "seed=41", "wandb.mode=auto"
    )
    config, history = in_wandb(run)
    assert dotted(config).items() >= dotted(to_plain(run.config)).items()
    assert config["code"]["source_hash"] == source_hash()
    assert len(history) == len(run.metrics)
    assert run.metrics[-1].items() <= history[-1].items()
    assert history[-1]["skill"] == history[-1]["mean_score"]

    records = wandb_records(run)
    assert {"glob_name": "*", "step_metric": "env_steps"}.items() <= records["metric"][0].items()
    (artifact,) = records["artifact"]
    assert [each["path"] for each in artifact["manifest"]["contents"]] == [run.latest.name]
    (clip,) = run.path.glob("wandb/offline-run-*/files/media/videos/clip*.gif")
    assert Image.open(clip).n_frames > 1


@pytest.mark.parametrize("good_frames", [0, 1])
def test_a_game_that_cannot_draw_itself_still_finishes(tmp_path, monkeypatch, capsys, good_frames):
    pictures = iter([np.zeros((8, 8, 3), np.uint8)] * good_frames)
    monkeypatch.setattr(Snake, "picture", lambda game, state: next(pictures))
    run = tiny_run(tmp_path, *TINY, "stop.steps=100", "wandb.mode=offline")
    assert run.summary["status"] == "finished"
    assert "wandb gets no clip" in "".join(capsys.readouterr())
    assert wandb_records(run)["artifact"]


def test_a_server_that_never_answers_does_not_hold_up_training(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("WANDB_BASE_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
        settings = ["workers=0", "stop.steps=500", "wandb.mode=online", f"run_dir={tmp_path}"]
        with Launch(*TINY, *settings) as launch:
            assert "wandb: online" in launch.read_until("wandb: ")
            launch.read_until("100%")
            assert not list(tmp_path.glob("wandb/offline-run-*"))  # it is still trying


@pytest.mark.parametrize(
    "file", sorted(shipped("experiments/sweeps").iterdir()), ids=lambda p: p.stem
)
def test_a_sweep_file_s_command_launches_a_run(file, tmp_path, monkeypatch):
    """wandb's own agent builds the command and starts it, as if its server had asked."""
    sweep = yaml.safe_load(file.read_text())
    drawn = {
        key: given.get("max") or given["values"][0] for key, given in sweep["parameters"].items()
    }
    short = {
        "workers": 0,
        "algo.games": 8,
        "algo.unroll": 4,
        "stop.steps": 300,
        "wandb.entity": None,
    }
    short |= {"ladder.games": 2} if file.stem == "alphazero" else {"env.mask_fatal": False}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    for name, value in {"SWEEP_ID": "sweep1", "RUN_ID": "", "SWEEP_PARAM_PATH": ""}.items():
        monkeypatch.setenv(f"WANDB_{name}", value)
    agent = Agent(api=None, queue=None, sweep_id="sweep1")
    agent._sweep_command = sweep["command"]
    arguments = {key: {"value": value} for key, value in (drawn | short).items()}
    agent._command_run({"run_id": "run1", "program": sweep["program"], "args": arguments})
    assert agent._run_processes["run1"]._popen.wait() == 0

    (run,) = map(Run, tmp_path.glob("runs/*"))
    assert choice(run.config, "algo") == file.stem
    assert (drawn | short).items() <= run.settings.items()
    records = wandb_records(run)
    assert (records["run"][0]["run_id"], records["run"][0]["sweep_id"]) == ("run1", "sweep1")
    assert sweep["metric"]["name"] in records["history"][-2]["item"]


@pytest.mark.parametrize(("variable", "mode"), [("", "online"), ("WANDB_MODE", "offline")])
def test_a_login_means_online_unless_the_environment_says_otherwise(variable, mode):
    code = "from snake_rl.config.compose import compose; from snake_rl.runs.tracking import *;"
    code += "print(choose_mode(compose([])))"
    env = {"WANDB_API_KEY": "0" * 40, "WANDB_BASE_URL": "http://127.0.0.1:9"}
    env |= {variable: "offline"} if variable else {}
    found = subprocess.check_output([sys.executable, "-c", code], env=os.environ | env, text=True)
    assert found.strip() == mode


def test_demanding_online_with_no_login_is_an_error_and_not_a_prompt():
    with pytest.raises(snake_rl.InputError, match="wandb login"):
        choose_mode(compose(["wandb.mode=online"]))
