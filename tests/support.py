"""What several test files use."""

import contextlib
import os
import signal
import subprocess
import sys
import time
import uuid

import numpy as np
import psutil

from snake_rl.buffers.rollout import Rollout
from snake_rl.runs.run import open_checkpoint
from snake_rl.runtime.inference import LocalInference
from snake_rl.runtime.worker import Worker

# A run of a few small updates.
TINY = ("env.size=4", "algo.games=8", "algo.unroll=4", "threads=1", "wandb.mode=disabled")
TINY_ALPHAZERO = ("algo=alphazero", "algo.simulations=4", "algo.batch=16", "model=mlp", *TINY[1:])
TINY_DQN = ("algo=dqn", "algo.batch=16", "algo.start=0", "algo.window=500", *TINY[1:])


def local_worker(config, games, stream=(0, 0), workers=1):
    worker = Worker(config, LocalInference(config, None, "cpu"))
    worker.begin(games, stream, workers)
    return worker


def same_weights(first, second):
    first, second = open_checkpoint(first).weights, open_checkpoint(second).weights
    return all(np.array_equal(first[name], second[name]) for name in first)


def random_rollout(time, games, seed=0, version=0, shape=(5,), actions=3, seats=1):
    random = np.random.default_rng(seed)
    ending = random.choice(3, (time, games), p=[0.6, 0.2, 0.2]).astype(np.int8)
    cuts = np.argwhere(ending == 2)
    action = random.integers(actions, size=(time, games), dtype=np.int32)
    legal = random.random((time + 1, games, actions)) < 0.6
    np.put_along_axis(legal[:-1], action[..., None], True, axis=2)
    return Rollout(
        observation=random.integers(256, size=(time + 1, games, *shape), dtype=np.uint8),
        legal=legal,
        seat=random.integers(seats, size=(time + 1, games), dtype=np.int8),
        action=action,
        reward=random.normal(size=(time, games, seats)).astype(np.float32),
        ending=ending,
        extras={"probability": random.uniform(0.1, 1, (time, games)).astype(np.float32)},
        cut_at=cuts,
        cut_observation=random.integers(256, size=(len(cuts), *shape), dtype=np.uint8),
        cut_legal=np.ones((len(cuts), actions), bool),
        cut_seat=random.integers(seats, size=len(cuts), dtype=np.int8),
        version=version,
    )


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


class Launch:
    """`python -m snake_rl.launch` in a process group of its own, as a shell would start it."""

    def __init__(self, *arguments, cwd=None):
        self._mark = uuid.uuid4().hex
        self.process = subprocess.Popen(
            [sys.executable, "-m", "snake_rl.launch", *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"SNAKE_RL_TEST": self._mark, "SPT_NOENV": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                process.kill()
        self.process.communicate()

    def family(self):
        """Every live process that descends from this launch, orphans too."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("SNAKE_RL_TEST") == self._mark:
                    found.append(process)
        return found

    def read_until(self, text):
        for line in self.process.stdout:
            if text in line:
                return line
        raise AssertionError(f"it ended before printing {text!r}: {self.process.stderr.read()}")

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def finish(self):
        self.output, self.errors = self.process.communicate(timeout=300)
        return self.process.returncode
