import codecs
import itertools
import shutil

import numpy as np
import pytest
import torch

import snake_rl
from experiments.faults.launch import Launch
from snake_rl import InputError, TrainingError
from snake_rl.config import registry
from snake_rl.evaluation.episodes import evaluate
from snake_rl.runs.run import Run, open_checkpoint
from tests.support import TINY, same_weights


def train(folder, *overrides):
    return snake_rl.train(*TINY, "workers=0", "stop.steps=1000", f"run_dir={folder}", *overrides)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


@pytest.fixture
def copied(small_run, tmp_path):
    return Run(shutil.copytree(small_run.path, tmp_path / "copy"))


def test_an_agent_learns_to_win(small_run):
    assert evaluate(snake_rl.load(small_run.checkpoints[0]), 200)["win_rate"] < 0.05
    assert evaluate(snake_rl.load(small_run), 200)["win_rate"] > 0.7


def test_the_run_folder(small_run):
    summary = small_run.summary
    assert small_run.config.env.size == 4
    assert summary["status"] == "finished"
    assert 600_000 <= summary["env_steps"] == summary["updates"] * 128 * 32 < 620_000
    assert summary["steps_per_second"] == summary["env_steps"] / summary["seconds"]
    for before, line in itertools.pairwise([{"env_steps": 0, "seconds": 0}, *small_run.metrics]):
        steps, seconds = (line[key] - before[key] for key in ("env_steps", "seconds"))
        assert line["steps_per_second"] == pytest.approx(steps / seconds)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("model", registry.targets("model").values())
@pytest.mark.parametrize("env", ["snake", "snake_classic"])
def test_every_model_trains_on_every_snake(tmp_path, env, model, precision):
    run = train(
        tmp_path, f"env={env}", f"model={model}", f"precision={precision}", "stop.steps=200"
    )
    first, last = (open_checkpoint(run.checkpoints[index]).weights for index in (0, -1))
    assert all(not np.array_equal(first[name], last[name]) for name in first)


@pytest.mark.parametrize("threads", [1, 2])
def test_one_seed_gives_one_run(tmp_path, threads):
    settings = ["algo.games=128", "algo.unroll=32", "stop.steps=100000", f"threads={threads}"]
    first, again, other = (
        train(tmp_path / str(index), *settings, f"seed={seed}")
        for index, seed in enumerate([1, 1, 2])
    )
    assert same_weights(first, again)
    assert not same_weights(first, other)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_ctrl_c_and_a_resume_give_the_weights_of_an_unbroken_run(tmp_path, precision):
    settings = ["stop.steps=40000", f"precision={precision}", "report.seconds=0.02"]
    with Launch(*TINY, "workers=0", *settings, f"run_dir={tmp_path}/broken") as launch:
        launch.read_until("steps/s")
        launch.press_ctrl_c()
        assert launch.finish() == 130
    assert 0 < snake_rl.load(tmp_path / "broken").env_steps < 40000
    resumed = snake_rl.train(f"resume={tmp_path}/broken")
    assert same_weights(resumed, train(tmp_path / "whole", *settings))


def test_a_resume_from_an_older_checkpoint_repeats_no_metrics(tmp_path):
    run = train(tmp_path / "run", "checkpoint.seconds=0.0001", "checkpoint.keep=null")
    whole = shutil.copytree(run.path, tmp_path / "whole")
    for checkpoint in run.checkpoints[3:]:
        checkpoint.unlink()
    with (run.path / "metrics.jsonl").open("a") as file:
        file.write('{"env_steps": 12')  # as a kill leaves it
    snake_rl.train(f"resume={run.path}")
    steps = [line["env_steps"] for line in run.metrics]
    assert steps == sorted(set(steps))
    assert same_weights(run, whole)


def test_a_later_limit_goes_on_at_the_schedule_s_floor(copied):
    before, algo = copied.summary, copied.config.algo
    snake_rl.train(f"resume={copied.path}", f"stop.seconds={before['seconds'] + 0.2}")
    assert copied.summary["env_steps"] > before["env_steps"]
    assert copied.summary["lr"] == pytest.approx(algo.lr * algo.lr_final_share)


