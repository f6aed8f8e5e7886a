"""What several test files use."""

import json
import os
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest

import snake_rl
from snake_rl.buffers.rollout import Rollout
from snake_rl.config import folders
from snake_rl.runs.run import open_checkpoint
from snake_rl.runtime.inference import LocalInference
from snake_rl.runtime.worker import Worker

# A run of a few small updates.
TINY = ("env.size=4", "algo.games=8", "algo.unroll=4", "threads=1", "wandb.mode=disabled")
TINY_ALPHAZERO = ("algo=alphazero", "algo.simulations=4", "algo.batch=16", "model=mlp", *TINY[1:])
TINY_DQN = ("algo=dqn", "algo.batch=16", "algo.start=0", "algo.window=500", *TINY[1:])


GAMES = [name for name in folders.names("env") if name not in ("gymnasium", "pettingzoo")]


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


def wandb_records(run):
    """Those of a run's one offline wandb run, in lists by their kind."""
    (file,) = run.path.glob(f"wandb/offline-run-*/run-{run.id}.wandb")
    command = [sys.executable, "-m", "wandb", "leet", "inspect", "--json", file]
    output = subprocess.check_output(command, env=os.environ | {"WANDB_ERROR_REPORTING": "false"})
    records = defaultdict(list)
    for line in output.splitlines():
        for kind, record in json.loads(line).items():
            records[kind].append(record)
    return records


def in_wandb(run):
    """The config and the lines of metrics."""
    records = wandb_records(run)
    rows = [record["item"] for record in records["history"]]
    return records["run"][0]["config"]["update"], [row for row in rows if "updates" in row]


def tiny_run(folder, *settings):
    """In this process."""
    fixed = ["workers=0", "threads=1", "wandb.mode=disabled", f"run_dir={folder}"]
    return snake_rl.train(*fixed, *settings)


def refusal(main, capsys, *arguments):
    """The one line with which an entry point turns these down."""
    capsys.readouterr()
    with pytest.raises(SystemExit, match="2"):
        main([str(argument) for argument in arguments])
    (line,) = capsys.readouterr().err.splitlines()
    return line
