"""What every command shares, and the named experiments."""

import importlib
import subprocess
import sys
from contextlib import suppress

import pytest

from snake_rl.__main__ import COMMANDS, main
from snake_rl.config import folders
from snake_rl.config.compose import compose
from tests.support import refusal, tiny_run


def test_the_package_lists_what_there_is(capsys):
    main([])
    words = capsys.readouterr().out.replace(",", " ").split()
    assert {*COMMANDS, "alphazero", "connect4", *folders.names("experiment")} <= set(words)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command, capsys):
    with suppress(SystemExit):
        importlib.import_module(f"snake_rl.{command}").main(["--help"])
    assert f"usage: python -m snake_rl.{command}" in capsys.readouterr().out


def test_no_entry_point_and_no_config_check_imports_torch_or_ray():
    modules = ", ".join(f"snake_rl.{command}" for command in COMMANDS)
    code = f"import sys, {modules}, snake_rl.driver; snake_rl.job.job_for([]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "ray"} & set(loaded)


@pytest.mark.parametrize(("command", "module"), [("export", "onnxscript"), ("sweep", "optuna")])
def test_a_missing_extra_is_named(command, module, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, module, None)
    line = refusal(importlib.import_module(f"snake_rl.{command}").main, capsys, "x")
    assert f"pip install {module}`" in line
    assert f".[{command}]" in line


@pytest.mark.parametrize("name", folders.names("experiment"))
def test_each_experiment_starts(name, tmp_path):
    small = ["algo.games=4", "algo.unroll=2", "ladder.share=0", "stop.steps=1"]
    assert tiny_run(tmp_path, f"experiment={name}", *small).summary["env_steps"] > 0


def test_an_experiment_gets_the_tuned_values_and_gives_way_to_the_command_line(
    tmp_path, monkeypatch
):
    (tmp_path / "experiment").mkdir()
    text = (
        "# @package _global_\ndefaults: [override /algo: dqn, override /env: tictactoe]\nseed: 7\n"
    )
    (tmp_path / "experiment/mine.yaml").write_text(text)
    monkeypatch.setenv("SNAKE_RL_CONF", str(tmp_path))
    assert compose(["experiment=mine"]) == compose(["algo=dqn", "env=tictactoe", "seed=7"])
    assert compose(["experiment=mine", "algo=ppo", "seed=1"]) == compose(
        ["algo=ppo", "env=tictactoe", "seed=1"]
    )
