"""SIGKILL for a worker, the learner or the driver, at random moments of one DQN run."""

import argparse
import random
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from experiments.faults.launch import Launch, wait_until
from snake_rl.runs.checkpoint import read_checkpoint, read_to_resume
from snake_rl.runs.run import Run

INTERVAL = 3.0  # seconds between checkpoints
SLACK = 1.5  # the time that writing one takes, which counts as training too
VICTIMS = ("worker", "learner", "driver")


def survive(folder: Path, kills: int, seed: int, slack: float = SLACK) -> None:
    run, chance = Run(folder), random.Random(seed)
    command = ["algo=dqn", "workers=2", "stop.seconds=1e6", "resume=auto", f"run_dir={folder}"]
    command += [f"checkpoint.seconds={INTERVAL}", "report.seconds=0.25", "checkpoint.keep=5"]
    victims = [VICTIMS[kill % 3] for kill in range(kills)]
    chance.shuffle(victims)

    def writing() -> bool:
        return any(folder.glob("checkpoints/.*.partial"))

    with ExitStack() as stack:
        launch = stack.enter_context(Launch(*command))
        launch.read_until("steps/s")
        for number, victim in enumerate(victims, start=1):
            time.sleep(chance.uniform(0, 2 * INTERVAL))
            if chance.random() < 0.4:
                wait_until(writing, every=0.002)
            during, before = writing(), run.metrics[-1]
            if victim == "driver":
                launch.process.kill()
                wait_until(lambda launch=launch: not launch.family(), seconds=30)  # type: ignore[misc]
                launch = stack.enter_context(Launch(*command))
            else:
                chance.choice(launch.family(f"ray::{victim.title()}Actor")).kill()
            killed = time.monotonic()
            launch.read_until("Replacing it" if victim == "worker" else "Training with")
            lost = (
                0 if victim == "worker" else before["seconds"] - read_checkpoint(run.latest).seconds
            )
            assert lost <= INTERVAL + slack, f"{lost:.1f} s of training were lost"
            assert read_to_resume(run.latest).state["buffer"]
            steps = run.metrics[-1]["env_steps"] if run.metrics else 0
            back = time.monotonic() - killed
            wait_until(lambda steps=steps: any(m["env_steps"] > steps for m in run.metrics))  # type: ignore[misc]
            moment = " during a checkpoint's write" * during
            print(f"{number}: {victim}{moment}; {max(0, lost):.1f} s lost, back in {back:.1f} s")
        launch.press_ctrl_c()
        assert launch.finish() == 130, launch.errors
        assert not launch.family()
    logged = [line["env_steps"] for line in run.metrics]
    assert logged == sorted(set(logged)), "a line of metrics was repeated"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        survive(Path(folder), options.kills, options.seed)


if __name__ == "__main__":
    main()
