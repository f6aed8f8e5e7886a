import os
import subprocess
import sys

import pytest

import snake_rl
from snake_rl.config.compose import compose
from snake_rl.runs.tracking import choose_mode
from tests.support import TINY, in_wandb


def test_with_no_login_config_and_metrics_go_to_an_offline_run(tmp_path):
    for seed in (41, 42):  # two in one process are two in wandb
        run = snake_rl.train(
            *TINY,
            "workers=0",
            "stop.steps=500",
            f"seed={seed}",
            "wandb.mode=auto",
            f"run_dir={tmp_path}/{seed}",
        )
        config, history = in_wandb(run)
        assert (config["seed"], config["env"]["size"]) == (seed, 4)
        assert len(history) == len(run.metrics)
        assert run.metrics[-1].items() <= history[-1].items()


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
