"""snake-rl with its default settings, through the same call that the launcher makes."""

import tempfile
import threading
from pathlib import Path

import snake_rl
from experiments.benchmarks.trial import announce, run_trial
from snake_rl.runs.run import Run


def train(seconds: float, seed: int, **settings: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        ended = threading.Event()
        relay = threading.Thread(target=_relay, args=(Run(Path(folder)), ended))
        relay.start()
        try:
            snake_rl.train(
                *(f"{key}={value}" for key, value in settings.items()),
                f"seed={seed}",
                f"stop.seconds={seconds}",
                f"run_dir={folder}",
                "wandb.mode=offline",
            )
        finally:
            ended.set()
            relay.join()


def _relay(run: Run, ended: threading.Event) -> None:
    sent, last_look = 0, False
    while not last_look:
        last_look = ended.wait(0.5 if sent else 0.05)
        lines = run.metrics
        for line in lines[sent:]:
            announce(line)
        sent = len(lines)


if __name__ == "__main__":
    run_trial(train)
