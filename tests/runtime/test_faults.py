"""Real processes, really killed."""

import errno
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import snake_rl
from experiments.faults.kills import survive
from experiments.faults.launch import Launch, wait_until
from snake_rl.runs.checkpoint import read_to_resume
from snake_rl.runs.run import Run
from tests.support import TINY, TINY_ALPHAZERO, TINY_DQN, in_wandb, same_weights

ROOT = Path(__file__).parents[2]
LONG = "stop.seconds=600"


def goes_on(run):
    steps = run.metrics[-1]["env_steps"] if run.metrics else 0
    wait_until(lambda: run.metrics and run.metrics[-1]["env_steps"] > steps)


def test_a_run_survives_the_death_of_a_worker_the_learner_and_the_driver(tmp_path):
    survive(tmp_path, kills=3, seed=0, slack=6)  # the machine may be busy


@pytest.mark.parametrize("max_lag", [0, 11])
def test_a_hung_worker_is_replaced_and_no_step_counts_twice(tmp_path, max_lag):
    settings = [*TINY, LONG, "workers=2", f"max_lag={max_lag}", "faults.patience=3"]
    with Launch(*settings, "report.seconds=0.2", f"run_dir={tmp_path}") as launch:
        launch.read_until("steps/s")
        hung = launch.family("ray::WorkerActor")[0]
        hung.suspend()
        assert "it hung" in launch.read_until("Replacing it")
        goes_on(run := Run(tmp_path))
        wait_until(lambda: hung not in launch.family())
        launch.press_ctrl_c()
        assert launch.finish() == 130
    assert run.summary["env_steps"] == run.summary["updates"] * 8 * 4
    assert read_to_resume(run.latest).state["incarnation"] >= 1


def test_a_worker_that_keeps_failing_ends_the_run_with_its_error_once(tmp_path):
    settings = ["env=gymnasium", "env.id=tests.toys:Brittle-v0", "faults.retries=1", "workers=1"]
    with Launch(*settings, "wandb.mode=disabled", f"run_dir={tmp_path}", cwd=ROOT) as launch:
        assert launch.finish() == 1
        assert launch.family() == []
    assert (launch.output + launch.errors).count("the spring broke") == 1
    assert "2 time(s) in a row: ZeroDivisionError: the spring broke" in launch.errors
    assert "Traceback" not in launch.errors


def test_a_dead_predictor_is_replaced_and_a_learner_that_keeps_dying_ends_the_run(tmp_path):
    settings = [*TINY, LONG, "workers=1", "inference=central", "faults.retries=1"]
    with Launch(*settings, "wandb.mode=offline", f"run_dir={tmp_path}") as launch:
        launch.read_until("steps/s")
        launch.family("ray::PredictorActor")[0].kill()
        launch.read_until("The predictor died")
        launch.read_until("Training with")
        goes_on(run := Run(tmp_path))
        wait_until(lambda: len(launch.family("ray::LearnerActor")) == 1)
        launch.family("ray::LearnerActor")[0].kill()
        assert launch.finish() == 1
        assert launch.family() == []
    assert "2 time(s) in a row, the learner died" in launch.errors.splitlines()[-1]
    steps = [line["env_steps"] for line in in_wandb(run)[1]]
    assert steps == sorted(set(steps))


@pytest.mark.parametrize(
    "settings",
    [
        [*TINY, "stop.steps=30000"],
        [*TINY, "algo=ppo", "stop.steps=10000"],
        [*TINY_DQN, "env.size=4", "stop.steps=6000"],
        [*TINY_ALPHAZERO, "env=connect4", "ladder.share=0", "stop.steps=3000"],
    ],
    ids=["a2c", "ppo", "dqn", "alphazero"],
)
def test_a_kill_and_the_same_command_again_give_the_unbroken_run(tmp_path, settings):
    settings = [*settings, "workers=0", "checkpoint.seconds=0.05", "report.seconds=0.02"]
    command = [*settings, "wandb.mode=offline", "resume=auto", f"run_dir={tmp_path}/run"]
    run = Run(tmp_path / "run")
    with Launch(*command) as launch:
        wait_until(lambda: len(run.checkpoints) > 2, every=0.005)
        launch.process.kill()
    assert run.metrics[-1]["progress"] < 1
    snake_rl.train(*command)
    assert same_weights(run, snake_rl.train(*settings, f"run_dir={tmp_path}/whole"))
    steps = [line["env_steps"] for line in run.metrics]
    assert [line["env_steps"] for line in in_wandb(run)[1]] == steps == sorted(set(steps))
    assert snake_rl.train(*command).summary["env_steps"] == steps[-1]  # it has nothing left to do


def test_a_job_that_is_stopped_saves_although_wandb_s_service_goes_first(tmp_path):
    with Launch(*TINY, LONG, "workers=0", "wandb.mode=offline", f"run_dir={tmp_path}") as launch:
        launch.read_until("steps/s")
        (service,) = (process for process in launch.family() if "wandb-core" in process.name())
        service.terminate()
        launch.read_until("wandb has stopped")
        launch.process.terminate()
        assert launch.finish() == 130
    assert read_to_resume(Run(tmp_path).latest).env_steps == Run(tmp_path).summary["env_steps"] > 0
    assert "Traceback" not in launch.errors


def test_sigterm_for_every_process_leaves_a_usable_checkpoint(tmp_path):
    with Launch(
        *TINY, LONG, "workers=1", "checkpoint.seconds=0.5", f"run_dir={tmp_path}"
    ) as launch:
        wait_until(lambda: len(Run(tmp_path).checkpoints) > 1)
        for process in launch.family():
            process.send_signal(signal.SIGTERM)
        assert launch.finish() == 130, launch.errors
    assert read_to_resume(Run(tmp_path).latest).env_steps > 0


def test_a_checkpoint_that_does_not_fit_leaves_the_one_before_and_says_so(tmp_path):
    with Launch(
        *TINY, LONG, "workers=0", "checkpoint.seconds=0.3", f"run_dir={tmp_path}"
    ) as launch:
        wait_until(lambda: len(Run(tmp_path).checkpoints) > 1)
        resource.prlimit(launch.process.pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
        assert launch.finish() == 1
    latest = Run(tmp_path).latest
    assert f"{os.strerror(errno.EFBIG)}. Its checkpoint {latest.name} is intact" in launch.errors
    assert read_to_resume(latest).env_steps > 0


def test_a_job_on_three_nodes_outlives_one_of_them():
    probe = ["unshare", "--net", "--mount", "--pid", "--fork", "ip", "link", "add", "type", "veth"]
    if subprocess.run(["sh", "-c", '"$@"', "sh", *probe], capture_output=True).returncode:
        pytest.skip("making nodes needs root and iproute2")
    command = [sys.executable, "-m", "experiments.faults.cluster", "small"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "the learner at 10.77.0.2" in done.stdout
    assert "Replacing it" in done.stdout
