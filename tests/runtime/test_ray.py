"""The launcher on a real Ray, started as a user would start it."""

import contextlib
import ipaddress
import signal

import psutil

import snake_rl
from experiments.faults.launch import Launch, wait_until
from snake_rl.evaluation.episodes import evaluate
from snake_rl.runs.run import Run
from tests.support import TINY, TINY_ALPHAZERO, same_weights

LONG = "stop.seconds=600"


def is_loopback(address):
    return ipaddress.ip_address(address.ip).is_loopback


def test_a_default_run_stays_on_loopback_and_ctrl_c_saves_it_and_leaves_nothing(tmp_path):
    commands, listening, peers = set(), set(), set()

    def watch():
        assert launch.process.poll() is None
        for process in launch.family():
            with contextlib.suppress(psutil.Error):
                commands.add(" ".join(process.cmdline()))
                for socket in process.net_connections("inet"):
                    (peers if socket.raddr else listening).add(socket.raddr or socket.laddr)
        return any(len(Run(folder).metrics) > 1 for folder in tmp_path.glob("runs/*"))

    with Launch(LONG, cwd=tmp_path) as launch:
        wait_until(watch)
        launch.press_ctrl_c()
        assert launch.finish() == 130
        assert launch.family() == []

    assert any("gcs_server" in command for command in commands)
    assert any("wandb-core" in command for command in commands)
    assert not any(word.endswith("dashboard.py") for c in commands for word in c.split())
    assert len(listening) >= 4
    assert all(map(is_loopback, listening | peers))

    (folder,) = tmp_path.glob("runs/*")
    assert Run(folder).summary["status"] == "interrupted"
    assert snake_rl.load(folder).env_steps == Run(folder).metrics[-1]["env_steps"] > 0
    assert f"resume=runs/{folder.name}" in launch.output.splitlines()[-1]
    assert "Traceback" not in launch.errors


def test_lock_step_gives_the_same_weights_twice_even_across_a_sigterm(tmp_path):
    settings = [*TINY, "workers=2", "max_lag=0", "stop.steps=6000", "algo.games=7"]
    with Launch(*settings, f"run_dir={tmp_path}/a") as launch:
        assert launch.finish() == 0
    with Launch(*settings, f"run_dir={tmp_path}/b") as launch:
        launch.read_until("steps/s")
        launch.process.send_signal(signal.SIGTERM)
        assert launch.finish() == 130
    with Launch(f"resume={tmp_path}/b") as launch:
        assert launch.finish() == 0
    assert same_weights(tmp_path / "a", tmp_path / "b")
    assert {line["max_lag"] for line in Run(tmp_path / "a").metrics} == {0}


def test_more_workers_than_cores_learn_within_the_lag(tmp_path):
    workers = min(psutil.cpu_count() + 2, 12)
    with Launch(
        "env.size=4",
        f"workers={workers}",
        "max_lag=7",
        "algo.discount=0.98",
        "algo.discount_final=null",
        "stop.steps=1000000",
        f"run_dir={tmp_path}",
    ) as launch:
        assert launch.finish() == 0
        assert launch.family() == []
    run = Run(tmp_path)
    assert 3 < max(line["max_lag"] for line in run.metrics) <= 7
    assert run.summary["env_steps"] == run.summary["updates"] * 128 * 32
    assert evaluate(snake_rl.load(run), 200)["win_rate"] > 0.7


def test_ctrl_c_during_start_up_leaves_nothing_and_the_run_can_be_resumed(tmp_path):
    with Launch(*TINY, "stop.steps=1000", f"run_dir={tmp_path}") as launch:
        wait_until(lambda: any("raylet" in process.name() for process in launch.family()))
        launch.press_ctrl_c()
        assert launch.finish() == 130
        assert launch.family() == []
    assert "Traceback" not in launch.errors
    assert snake_rl.train(f"resume={tmp_path}", "workers=0").summary["status"] == "finished"


def test_a_loss_that_turns_nan_ends_the_run_with_one_line(tmp_path):
    with Launch(*TINY, LONG, "algo.lr=1e30", f"run_dir={tmp_path}") as launch:
        assert launch.finish() == 1
    assert "NaN" in launch.errors.splitlines()[-1]
    assert "Traceback" not in launch.errors


def test_alphazero_runs_on_ray_and_repeats(tmp_path):
    for name in ("one", "again"):
        settings = ["env=connect4", "workers=2", "stop.steps=2000", f"run_dir={tmp_path / name}"]
        with Launch(*TINY_ALPHAZERO, *settings) as launch:
            assert launch.finish() == 0, launch.errors
    assert "against mcts:" in launch.output
    assert same_weights(tmp_path / "one", tmp_path / "again")
