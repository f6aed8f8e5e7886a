"""`workers=0`: the worker and the learner take turns in this process."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from snake_rl.config.schema import Config
from snake_rl.networks.hardware import computing
from snake_rl.runtime.crew import LocalCrew
from snake_rl.runtime.inference import LocalInference
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.memory import keep_freed_memory
from snake_rl.runtime.plan import Plan, make_plan
from snake_rl.runtime.trainer import Trainer
from snake_rl.runtime.worker import Worker


class InProcess(Trainer):
    def __init__(self, config: Config, plan: Plan, inputs: Inputs) -> None:
        inference = LocalInference(config, inputs.rival, config.device)
        self._worker = Worker(config, inference, inputs.rival)
        crew = LocalCrew([self._worker], config.algo.pace(plan.feed(config)))
        super().__init__(config, plan, crew, inputs)

    def ready(self, waiting: Callable[[list[str]], None]) -> str:
        return f"one process, {self.hardware()}"

    def close(self) -> None:
        self._worker.close()


@contextmanager
def in_process(config: Config) -> Iterator[Callable[[Inputs], InProcess]]:
    plan = make_plan(config, os.process_cpu_count() or 1)
    keep_freed_memory()
    with computing(plan.threads):
        yield lambda inputs: InProcess(config, plan, inputs)