def test_a_resume_with_other_batches_deals_new_games(copied):
    snake_rl.train(f"resume={copied.path}", "stop.steps=610000", "algo.games=16")
    assert open_checkpoint(copied).state["games"] == [64]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("seed=0", "has reached its limit"),
        ("seed=1", "seed=1 does not fit"),
        ("env.size=6", "env.size=6 does not fit the stored run, which has 4"),
        ("model.hidden=[8]", r"model.hidden=\[8\] does not fit"),
        ("model=resnet", "was made with model=mlp"),
        ("algo.value_scale=3", "value"),
        ("optimiser.precondition=false", "optimiser.precondition=False does not fit"),
        ("algo.lrr=1", r"Did you mean algo.lr\?"),
        ("run_dir=elsewhere", "stays in its folder"),
        ("init_from=elsewhere", "give only one"),
    ],
)
def test_a_resume_that_cannot_work_is_refused_and_changes_nothing(copied, override, message):
    before = contents(copied.path)
    with pytest.raises(InputError, match=message):
        snake_rl.train(f"resume={copied.path}", override)
    assert contents(copied.path) == before


def test_a_config_edited_on_windows_is_used_by_a_resume(copied):
    file = copied.path / "config.yaml"
    text = file.read_text().replace(" steps: 600000", " steps: 7e5\n").replace("\n", "\r\n")
    file.write_bytes(codecs.BOM_UTF8 + text.encode())
    assert snake_rl.train(f"resume={copied.path}").summary["env_steps"] >= 700_000


def test_init_from_starts_a_new_run_with_the_old_weights(small_run, tmp_path):
    run = train(tmp_path / "new", f"init_from={small_run.path}", "env.death_reward=-2", "seed=5")
    assert same_weights(run.checkpoints[0], small_run)
    assert run.summary["env_steps"] < 2000
    with pytest.raises(InputError, match=r"env\.size=12 does not fit"):
        train(tmp_path / "other", f"init_from={small_run.path}", "env.size=12")
    assert not (tmp_path / "other").exists()


def test_nothing_is_overwritten(copied, tmp_path):
    before = contents(tmp_path)
    with pytest.raises(InputError, match="already holds a run"):
        train(copied.path)
    with pytest.raises(InputError, match="is not empty"):
        train(tmp_path)
    with pytest.raises(InputError, match="cannot be written to"):
        train(copied.path / "config.yaml" / "below")
    assert contents(tmp_path) == before


def test_two_launches_cannot_share_a_folder(tmp_path):
    with Launch(*TINY, "workers=0", "stop.seconds=600", f"run_dir={tmp_path}") as launch:
        launch.read_until("steps/s")
        with pytest.raises(InputError, match="another launch"):
            snake_rl.train(f"resume={tmp_path}")


def test_a_loss_that_turns_nan_keeps_the_last_good_checkpoint(copied, small_run):
    with pytest.raises(TrainingError, match="NaN"):
        snake_rl.train(f"resume={copied.path}", "stop.steps=1e9", "algo.lr=1e30")
    assert copied.summary["status"] == "failed"
    assert same_weights(copied, small_run)


@pytest.mark.parametrize(
    "argument", ["algo.lrr=1", "workers=4096", "device=cuda", "resume={}", "init_from={}"]
)
def test_the_launcher_s_errors_are_one_line_with_status_2(copied, tmp_path, argument):
    if argument == "device=cuda" and torch.cuda.is_available():
        pytest.skip("there is a GPU")
    copied.checkpoints[-1].write_bytes(b"rubbish")
    with Launch(argument.format(copied.path), cwd=tmp_path) as launch:
        assert launch.finish() == 2
    (line,) = launch.errors.splitlines()
    assert line.startswith("error: ")
    assert launch.output == ""
    assert not (tmp_path / "runs").exists()


def test_help_lists_the_settings():
    with Launch("--help") as launch:
        assert launch.finish() == 0
    assert all(word in launch.output for word in ["max_lag:", "env=snake_classic", "gae_lambda:"])
