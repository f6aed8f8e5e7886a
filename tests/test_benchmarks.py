import subprocess
import sys
from pathlib import Path

import pytest
from rich.console import Console

from experiments.benchmarks.measure import Result, measure
from experiments.benchmarks.self_play import task
from experiments.benchmarks.snake import table


@pytest.mark.parametrize(
    ("contender", "options"),
    [
        ("ours", {"workers": 0}),
        ("sb3", {"games": 64, "unroll": 8, "threads": 1}),
        ("sb3", {"algo": "ppo", "games": 512, "unroll": 32, "threads": 1}),
        ("sb3", {"algo": "dqn", "games": 4096, "unroll": 1, "threads": 1, "bfloat16": True}),
        ("rllib", {"runners": 0, "games": 8}),
    ],
)
def test_each_contender_trains_and_reports(contender, options):
    if contender == "sb3":
        pytest.importorskip("stable_baselines3")
    result = measure(contender, 1, 0, options)
    assert result.lines[-1]["seconds"] > 0
    assert result.lines[-1]["env_steps"] > 0


def test_the_cartpole_judge_passes_a_controller_and_fails_a_constant():
    pytest.importorskip("stable_baselines3")
    from experiments.benchmarks.cartpole import solves

    assert solves(lambda observation: observation @ [0.1, 0.3, 3, 1] > 0)
    assert not solves(lambda observation: [0] * len(observation))


def test_ratios_are_against_a_peer_s_best_and_only_what_ran_is_shown():
    def result(steps, score):
        return Result({}, [{"env_steps": steps, "seconds": 2, "mean_score": score}], 1, 10**9)

    console = Console(width=160, record=True)
    console.print(table({"ours": [result(900, 81)], "sb3": [result(100, 70), result(300, 9)]}))
    text = console.export_text()
    assert all(cell in text for cell in ["3.00", "2.0 s", "not reached (best 70)"])
    assert "rllib" not in text.lower()


@pytest.mark.parametrize("contender", ["ours", "pgx_mctx", "openspiel"])
def test_each_contender_plays_itself(contender):
    pytest.importorskip("mctx")
    options = {"games": 4, "precision": "float32"} if contender == "pgx_mctx" else {}
    speed = task.measure(contender, "mlp", 0.1, {"processes": 1, **options})
    assert 0 < speed.calls < 1.1 * speed.simulations


@pytest.mark.parametrize("network", task.NETWORKS)
def test_the_peers_network_is_ours(network):
    pytest.importorskip("jax")
    # In another process, since JAX's threads would stay in this one.
    code = f"""
import numpy as np
from experiments.benchmarks.self_play import same_network, task
from snake_rl.networks.local_predictor import LocalPredictor
ours = LocalPredictor(task.task({network!r}).blueprint, "cpu", "float32")
random = np.random.default_rng(0)
weights = {{n: w + random.normal(0, 0.02, w.shape) for n, w in ours.network.weights().items()}}
ours.network.load(weights)
boards = random.integers(2, size=(5, 2, 6, 7), dtype=np.uint8)
logits, _ = same_network.forward(weights)(boards.transpose(0, 2, 3, 1))
np.testing.assert_allclose(logits, ours(255 * boards, None)["policy"].T, atol=1e-4)
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[1])
