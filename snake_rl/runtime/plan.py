"""How a run spreads over the cores that it has."""

from dataclasses import dataclass

from snake_rl.buffers.buffer import Feed
from snake_rl.config.schema import Config

# One learner is kept busy by a few workers; more would only cost memory and start-up time.
_MOST_DEFAULT_WORKERS = 4
_MOST_DEFAULT_SEARCHERS = 8
_MOST_DEFAULT_THREADS = 4


@dataclass(frozen=True)
class Plan:
    workers: int  # Ray actors; 0 means that the learner's process plays too
    threads: int  # the learner's
    cores: int  # left for the workers

    def feed(self, config: Config) -> Feed:
        return Feed(self.workers, self.cores, config.max_lag)


def make_plan(config: Config, cores: int) -> Plan:
    workers = config.workers
    if workers == "auto" and config.algo.acting_dominates:
        workers = min(cores, _MOST_DEFAULT_SEARCHERS)
    elif workers == "auto":
        workers = max(1, min(cores // 2, _MOST_DEFAULT_WORKERS))
    threads = config.threads
    if threads == "auto":
        threads = max(1, min(cores - min(workers, cores // 2), _MOST_DEFAULT_THREADS))
    return Plan(workers, threads, cores=max(1, cores - threads))
