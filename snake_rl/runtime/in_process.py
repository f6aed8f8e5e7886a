"""`workers=0`: the worker and the learner take turns in this process."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from snake_rl.config.schema import Config
from snake_rl.networks.hardware import computing
from snake_rl.runtime.crew import LocalCrew
from snake_rl.runtime.inference import LocalInference
from snake_rl.runtime.inputs import Inputs
from snake_rl.runtime.memory import keep_freed_memory
from snake_rl.runtime.plan import make_plan
from snake_rl.runtime.trainer import Trainer
from snake_rl.runtime.worker import Worker


class InProcess(Trainer):
    def ready(self, waiting: Callable[[], None]) -> str:
        return f"one process, {self.hardware()}"


@contextmanager
def in_process(config: Config, inputs: Inputs) -> Iterator[InProcess]:
    plan = make_plan(config, os.process_cpu_count() or 1)
    keep_freed_memory()
    with computing(plan.threads):
        inference = LocalInference(config, inputs.rival, config.device)
        with closing(Worker(config, inference, inputs.rival)) as worker:
            yield InProcess(config, plan, LocalCrew(worker), inputs)
