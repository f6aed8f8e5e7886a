import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import snake_rl
from snake_rl import InputError
from snake_rl.evaluation.episodes import evaluate
from snake_rl.evaluation.matches import match
from snake_rl.evaluation.players import random_player
from snake_rl.runs.checkpoint import read_checkpoint
from snake_rl.runs.files import replacing


def rewritten(run, path, change):
    arrays = dict(np.load(run.checkpoints[-1]))
    manifest = json.loads(arrays["manifest"].tobytes())
    change(manifest, arrays)
    np.savez(path, **arrays | {"manifest": np.frombuffer(json.dumps(manifest).encode(), np.uint8)})
    return path


@given(where=st.floats(0, 0.999), cut=st.booleans())
def test_damage_is_found_or_harmless(small_run, tmp_path_factory, where, cut):
    original = small_run.checkpoints[-1]
    data = bytearray(original.read_bytes())
    index = int(where * len(data))
    data[index] ^= 0x10
    path = tmp_path_factory.getbasetemp() / "damaged.npz"
    path.write_bytes(data[:index] if cut else data)
    try:
        found = read_checkpoint(path)
    except InputError as error:
        assert f"{path} is damaged" in str(error)  # noqa: PT017
    else:  # it hit something like a timestamp
        np.testing.assert_equal(found.state, read_checkpoint(original).state)
        np.testing.assert_equal(found.weights, read_checkpoint(original).weights)


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_pickle_is_not_run(small_run, tmp_path):
    trap = np.array([MakesFolder(tmp_path / "ran")])
    path = rewritten(small_run, tmp_path / "x.npz", lambda _, arrays: arrays.update(array0=trap))
    with pytest.raises(InputError, match="is not a checkpoint"):
        snake_rl.load(path)
    assert not (tmp_path / "ran").exists()


def test_a_stored_config_cannot_name_code_to_run(small_run, tmp_path):
    model = {"_target_": "os.mkdir", "path": str(tmp_path / "ran")}
    path = rewritten(small_run, tmp_path / "x.npz", lambda m, _: m["config"].update(model=model))
    with pytest.raises(InputError, match=r"os\.mkdir is not one of"):
        snake_rl.load(path)
    assert not (tmp_path / "ran").exists()


def test_a_later_format_is_refused_by_name(small_run, tmp_path):
    path = rewritten(small_run, tmp_path / "x.npz", lambda m, _: m.update(format_version=99))
    with pytest.raises(InputError, match="format version 99"):
        snake_rl.load(path)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")

    def write():
        with replacing(path) as file:
            file.write(b"half of the n")
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        write()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def win_rate(agent):
    if agent.game.spec.seats == 1:
        return evaluate(agent, 200)["win_rate"]
    players = agent.player(0), random_player
    return match(agent.game, *players, 200, np.random.default_rng(0))["win_rate"]


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("format_*")), ids=lambda p: p.name
)
def test_runs_of_every_format_still_play_and_resume(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "run")
    agent = snake_rl.load(folder)
    assert win_rate(agent) > 0.7
    run = snake_rl.train(f"resume={folder}", f"stop.steps={agent.env_steps + 1}")
    assert run.summary["env_steps"] > agent.env_steps
    assert win_rate(snake_rl.load(run)) > 0.7
