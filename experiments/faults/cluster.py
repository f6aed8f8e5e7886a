"""Jobs submitted to a cluster of three nodes, one of which is switched off halfway. Needs root."""

import argparse
import re
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path

import snake_rl
from experiments.faults.launch import wait_until
from experiments.faults.nodes import isolate, nodes
from snake_rl.evaluation.episodes import evaluate
from snake_rl.runs.run import Run

JOBS = {
    "a2c": ["algo=a2c", "stop.steps=2e7"],
    "dqn": ["algo=dqn", "stop.steps=4e6"],
    "alphazero": ["algo=alphazero", "env=connect4", "stop.steps=3e5"],
    "small": ["env.size=4", "stop.seconds=30", "faults.patience=4"],
}


def submit(settings: list[str], disturb: bool) -> float:
    """Returns the agent's mean score, or its ladder score in a game for two."""
    with nodes(3) as (head, with_gpu, plain), tempfile.TemporaryDirectory() as work:
        head.join("--num-cpus=1")
        with_gpu.join("--num-cpus=1", "--num-gpus=1")
        plain.join("--num-cpus=2")
        launch = ["python", "-m", "snake_rl.launch", *settings, "workers=4", "threads=1"]
        command = ["ray", "job", "submit", f"--working-dir={work}", "--", *launch, "run_dir=job"]
        job = head.start(*command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        run = Run(head.home / "snake-rl" / "job")

        def reached(share: float) -> bool:
            assert job.poll() is None, job.communicate()[0]
            return any(line["progress"] >= share for line in run.metrics)

        wait_until(lambda: reached(0.5) and plain.actors("Worker") == 2, seconds=600, every=0.5)
        assert (with_gpu.actors("Learner"), head.actors("Worker")) == (1, 1)
        if disturb:
            plain.switch_off()
        output = job.communicate(timeout=900)[0]
        assert job.returncode == 0, output
        assert disturb or "Replacing it" not in output, output
        pause = max(b["seconds"] - a["seconds"] for a, b in pairwise(run.metrics[3:]))
        print(f"The longest time between lines of metrics was {pause:.1f} s.")
        print(
            *(line for line in output.splitlines() if not re.search("steps/s,|INFO|SUCC", line)),
            sep="\n",
        )
        assert run.summary["status"] == "finished"
        if "ladder_score" in run.summary:
            return float(run.summary["ladder_score"])
        return float(evaluate(snake_rl.load(Path(run)), 1000)["mean_score"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", choices=list(JOBS), default=["a2c", "dqn", "alphazero"])
    options = parser.parse_args()
    isolate()
    for name in options.jobs:
        score = submit(JOBS[name], disturb=True)
        print(f"{name}, having lost a node: {score:.2f}")
        if name == "a2c":
            calm = submit(JOBS[name], disturb=False)
            print(f"{name}, undisturbed: {calm:.2f}")
            assert abs(score - calm) <= 0.1 * calm


if __name__ == "__main__":
    main()
