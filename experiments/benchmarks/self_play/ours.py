"""The worker of a training run, with its random openings, and its cache emptied each rollout."""

from experiments.benchmarks.self_play.task import Play, serve, task
from snake_rl.networks.hardware import choose_device, choose_dtype, computing
from snake_rl.networks.network import new_network
from snake_rl.runtime.inference import LocalInference
from snake_rl.runtime.memory import keep_freed_memory
from snake_rl.runtime.plan import make_plan
from snake_rl.runtime.worker import Worker


def play(network: str, seed: int) -> Play:
    config = task(network)
    precision = str(
        choose_dtype(config.precision, choose_device("cpu"), config.env.spec)
    ).removeprefix("torch.")
    pace, weights = (
        config.algo.pace(make_plan(config, 1).feed(config)),
        new_network(config.blueprint).weights(),
    )
    keep_freed_memory()
    with computing(threads=1):
        worker = Worker(config, LocalInference(config, None, "cpu"))
        worker.begin(pace.games[0], stream=(seed, 0))
        while True:
            work = worker.play(weights, 0, pace.time).work
            yield work["simulations"], work["network_calls"], precision


if __name__ == "__main__":
    serve(play)
