import pytest
from rich.console import Console

from experiments.benchmarks.a2c import table
from experiments.benchmarks.measure import Result, measure


@pytest.mark.parametrize(
    ("contender", "options"),
    [
        ("ours", {"workers": 0}),
        ("sb3", {"games": 64, "unroll": 8, "threads": 1}),
        ("rllib", {"runners": 0, "games": 8}),
    ],
)
def test_each_contender_trains_and_reports(contender, options):
    if contender == "sb3":
        pytest.importorskip("stable_baselines3")
    result = measure(contender, 1, 0, options)
    assert result.lines[-1]["seconds"] >= 1
    assert result.lines[-1]["env_steps"] > 0


def test_ratios_are_against_a_peer_s_best_and_only_what_ran_is_shown():
    def result(steps, score):
        return Result({}, [{"env_steps": steps, "seconds": 2, "mean_score": score}], 1, 10**9)

    console = Console(width=160, record=True)
    console.print(table({"ours": [result(900, 81)], "sb3": [result(100, 70), result(300, 9)]}))
    text = console.export_text()
    assert all(cell in text for cell in ["3.00", "2.0 s", "not reached (best 70)"])
    assert "rllib" not in text.lower()
