import asyncio
from pathlib import Path

import numpy as np
import pytest
import ray

import snake_rl
from experiments.faults.launch import Launch
from snake_rl.networks.processor import has
from snake_rl.runtime.cluster import connected
from snake_rl.runtime.inference import Batcher
from tests.support import TINY, TINY_ALPHAZERO, TINY_DQN, same_weights


def test_what_waits_for_a_network_is_answered_by_one_call_of_it():
    calls = []

    class Doubling:
        def predict(self, name, observation, seat):
            calls.append((name, len(seat)))
            return {"value": 2 * observation.T}

    async def ask():
        batcher, requests = Batcher(Doubling()), [("a", [1, 2]), ("b", [3]), ("a", [4])]
        return await asyncio.gather(
            *(batcher.predict(name, np.c_[rows], np.zeros(len(rows))) for name, rows in requests)
        )

    assert [each["value"].tolist() for each in asyncio.run(ask())] == [[[2, 4]], [[6]], [[8]]]
    assert calls == [("a", 3), ("b", 1)]


@pytest.fixture(scope="module")
def cluster():
    with connected():
        yield ray


@pytest.mark.usefixtures("cluster")
@pytest.mark.parametrize(
    "settings",
    [
        ["algo=ppo", *TINY[1:], "env=tictactoe", "networks=by_seat"],
        [*TINY_DQN, "env=tictactoe", "opponent={rival}"],
        [*TINY_ALPHAZERO, "env=connect4"],
    ],
    ids=["sampling", "epsilon-greedy", "search"],
)
def test_central_and_local_inference_choose_the_same_actions(tmp_path, settings):
    """Any other action would change the updates after it, and so the final weights."""
    fixed = ["precision=float32", "ladder.share=0", "max_lag=0", "stop.steps=300"]
    rival = snake_rl.train(*TINY_DQN, "env=tictactoe", *fixed, "workers=0", f"run_dir={tmp_path}/r")
    settings = [*(each.format(rival=rival.path) for each in settings), *fixed]
    local = snake_rl.train(*settings, "workers=0", f"run_dir={tmp_path}/local")
    central = snake_rl.train(*settings, "workers=1", "inference=central", f"run_dir={tmp_path}/c")
    assert central.summary["episodes"] == local.summary["episodes"]
    if settings[0] == "algo=alphazero":  # its targets hold the network's outputs, roundings and all
        ours, theirs = (snake_rl.load(run).predictor.network.weights() for run in (central, local))
        assert all(np.allclose(ours[name], theirs[name], atol=1e-4) for name in ours)
    else:
        assert same_weights(central, local)


@pytest.mark.parametrize("inference", ["central", *["local"] * has("avx2")])
def test_workers_load_no_torch(tmp_path, inference):
    settings = [*TINY, "workers=2", "precision=float32", "stop.seconds=600", f"run_dir={tmp_path}"]
    with Launch(*settings, f"inference={inference}") as launch:
        launch.read_until("steps/s")
        loaded = [
            (name.partition(".")[0], "libtorch" in Path(f"/proc/{process.pid}/maps").read_text())
            for process in launch.family()
            if "Actor" in (name := process.cmdline()[0])
        ]
    assert sorted(loaded) == [
        ("ray::LearnerActor", True),
        *[("ray::PredictorActor", True)] * (inference == "central"),
        ("ray::WorkerActor", False),
        ("ray::WorkerActor", False),
    ]
