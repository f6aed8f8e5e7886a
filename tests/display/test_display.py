import shlex

import pytest

import snake_rl
from snake_rl.display.dashboard import sparkline
from tests.support import TINY


def train(folder):
    return snake_rl.train(*TINY, "workers=0", "stop.steps=2000", f"run_dir={folder}")


def test_a_terminal_gets_the_dashboard(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    train(tmp_path)
    output = capsys.readouterr().out
    assert all(word in output for word in ["\x1b[", "left", "trend", "steps/s", "lag", "waiting"])


@pytest.mark.parametrize("name", ["[bold]run", "it's $(here); :smile:"])
def test_elsewhere_lines_are_plain_and_the_last_is_a_command_that_works(tmp_path, capsys, name):
    run = train(tmp_path / name)
    output = capsys.readouterr().out
    assert "\x1b" not in output
    assert f"The run is in {run.path}\n" in output
    arguments = shlex.split(output.splitlines()[-1].partition("snake_rl.launch")[2])
    assert snake_rl.train(*arguments).summary["env_steps"] >= 4000


def test_the_trend_fits_the_whole_history_into_its_width():
    assert sparkline([0, 0, 3, 5, 7, 7], width=3) == "▁▅█"
    assert sparkline([0], width=3) == "▁"
